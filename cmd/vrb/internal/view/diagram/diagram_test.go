package diagram_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view/diagram"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// awkward holds what means something to DOT, Mermaid, HTML, Markdown or a terminal.
const awkward = "a\"]; b -> c \\N &lt; <b>x</b> `*y*` #35; %% $$z$$ fa:fa-car direction TB \u202e é\\"

// draw moves a worker to a gateway, whose name and whose site's hold the key.
func draw(t *testing.T, key string) diagram.Diagram {
	t.Helper()
	config, err := lang.LoadDir("testdata", lang.Inputs{Flags: []lang.VarFlag{{Assignment: "key=" + key}}})
	if err != nil {
		t.Fatal(err)
	}
	on := func(node string, limit record.Limit) plan.Values {
		return plan.Values{Node: record.Some(node), CPU: limit}
	}
	return diagram.New(config, plan.Plan{Changes: []plan.ResourceChange{
		{
			Topology: "etl", Worker: "parse", Change: plan.Change{Before: on("vm", 1000), After: on("gw["+key+"]", 400)},
			Move: &plan.Move{Migration: lang.PauseAndResume, Downtime: 2.04},
		},
		{Topology: "logs", Worker: "lost"},
		{Topology: "logs", Worker: "ship", Change: plan.Change{Before: on("spare", 100), After: on("spare", 100)}},
	}})
}

func TestFormats(t *testing.T) {
	d := draw(t, "a")
	for file, got := range map[string]string{"want.dot": d.DOT(), "want.mmd": d.Mermaid()} {
		want, err := os.ReadFile("testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
			t.Errorf("%s: %s", file, diff)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	d := draw(t, awkward)
	for got, want := range map[string]string{
		d.DOT(): `label="node gw[a\"]; b -> c \\N &amp;lt; <b>x</b> ` + "`*y*`" + ` #35; %% $$z$$ fa:fa-car direction TB \\u202e é\\]",`,
		d.Mermaid(): `["node gw#91;a#34;#93;#59; b #45;#62; c #92;N #38;lt#59; #60;b#62;x#60;#47;b#62; #96;#42;y#42;#96; #35;35#59; ` +
			`#37;#37; #36;#36;z#36;#36; fa#58;fa-car direction#32;TB #92;u202e é#92;#93;"]`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("want %s in:\n%s", want, got)
		}
	}
}
