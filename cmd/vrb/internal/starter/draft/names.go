package draft

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const maxNameLength = 63

// names are those taken by one kind of block.
type names map[string]int // how many have asked for each

// give makes a name from outside into one that a reference can hold, and that is free.
func (taken names) give(outside string) string {
	words := strings.FieldsFunc(cty.NormalizeString(outside), func(r rune) bool {
		inName := r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
		return !inName || r > unicode.MaxASCII && !hclsyntax.ValidIdentifier("_"+string(r))
	})
	base := cmp.Or(strings.TrimSuffix(fmt.Sprintf("%.*s", maxNameLength, strings.Join(words, "-")), "-"), "unnamed")
	if !hclsyntax.ValidIdentifier(base) {
		base = "_" + base // it starts with a digit
	}
	name := base
	for taken[name] > 0 {
		taken[base]++
		name = fmt.Sprint(base, "-", taken[base])
	}
	taken[name] = 1
	return name
}
