package diagram

// The colours that every format uses. Text is always dark on a fill of its own,
// so that a drawing reads on a dark page too.
const (
	ink       = "#1f2328"
	faintInk  = "#6e7781"
	moveInk   = "#bc4c00"
	moveFill  = "#ffe7d1"
	paper     = "#ffffff"
	endFill   = "#eaeef2"
	edgeFill  = "#e6f4ea"
	cloudFill = "#e3effc"
)

// look is how a box is painted.
type look struct {
	name               string
	fill, border, text string
	dashed             bool
}

func (b Box) look() look {
	switch {
	case b.Moves:
		return look{name: "moved", fill: moveFill, border: moveInk, text: ink}
	case b.Kind == Vacated:
		return look{name: "vacated", fill: paper, border: moveInk, text: faintInk, dashed: true}
	case b.Kind == EdgeSite:
		return look{name: "edgeSite", fill: edgeFill, border: faintInk, text: ink}
	case b.Kind == CloudSite:
		return look{name: "cloudSite", fill: cloudFill, border: faintInk, text: ink}
	case b.Kind == Source || b.Kind == Sink || b.Kind == Broker:
		return look{name: "fixed", fill: endFill, border: faintInk, text: ink}
	default:
		return look{name: "plain", fill: paper, border: faintInk, text: ink}
	}
}
