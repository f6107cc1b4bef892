package diagram

import (
	"fmt"
	"strings"
)

const dotHeader = `digraph vrb {
  graph [rankdir=LR, newrank=true, fontname="Helvetica", fontsize=11, labeljust=l]
  node [fontname="Helvetica", fontsize=11]
  edge [fontname="Helvetica", fontsize=9]
`

// DOT draws the diagram for Graphviz.
func (d Diagram) DOT() string {
	var out strings.Builder
	out.WriteString(dotHeader)
	dotBoxes(&out, d.Boxes, "  ")
	for _, a := range d.Arrows {
		fmt.Fprintf(&out, "  %s -> %s%s\n", a.From, a.To, dotArrow(a))
	}
	out.WriteString("}\n")
	return out.String()
}

func dotBoxes(out *strings.Builder, boxes []Box, indent string) {
	for _, b := range boxes {
		look, style := b.look(), "filled,rounded"
		if look.dashed {
			style += ",dashed"
		}
		paint := fmt.Sprintf("label=%s, style=%q, fillcolor=%q, color=%q, fontcolor=%q", dotLabel(b.Label), style, look.fill, look.border, look.text)
		if len(b.Boxes) == 0 {
			fmt.Fprintf(out, "%s%s [%s, shape=%s]\n", indent, b.ID, paint, dotShape(b.Kind))
			continue
		}
		fmt.Fprintf(out, "%ssubgraph cluster_%s {\n%[1]s  graph [%[3]s]\n", indent, b.ID, paint)
		dotBoxes(out, b.Boxes, indent+"  ")
		fmt.Fprintf(out, "%s}\n", indent)
	}
}

func dotShape(kind BoxKind) string {
	switch kind {
	case Source, Sink:
		return "ellipse"
	case Broker:
		return "cylinder"
	default:
		return "box"
	}
}

func dotArrow(a Arrow) string {
	switch a.Kind {
	case WANStream:
		return fmt.Sprintf(" [label=%s, penwidth=2.5]", dotLabel(a.Label))
	case Move:
		return fmt.Sprintf(" [label=%s, style=dashed, color=%q, fontcolor=%[2]q]", dotLabel(a.Label), moveInk)
	default:
		return ""
	}
}

// Graphviz expands backslash sequences and HTML entities even in a quoted label.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func dotLabel(lines []string) string { return `"` + joinLabel(lines, dotEscapes.Replace, `\n`) + `"` }
