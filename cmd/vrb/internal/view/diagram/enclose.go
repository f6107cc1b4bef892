package diagram

import (
	"maps"
	"slices"

	"github.com/vrebalance/vrb/lang"
)

// enclose puts the vertices in their nodes, and the nodes in their sites. A
// node with no site, or one that has left the configuration, stands alone.
func (b *builder) enclose() []Box {
	inSite := map[string][]Box{}
	for _, name := range slices.Sorted(maps.Keys(b.onNode)) {
		node, _ := b.config.Node(name)
		inSite[node.Site] = append(inSite[node.Site], Box{ID: b.nextID(), Kind: Node, Label: nodeLabel(name, node), Boxes: b.onNode[name]})
	}
	boxes := []Box{}
	for _, site := range b.config.Sites {
		if nodes := inSite[site.Name]; site.Name != lang.ImplicitSite && nodes != nil {
			box := Box{ID: b.nextID(), Kind: EdgeSite, Label: []string{string(site.Kind) + " site " + site.Name}, Boxes: nodes}
			if site.Kind == lang.Cloud {
				box.Kind = CloudSite
			}
			boxes = append(boxes, box)
		}
	}
	return append(boxes, inSite[lang.ImplicitSite]...)
}
