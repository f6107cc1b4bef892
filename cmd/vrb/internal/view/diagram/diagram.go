// Package diagram draws the dataflow where a plan places it, as DOT or Mermaid.
//
// The same configuration and plan give the same bytes, and a name is drawn as
// text whatever it holds. Nothing here reads a file or writes to a terminal.
package diagram

// Diagram is what every format draws. It leaves out the sites and nodes that
// hold nothing.
type Diagram struct {
	Boxes  []Box   `json:"boxes"`
	Arrows []Arrow `json:"arrows"`
}

// Box is a site or a node, which holds other boxes, or else one vertex.
type Box struct {
	ID    string   `json:"id"` // a letter and a number, so safe in any format
	Kind  BoxKind  `json:"kind"`
	Label []string `json:"label"` // its lines
	// Moves is set on what the plan moves, which is drawn on its new node.
	Moves bool  `json:"moves,omitempty"`
	Boxes []Box `json:"boxes,omitempty"`
}

// BoxKind says what a box stands for.
type BoxKind string

// The kinds of box.
const (
	EdgeSite  BoxKind = "edge_site"
	CloudSite BoxKind = "cloud_site"
	Node      BoxKind = "node"
	Source    BoxKind = "source"
	Operator  BoxKind = "operator"
	Sink      BoxKind = "sink"
	Broker    BoxKind = "broker"
	Worker    BoxKind = "worker"  // one that has no operator
	Vacated   BoxKind = "vacated" // where a worker is before its move
)

// Arrow joins two boxes that hold no others.
type Arrow struct {
	From  string    `json:"from"`
	To    string    `json:"to"`
	Kind  ArrowKind `json:"kind"`
	Label []string  `json:"label,omitempty"`
}

// ArrowKind says what an arrow stands for.
type ArrowKind string

// The kinds of arrow.
const (
	Stream    ArrowKind = "stream"
	WANStream ArrowKind = "wan_stream" // between sites
	Move      ArrowKind = "move"
)
