package diagram

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Mermaid draws the diagram as a flowchart. It holds no backtick, so it can
// stand in a fenced block of Markdown.
func (d Diagram) Mermaid() string {
	m := flowchart{classes: map[look][]string{}}
	m.WriteString("flowchart LR\n")
	m.boxes(d.Boxes, "  ")
	var moves []string
	for i, a := range d.Arrows {
		fmt.Fprintf(&m, "  %s %s %s\n", a.From, mermaidArrow(a), a.To)
		if a.Kind == Move {
			moves = append(moves, fmt.Sprint(i))
		}
	}
	if moves != nil {
		fmt.Fprintf(&m, "  linkStyle %s stroke:%s\n", strings.Join(moves, ","), moveInk)
	}
	m.paint()
	return m.String()
}

type flowchart struct {
	strings.Builder
	classes map[look][]string // the IDs of the boxes with each look
}

func (m *flowchart) boxes(boxes []Box, indent string) {
	for _, b := range boxes {
		m.classes[b.look()] = append(m.classes[b.look()], b.ID)
		if len(b.Boxes) == 0 {
			left, right := mermaidShape(b.Kind)
			fmt.Fprintf(m, "%s%s%s%s%s\n", indent, b.ID, left, mermaidLabel(b.Label), right)
			continue
		}
		fmt.Fprintf(m, "%ssubgraph %s[%s]\n", indent, b.ID, mermaidLabel(b.Label))
		m.boxes(b.Boxes, indent+"  ")
		fmt.Fprintf(m, "%send\n", indent)
	}
}

func (m *flowchart) paint() {
	for _, look := range slices.SortedFunc(maps.Keys(m.classes), func(a, b look) int { return strings.Compare(a.name, b.name) }) {
		fmt.Fprintf(m, "  classDef %s fill:%s,stroke:%s,color:%s", look.name, look.fill, look.border, look.text)
		if look.dashed {
			m.WriteString(",stroke-dasharray:4")
		}
		fmt.Fprintf(m, "\n  class %s %s\n", strings.Join(m.classes[look], ","), look.name)
	}
}

func mermaidShape(kind BoxKind) (left, right string) {
	switch kind {
	case Source, Sink:
		return "([", "])"
	case Broker:
		return "[(", ")]"
	default:
		return "(", ")"
	}
}

func mermaidArrow(a Arrow) string {
	switch a.Kind {
	case WANStream:
		return "==>|" + mermaidLabel(a.Label) + "|"
	case Move:
		return "-.->|" + mermaidLabel(a.Label) + "|"
	default:
		return "-->"
	}
}

func mermaidLabel(lines []string) string { return `"` + joinLabel(lines, mermaidText, "<br>") + `"` }

// mermaidText writes ASCII punctuation as entities, since even in quotes
// Mermaid reads HTML, Markdown, icons and formulas. It keeps the marks that join
// two words, so that the source stays readable.
func mermaidText(text string) string {
	runes := []rune(text)
	between := func(i int, is func(rune) bool) bool {
		return i > 0 && i+1 < len(runes) && is(runes[i-1]) && is(runes[i+1])
	}
	var result strings.Builder
	for i, r := range runes {
		joins := strings.ContainsRune("-_/", r) && between(i, isAlphanumeric) || r == '.' && between(i, unicode.IsDigit)
		// "direction TB" is a statement wherever it stands in a line.
		harmlessSpace := unicode.IsSpace(r) && !strings.HasSuffix(result.String(), "direction")
		if isAlphanumeric(r) || joins || harmlessSpace || r > unicode.MaxASCII && !unicode.IsSpace(r) {
			result.WriteRune(r)
		} else {
			fmt.Fprintf(&result, "#%d;", r)
		}
	}
	return result.String()
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
