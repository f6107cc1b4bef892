package lender

import (
	"cmp"
	"slices"

	"github.com/vrebalance/vrb/lang"
)

// divide sets the grants of one node's borrowers, which may have some CPU between
// them. Floors come first, then priorities from the highest. Within one, all
// get an equal loan, or what they want if that is less.
func divide(cpu lang.Millicores, borrowers []*borrower) {
	var wanted lang.Millicores
	for _, b := range borrowers {
		b.grant = b.want()
		wanted += b.grant
	}
	if wanted <= cpu {
		return
	}
	for _, b := range borrowers {
		cpu -= b.floor()
	}
	slices.SortStableFunc(borrowers, func(a, b *borrower) int {
		return cmp.Or(cmp.Compare(b.terms.Priority, a.terms.Priority), cmp.Compare(a.grant-a.floor(), b.grant-b.floor()))
	})
	var peers lang.Millicores // of the same priority, and yet to be served
	for i, b := range borrowers {
		for j := i + int(peers); j < len(borrowers) && borrowers[j].terms.Priority == b.terms.Priority; j++ {
			peers++
		}
		loan := min(b.grant-b.floor(), max(cpu, 0)/peers)
		b.grant, cpu, peers = b.floor()+loan, cpu-loan, peers-1
	}
}
