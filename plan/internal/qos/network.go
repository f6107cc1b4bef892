package qos

import (
	"slices"

	"github.com/vrebalance/vrb/lang"
)

// What a stream uses in place of a way.
const (
	local    = -1 // it stays within a node
	unlinked = -2 // no link joins its sites
)

// way is a site's LAN, or a link between two sites.
type way struct {
	between            [2]string
	latency, bandwidth float64
	wan, priced        bool
}

type network struct {
	sites     []lang.Site
	siteIndex map[string]int
	ways      []way    // each site's LAN, by site, and then the links
	exits     [][]exit // by site
}

// exit is a link as one of its sites sees it.
type exit struct{ to, way int }

func newNetwork(p Problem) network {
	n := network{sites: slices.Clone(p.Sites), siteIndex: map[string]int{}}
	for i, site := range n.sites {
		n.siteIndex[site.Name] = i
	}
	if _, listed := n.siteIndex[lang.ImplicitSite]; !listed {
		n.siteIndex[lang.ImplicitSite] = len(n.sites)
		n.sites = append(n.sites, lang.Site{Kind: lang.Edge, LAN: lang.DefaultLAN()})
	}
	n.exits = make([][]exit, len(n.sites))
	for _, site := range n.sites {
		n.join([2]string{site.Name, site.Name}, site.LAN)
	}
	for _, link := range p.Links {
		n.join(link.Between, link.Connection)
	}
	return n
}

func (n *network) join(names [2]string, c lang.Connection) {
	a, b := n.siteIndex[names[0]], n.siteIndex[names[1]]
	if a != b {
		n.exits[a], n.exits[b] = append(n.exits[a], exit{b, len(n.ways)}), append(n.exits[b], exit{a, len(n.ways)})
	}
	n.ways = append(n.ways, way{
		between:   names,
		latency:   c.Latency.Seconds(),
		bandwidth: float64(c.Bandwidth),
		wan:       a != b,
		priced:    n.sites[a].Kind != n.sites[b].Kind,
	})
}

// way gives the index of what a stream between two nodes uses, or local or unlinked.
func (m *Model) way(a, b int) int {
	if a == b {
		return local
	}
	from, to := m.nodes[a].site, m.nodes[b].site
	if from == to {
		return from
	}
	// A hub has a link to every site, and a shop has few.
	if len(m.exits[from]) > len(m.exits[to]) {
		from, to = to, from
	}
	for _, e := range m.exits[from] {
		if e.to == to {
			return e.way
		}
	}
	return unlinked
}

func (w *way) utilisation(bytes float64) float64 { return 8 * bytes / w.bandwidth }

// perByte is the queued time of each byte of an event, on a way that carries some bytes a second.
func (w *way) perByte(bytes float64) float64 { return 8 / (w.bandwidth * slack(w.utilisation(bytes))) }

// Site is the index of a node's site.
func (m *Model) Site(n int) int { return m.nodes[n].site }

// InCloud reports whether a node is on a cloud site.
func (m *Model) InCloud(n int) bool { return m.sites[m.nodes[n].site].Kind == lang.Cloud }
