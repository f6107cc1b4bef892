package main

import (
	"bytes"
	_ "embed"
	"regexp"
	"strings"
	"text/template"

	"github.com/vrebalance/vrb/cmd/vrb/internal/command"
)

// edition is what every page has at its foot.
type edition struct{ Version, Date string }

type page struct {
	edition
	command.Help
	Root command.Help
}

//go:embed page.tmpl
var source string

var layout = template.Must(template.New("page").Funcs(template.FuncMap{
	"name": pageName, "upper": strings.ToUpper, "text": text, "prose": prose,
}).Parse(source))

func (p page) roff() ([]byte, error) {
	var out bytes.Buffer
	err := layout.Execute(&out, p)
	return out.Bytes(), err
}

func pageName(path string) string { return strings.ReplaceAll(path, " ", "-") }

var (
	// Roff would set these as typography, which a shell does not take.
	literal = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`)
	request = regexp.MustCompile(`(?m)^\.`)
)

// text keeps roff from finding any markup in s.
func text(s string) string { return request.ReplaceAllLiteralString(literal.Replace(s), `\&.`) }

func prose(s string) string { return strings.ReplaceAll(text(s), "\n\n", "\n.PP\n") }
