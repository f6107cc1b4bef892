package lang

import (
	"fmt"
	"slices"
	"strings"
)

// network holds which sites a stream can pass between.
type network struct {
	neighbours map[string]map[string]bool // the sites that each has a link to
	complete   bool                       // false if a mistake may have hidden a link
}

// siteSet is sorted, so the implicit site comes first. Sets are shared, and never changed.
type siteSet []string

func (s siteSet) has(site string) bool {
	_, found := slices.BinarySearch(s, site)
	return found
}

func (n *network) join(between [2]string) {
	for i, site := range between {
		if n.neighbours[site] == nil {
			n.neighbours[site] = map[string]bool{}
		}
		n.neighbours[site][between[1-i]] = true
	}
}

// within gives those of the sites that a stream from any of the others can reach.
func (n *network) within(sites, others siteSet) siteSet {
	cutOff := func(site string) bool { return !n.reaches(site, others) }
	if len(sites) == len(others) && &sites[0] == &others[0] || !slices.ContainsFunc(sites, cutOff) {
		return sites
	}
	return slices.DeleteFunc(slices.Clone(sites), cutOff)
}

// reaches looks through the shorter list, since a cloud has a link to every shop.
func (n *network) reaches(site string, others siteSet) bool {
	near := n.neighbours[site]
	if others.has(site) {
		return true
	}
	if len(others) <= len(near) {
		return slices.ContainsFunc(others, func(other string) bool { return near[other] })
	}
	for other := range near {
		if others.has(other) {
			return true
		}
	}
	return false
}

func describeSites(names []string) string {
	const mostListed = 3
	var parts []string
	for _, name := range names[:min(len(names), mostListed)] {
		if name == ImplicitSite {
			parts = append(parts, "a node with no site")
		} else {
			parts = append(parts, fmt.Sprintf("site %q", name))
		}
	}
	if len(names) > mostListed {
		parts = append(parts, fmt.Sprintf("%d more", len(names)-mostListed))
	}
	return strings.Join(parts, " or ")
}
