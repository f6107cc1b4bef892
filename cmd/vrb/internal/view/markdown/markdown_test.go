package markdown_test

import (
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view/markdown"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// fleet moves and cuts every worker. The word is in every name and message.
func fleet(topologies, workers int, word string) (p plan.Plan) {
	for t := range topologies {
		name := fmt.Sprint(word, t)
		p.Topologies = append(p.Topologies, plan.Outlook{Name: name, SLO: 200, Statistic: "p95", Observed: record.Some[record.Milliseconds](41)})
		p.Warnings = append(p.Warnings, word)
		for w := range workers {
			p.Changes = append(p.Changes, plan.ResourceChange{
				Topology: name, Worker: fmt.Sprint(word, w),
				Reason: plan.Reason{Code: plan.BetterQoS, Message: word},
				Move:   &plan.Move{Migration: lang.ParallelTrack},
				Change: plan.Change{
					Actions: [1]plan.Action{plan.Update},
					Before:  plan.Values{Node: record.Some(word), CPU: 1000},
					After:   plan.Values{Node: record.Some("gw"), CPU: 480},
				},
			})
		}
	}
	return p
}

func TestAnyPlanFitsAndCountsWhatItLeavesOut(t *testing.T) {
	leftOut := regexp.MustCompile(`Left out for length: ([\d,]+) worker`)
	for _, size := range []struct {
		topologies, workers int
		word                string
	}{{1, 3, "w"}, {1, 2000, "w"}, {1000, 2, "w"}, {40, 25, "w"}, {10, 10, strings.Repeat("| ", 5000)}, {10, 10, strings.Repeat("\U000e0001", 1000)}} {
		comment, total := markdown.Plan(fleet(size.topologies, size.workers, size.word)), size.topologies*size.workers
		if len(comment) > 64_000 || !strings.HasPrefix(comment, fmt.Sprintf("**Plan:** 0 to add, %d to change,", total)) {
			t.Errorf("%d workers: %d bytes, beginning %.60q", total, len(comment), comment)
		}
		var missing int
		if match := leftOut.FindStringSubmatch(comment); match != nil {
			missing, _ = strconv.Atoi(strings.ReplaceAll(match[1], ",", ""))
		}
		if shown := strings.Count(comment, "| moved and resized: "); shown == 0 || shown+missing != total || strings.Count(comment, "```")%2 != 0 {
			t.Errorf("%d workers: %d shown, %d said to be left out, %d fences", total, shown, missing, strings.Count(comment, "```"))
		}
	}
}

func TestAMissedSLOIsCutLast(t *testing.T) {
	p := fleet(1000, 2, "t")
	p.Topologies[999].Observed.Value = 900
	comment := markdown.Plan(p)
	for _, want := range []string{"|\n| `t999` | p95 ≤ 200ms ⚠️ | 900ms |", "### Topology `t999`", "CPU of all 1000 topologies: 2000000m → 960000m"} {
		if !strings.Contains(comment, want) {
			t.Errorf("the comment lacks %q", want)
		}
	}
}

// waiting gives each topology a short record of its own. The word is in all that a saved plan could say of it.
func waiting(p plan.Plan, word string) plan.Plan {
	for i := range p.Topologies {
		p.Topologies[i].Replay = &plan.Replay{Intervals: 10, MissedBefore: 1, MissedRecorded: 1, Horizon: 3600, Coverage: 0.5, Lack: fmt.Sprint(word, i), AcceptedBy: "10m"}
	}
	for i := range p.Changes {
		p.Changes[i].Hold, p.Changes[i].Possible, p.Changes[i].Peak = &plan.Reason{Code: plan.ShortRecord}, 120, &plan.Peak{CPU: 100}
	}
	return p
}

func TestManyShortRecordsFitWithTheirAdvice(t *testing.T) {
	for _, word := range []string{"w", strings.Repeat("| ", 5000)} {
		comment := markdown.Plan(waiting(fleet(200, 5, word), word))
		for _, want := range []string{
			"200 records, of which the least covers 50% of the 1h horizon. The plan would have missed 0 of 2,000 intervals; the present limits missed 200.",
			"would save 360000m of 480000m (75%)", "\n`vrb plan -horizon=10m`\n", " short records. `vrb show`", "480m; 120m possible",
		} {
			if !strings.Contains(comment, want) || len(comment) > 64_000 {
				t.Errorf("a comment of %d bytes lacks %q, or is too long", len(comment), want)
			}
		}
	}
}

func TestNamesAndMessagesStayText(t *testing.T) {
	literal := regexp.MustCompile("(?s:```mermaid\n[^`]*```)|`[^`|\n]+`|<code>(?:[\\pL\\pN]|&#\\d+;)+</code>")
	for _, word := range []string{
		"a|b", `a\|b`, "`a", "<b>a</b>", "[a](b)", "![a](b)", "*a*", "_a_", "~~a~~", "@team", "#12", "!12", ":tada:", "$a$", "&amp;",
		"https://example.com", "www.example.com", "a@example.com", "<!--", "a\n/close", "a\n```\n#",
	} {
		comment := markdown.Plan(waiting(fleet(1, 1, word), word))
		if outside := literal.ReplaceAllString(comment, ""); strings.Contains(outside, word) || strings.ContainsAny(outside, "`<&") {
			t.Errorf("%q is markup in:\n%s", word, comment)
		}
		if plain := markdown.Plan(waiting(fleet(1, 1, "w"), "w")); strings.Count(comment, "\n") != strings.Count(plain, "\n") || strings.Count(comment, "|") != strings.Count(plain, "|") {
			t.Errorf("%q adds a line or a cell to:\n%s", word, comment)
		}
		if !strings.Contains(comment+html.UnescapeString(comment), strings.ReplaceAll(word, "\n", `\n`)) {
			t.Errorf("%q cannot be read in:\n%s", word, comment)
		}
	}
}
