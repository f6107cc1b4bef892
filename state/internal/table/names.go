package table

import (
	"fmt"
	"strconv"
	"strings"
)

// How much of a list of series a message shows.
const (
	namesShown  = 30
	longestName = 300
)

// Match finds the names that are the given text, or else are it in another
// case, or else hold it.
func Match(names []string, text string) (found []int) {
	lower := strings.ToLower(text)
	for _, matches := range []func(name string) bool{
		func(name string) bool { return name == text },
		func(name string) bool { return strings.EqualFold(name, text) },
		func(name string) bool { return strings.Contains(strings.ToLower(name), lower) },
	} {
		for i, name := range names {
			if matches(name) {
				found = append(found, i)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

// List sets out names for a message, each on a new line, as they can be copied.
func List(names []string) string {
	var list strings.Builder
	for _, name := range names[:min(len(names), namesShown)] {
		if name = shortened(name, longestName); strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsGraphic(r) }) {
			name = strconv.Quote(name)
		}
		list.WriteString("\n  " + name)
	}
	if more := len(names) - namesShown; more > 0 {
		fmt.Fprintf(&list, "\n  and %d more", more)
	}
	return list.String()
}
