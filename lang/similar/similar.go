// Package similar finds the names that someone may have meant, for errors
// about a name that does not exist. Equal inputs give equal lists.
package similar

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agext/levenshtein"
)

const (
	maxNames  = 5
	nearScore = 0.6
)

// Meant gives the one choice that a name is most likely a slip for, or "".
func Meant(name string, choices []string) string {
	const longest, mostEdits = 256, 2 // a distance takes the product of two lengths
	best, length := "", utf8.RuneCountInString(name)
	least := min(mostEdits, length/2) + 1
	for _, choice := range choices {
		if gap := utf8.RuneCountInString(choice) - length; max(gap, -gap) > least || length > longest {
			continue
		}
		if distance := levenshtein.Distance(strings.ToLower(name), strings.ToLower(choice), nil); distance < least || (distance == least && choice < best) {
			best, least = choice, distance
		}
	}
	return best
}

// Closest returns the few names most like want, the closest first.
func Closest(want string, names []string) []string {
	scores := make(map[string]float64, len(names))
	for _, name := range names {
		if _, scored := scores[name]; !scored {
			scores[name] = score(want, name)
		}
	}
	ranked := slices.SortedFunc(maps.Keys(scores), func(a, b string) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b))
	})
	return ranked[:min(len(ranked), maxNames)]
}

// Near is like [Closest], but keeps only names that could be mistaken for want.
func Near(want string, names []string) []string {
	return slices.DeleteFunc(Closest(want, names), func(name string) bool { return score(want, name) < nearScore })
}

// score runs from 0 to 1. A name that holds the other is always near, as
// Compose's "etl-parse-1" is to "parse".
func score(a, b string) float64 {
	a, b = strings.ToLower(a), strings.ToLower(b)
	similarity := levenshtein.Similarity(a, b, nil)
	if strings.Contains(a, b) || strings.Contains(b, a) {
		return nearScore + (1-nearScore)*similarity
	}
	return similarity
}
