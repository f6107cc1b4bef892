package lang

import (
	"strings"
	"time"
)

// MQTT names the topics on which a pipeline's messages go in and come out.
type MQTT struct {
	Login
	URL           string // may hold credentials
	Input, Output TopicFilter
	// IDField is the path, through JSON objects, to what a message keeps on its way.
	IDField []string
	// Probe is a JSON object that vrb publishes on Input, with an ID of its own.
	// It is empty unless that is asked for.
	Probe         string
	ProbeInterval time.Duration
}

// TopicFilter is an MQTT topic in which + stands for one level, and a last # for any number.
type TopicFilter string

// HasWildcard reports whether it can match more than one topic.
func (f TopicFilter) HasWildcard() bool { return strings.ContainsAny(string(f), "+#") }

// Overlaps reports whether some topic matches both. A topic is a filter that matches only itself.
func (f TopicFilter) Overlaps(other TopicFilter) bool {
	left, right := string(f), string(other)
	for {
		a, restOfLeft, moreLeft := strings.Cut(left, "/")
		b, restOfRight, moreRight := strings.Cut(right, "/")
		switch {
		case a == "#" || b == "#":
			return true
		case a != b && a != "+" && b != "+":
			return false
		case !moreLeft || !moreRight:
			return moreLeft == moreRight || restOfLeft+restOfRight == "#"
		}
		left, right = restOfLeft, restOfRight
	}
}
