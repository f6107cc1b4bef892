package markdown

import (
	"fmt"
	"strings"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view"
)

// comment is the Markdown so far.
type comment struct{ strings.Builder }

// fill writes as many whole lines as end before a length, after an opening if any does.
func (c *comment) fill(end int, opening string, lines []string) (written int) {
	for _, line := range lines {
		if c.Len()+len(opening)+len(line) > end {
			break
		}
		c.WriteString(opening + line)
		opening, written = "", written+1
	}
	return written
}

func (c *comment) leftOut(n int, noun string) {
	if n > 0 {
		fmt.Fprintf(c, "\n*Left out for length: %s. `vrb show` prints a saved plan whole.*\n", view.Count(n, noun))
	}
}

func heading(cells ...string) string {
	return "\n" + row(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
