package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view/diagram"
)

// The sizes of a drawing, in pixels.
const (
	boxWidth, boxHeight = 148, 42
	gapAcross, gapDown  = 14, 24
	// laneWidth is the room for a stream to pass a row by.
	laneWidth = 10
	// nameLength and detailLength are the characters that fit in a box.
	nameLength, detailLength = 18, 24
	looseAcross              = 2 // the boxes in a row, where no stream orders them
	colours                  = 6
)

// Drawing is a dataflow from top to bottom, coloured by node.
type Drawing struct {
	Width, Height int
	Nodes         []DrawnNode
	Boxes         []*DrawnBox
	Streams       []DrawnStream
}

// DrawnNode is a line of the legend.
type DrawnNode struct {
	Label  string
	Colour int
}

// DrawnBox is a vertex, or a worker that has no operator.
type DrawnBox struct {
	X, Y, Width, Height int
	Name, Detail        string
	Title               string // in full
	Colour              int
	IsEnd               bool // a source, a sink or a broker, which vrb does not size

	row    int
	inputs []*DrawnBox
}

// DrawnStream is an arrow.
type DrawnStream struct {
	Path, Title string
	IsWAN       bool
}

// HasWAN reports whether a stream runs between sites.
func (d Drawing) HasWAN() bool {
	return slices.ContainsFunc(d.Streams, func(s DrawnStream) bool { return s.IsWAN })
}

func draw(from diagram.Diagram) Drawing {
	var d Drawing
	byID := map[string]*DrawnBox{}
	d.collect(from.Boxes, "", byID)
	descend(from.Arrows, byID)
	routes := make([][]*DrawnBox, len(from.Arrows))
	for i, arrow := range from.Arrows {
		routes[i] = route(byID[arrow.From], byID[arrow.To])
	}
	d.arrange(d.rows(routes))
	for i, arrow := range from.Arrows {
		d.Streams = append(d.Streams, DrawnStream{Path: pathAlong(routes[i]), Title: strings.Join(arrow.Label, " "), IsWAN: arrow.Kind == diagram.WANStream})
	}
	return d
}

// collect flattens sites and nodes into a legend.
func (d *Drawing) collect(boxes []diagram.Box, site string, byID map[string]*DrawnBox) {
	for _, box := range boxes {
		label := strings.Join(box.Label, " ")
		if box.Kind != diagram.Node {
			d.collect(box.Boxes, ", "+label, byID)
			continue
		}
		colour := len(d.Nodes) % colours
		d.Nodes = append(d.Nodes, DrawnNode{Label: label + site, Colour: colour})
		for _, vertex := range box.Boxes {
			byID[vertex.ID] = drawBox(vertex, strings.TrimPrefix(label, "node "), colour)
			d.Boxes = append(d.Boxes, byID[vertex.ID])
		}
	}
}

func drawBox(vertex diagram.Box, node string, colour int) *DrawnBox {
	box := &DrawnBox{Width: boxWidth, Height: boxHeight, Name: shorten(vertex.Label[0], nameLength), Colour: colour}
	box.IsEnd = vertex.Kind != diagram.Operator && vertex.Kind != diagram.Worker
	what := string(vertex.Kind)
	if len(vertex.Label) > 1 {
		// The limit is the worker's, which an operator may share with others.
		what = strings.TrimPrefix(strings.Join(vertex.Label[1:], " "), "in worker ")
	}
	box.Detail = shorten(what+" · "+node, detailLength)
	box.Title = fmt.Sprintf("%s %s, on %s", vertex.Kind, strings.Join(vertex.Label, ", "), node)
	return box
}

func shorten(text string, length int) string {
	if runes := []rune(text); len(runes) > length {
		return string(runes[:length-1]) + "…"
	}
	return text
}

// descend puts each box in a row below all that feed it. A dataflow has no cycle.
func descend(arrows []diagram.Arrow, byID map[string]*DrawnBox) {
	for moved := true; moved; {
		moved = false
		for _, arrow := range arrows {
			if from, to := byID[arrow.From], byID[arrow.To]; to.row <= from.row {
				to.row, moved = from.row+1, true
			}
		}
	}
}

// route gives a stream a lane in each row that it passes, so that it runs behind no box.
func route(from, to *DrawnBox) []*DrawnBox {
	stops := []*DrawnBox{from}
	for row := from.row + 1; row < to.row; row++ {
		stops = append(stops, &DrawnBox{Width: laneWidth, row: row, inputs: []*DrawnBox{stops[len(stops)-1]}})
	}
	to.inputs = append(to.inputs, stops[len(stops)-1])
	return append(stops, to)
}

// rows puts the boxes that no stream touches last.
func (d *Drawing) rows(routes [][]*DrawnBox) (rows [][]*DrawnBox) {
	placed := map[*DrawnBox]bool{}
	for _, box := range slices.Concat(routes...) {
		for len(rows) <= box.row {
			rows = append(rows, nil)
		}
		if !placed[box] {
			rows[box.row], placed[box] = append(rows[box.row], box), true
		}
	}
	loose := slices.DeleteFunc(slices.Clone(d.Boxes), func(box *DrawnBox) bool { return placed[box] })
	return slices.AppendSeq(rows, slices.Chunk(loose, looseAcross))
}

// arrange centres each row, in the order of what feeds it, which spares most crossings.
func (d *Drawing) arrange(rows [][]*DrawnBox) {
	for _, row := range rows {
		d.Width = max(d.Width, widthOf(row))
	}
	d.Height = len(rows)*(boxHeight+gapDown) - gapDown
	for i, row := range rows {
		slices.SortStableFunc(row, func(a, b *DrawnBox) int { return cmp.Compare(a.pull(), b.pull()) })
		x := (d.Width - widthOf(row)) / 2
		for _, box := range row {
			box.X, box.Y = x, i*(boxHeight+gapDown)
			x += box.Width + gapAcross
		}
	}
}

func widthOf(row []*DrawnBox) int {
	width := -gapAcross
	for _, box := range row {
		width += box.Width + gapAcross
	}
	return width
}

func (b *DrawnBox) centre() int { return b.X + b.Width/2 }

// pull is the mean place of a box's inputs.
func (b *DrawnBox) pull() (x int) {
	for _, input := range b.inputs {
		x += input.centre() / len(b.inputs)
	}
	return x
}

func pathAlong(stops []*DrawnBox) string {
	const arrowhead = 6
	var path strings.Builder
	fmt.Fprintf(&path, "M%d,%d", stops[0].centre(), stops[0].Y+boxHeight)
	for i, to := range stops[1:] {
		bend := to.Y - gapDown/2
		fmt.Fprintf(&path, "V%d C%d,%d %d,%d %d,%d", to.Y-gapDown, stops[i].centre(), bend, to.centre(), to.Y-gapDown, to.centre(), to.Y-arrowhead)
	}
	return path.String() + fmt.Sprintf("v%d", arrowhead-1)
}
