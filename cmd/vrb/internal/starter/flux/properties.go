package flux

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

const maxTextBytes = 4096

// text is a value in which placeholders are masked and not yet filled in. Flux
// fills them in before it parses. Doing so after means that one which the graph
// does not use can neither break the syntax nor need a value.
type text string

var (
	placeholder = regexp.MustCompile(`\$\{([\w.-]+)(?:\[(\d+)\])?\}`)
	// These private-use runes stand for what YAML would take for syntax.
	masker   = strings.NewReplacer("${", "\ue000", "}", "\ue001", "[", "\ue002", "]", "\ue003")
	unmasker = strings.NewReplacer("\ue000", "${", "\ue001", "}", "\ue002", "[", "\ue003", "]")
)

func mask(content []byte) []byte {
	return []byte(placeholder.ReplaceAllStringFunc(string(content), masker.Replace))
}

// String gives the text as it was written.
func (t text) String() string { return unmasker.Replace(string(t)) }

// properties are the values of placeholders.
type properties map[string]string

var (
	lineEnds     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	continuation = regexp.MustCompile(`\\\n[ \t]*`)
	assignment   = regexp.MustCompile(`(?m)^[ \t]*([\w.-]+)[ \t]*[=: \t][ \t]*(.*?)[ \t]*$`)
)

func readProperties(path string) (properties, error) {
	p := properties{}
	if path == "" {
		return p, nil
	}
	content, err := readText(path)
	for _, line := range assignment.FindAllStringSubmatch(continuation.ReplaceAllString(lineEnds.Replace(string(content)), ""), -1) {
		p[line[1]] = line[2]
	}
	return p, err
}

// fill fails at the first placeholder that has no value.
func (p properties) fill(t text) (string, error) {
	var filled strings.Builder
	rest := t.String()
	for at := placeholder.FindStringIndex(rest); at != nil && filled.Len() <= maxTextBytes; at = placeholder.FindStringIndex(rest) {
		value, err := p.valueOf(rest[at[0]:at[1]])
		if err != nil {
			return "", err
		}
		filled.WriteString(rest[:at[0]] + value)
		rest = rest[at[1]:]
	}
	if filled.Len()+len(rest) > maxTextBytes {
		return "", fmt.Errorf("%.40q... is longer than %d bytes", t.String(), maxTextBytes)
	}
	return filled.String() + rest, nil
}

func (p properties) valueOf(written string) (string, error) {
	parts := placeholder.FindStringSubmatch(written)
	if name, is := strings.CutPrefix(parts[1], "ENV-"); is {
		if value, set := os.LookupEnv(name); set {
			return value, nil
		}
		return "", fmt.Errorf("%s is not set: set %s in the environment", written, name)
	}
	value, set := p[parts[1]]
	if !set {
		return "", fmt.Errorf("%s is not set: give it a value with -properties FILE", written)
	}
	if parts[2] == "" {
		return strings.Trim(value, `"`), nil
	}
	items := strings.Split(strings.Trim(value, "[]"), ",")
	if i, err := strconv.Atoi(parts[2]); err == nil && i < len(items) {
		return strings.Trim(items[i], `"' `), nil
	}
	return "", fmt.Errorf("%s is beyond the end of its list", written)
}

// count is 0 for what is unset or no positive number.
func (p properties) count(t text) int {
	filled, _ := p.fill(t)
	if n, err := strconv.ParseInt(filled, 10, 32); err == nil && n > 0 {
		return int(n)
	}
	return 0
}

func (p properties) isTrue(t text) bool {
	filled, _ := p.fill(t)
	return strings.EqualFold(filled, "true") || strings.EqualFold(filled, "yes") || strings.EqualFold(filled, "on")
}
