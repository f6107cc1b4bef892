package flux

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vrebalance/vrb/cmd/vrb/internal/starter/draft"
	"github.com/vrebalance/vrb/cmd/vrb/internal/starter/drafttest"
)

const abc = "spouts: [{id: s}]\nbolts: [{id: a}, {id: b}, {id: c}]\n"

// streams takes pairs of letters.
func streams(pairs string) string {
	yaml := "streams:\n"
	for pair := range strings.FieldsSeq(pairs) {
		yaml += fmt.Sprintf("  - {from: %c, to: %c}\n", pair[0], pair[1])
	}
	return yaml
}

var beside = map[string]string{
	"dev.properties": "\ufefffirst = parse\r# ids\nrest: [\"x\", \\\n  \"store\"]\r\n",
	"graph.yaml":     "name: theirs\n" + abc + streams("sa ab bc") + "includes: [{file: flow.yaml}]",
	"broken.yaml":    "bolts: 3",
}

func importText(t *testing.T, yaml string) (*draft.Draft, error) {
	dir := t.TempDir()
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, content := range beside {
		write(name, content)
	}
	write("flow.yaml", yaml)
	return Import(filepath.Join(dir, "flow.yaml"), filepath.Join(dir, "dev.properties"))
}

var converted = map[string]struct{ yaml, streams, says string }{
	"a diamond":           {abc + streams("sa sb ac bc bc"), "s>a s>b a>c b>c c>|", `topology "flow"`},
	"a loop with one way": {abc + streams("sa ab ba bc cc"), "s>a a>b b>c c>|", `from "b" back to "a" is left out`},
	"bolts that only tick": {
		abc + streams("sa bc cb ca") + "  - {from: __system, to: b}", "s>a a>|", `Bolt "b" is left out`,
	},
	"a named stream": {
		abc + "streams: [{from: s, to: a, grouping: {streamId: late}}]", "s>a a>|", `GUESS: it gets all that "s" emits`,
	},
	"an include":       {"name: ours\nincludes: [{file: /conf/graph.yaml, resource: true}]", "s>a a>b b>c c>|", `topology "ours"`},
	"an override":      {"name: ours\nincludes: [{file: graph.yaml, override: true}]", "s>a a>b b>c c>|", `topology "theirs"`},
	"missing settings": {"includes: [{file: conf.yaml}]\n" + abc + streams("sa"), "s>a a>|", "no part of the graph: conf.yaml"},
	"properties": {
		"name: ${unset}\nconfig: {x: [${unset[0]}]}\nspouts: [{id: s, parallelism: ${n}}]\nbolts: [{id: ${first}}, {id: store}]\n" +
			"streams: [{from: s, to: parse}, {from: parse, to: '${rest[1]}'}]",
		"s>parse parse>store store>|", "GUESS: it is named after its file",
	},
	"a window": {
		"components: [{id: n, className: W$Count, constructorArgs: [250000]}]\nspouts: [{id: s}]\n" +
			"bolts: [{id: a, configMethods: [{name: withWindow, args: [ref: long, ref: n]}]}]\n" + streams("sa"),
		"s>a a>|", "window = 250000",
	},
	"anchors and a repeated key": {
		"x: &x {className: X, parallelism: 3}\nbolts: []\nspouts: [{id: s}]\nbolts: [{<<: *x, id: a}]\n" + streams("sa"), "s>a a>|", "# X, 3 in parallel",
	},
	"names that look like code": {
		`{name: "%{if}\"}", spouts: [{id: 1, className: "x\n}\nnode \"y\" {"}], bolts: [{id: "a b"}, {id: "a\"b"}, {id: größe}],` +
			`streams: [{from: 1, to: "a b"}, {from: "a b", to: "a\"b"}, {from: "a\"b", to: größe}]}`,
		"_1>a-b a-b>a-b-2 a-b-2>größe größe>|", `topology "if"`,
	},
}

func TestConverted(t *testing.T) {
	for name, test := range converted {
		t.Run(name, func(t *testing.T) {
			d, err := importText(t, test.yaml)
			if err != nil {
				t.Fatal(err)
			}
			if got := drafttest.Streams(drafttest.Load(t, d).Graph); got != test.streams {
				t.Errorf("got %s, want %s", got, test.streams)
			}
			drafttest.WantText(t, d.Source(), test.says)
		})
	}
}

var refused = map[string]string{
	"":                                     "holds no graph",
	"just words":                           "line 1: Flux has keys with values here",
	"name: [":                              "flow.yaml: line 1",
	"bolts:\n\t- id: a":                    "such as a tab",
	"n\x00:\x00":                           "UTF-16 with no byte-order mark",
	"streams: ${all}":                      "Flux has a list here",
	"bolts: [{id: [a]}]":                   "Flux has a single value here",
	"bolts: [{className: X}]":              "has no id",
	"spouts: [{id: a}]\nbolts: [{id: a}]":  "both a spout and a bolt",
	"bolts: [{id: '${stage}'}]":            "${stage} is not set: give it a value with -properties",
	"bolts: [{id: '${ENV-VRB_UNSET}'}]":    "set VRB_UNSET in the environment",
	"bolts: [{id: '${rest[2]}'}]":          "beyond the end",
	"topologySource: {className: my.Flow}": `built in Java, by the topologySource "my.Flow"`,
	"includes: [{file: gone.yaml}]":        "put them beside it: gone.yaml",
	"includes: [{file: flow.yaml}]":        "holds no graph",
	"includes: [{file: broken.yaml}]":      "broken.yaml: line 1",
	abc + streams("sa sb ab ba"):           "the cycle a -> b -> a",
	abc + streams("sx"):                    `names "x"`,
	abc + streams("sa as"):                 `into the spout "s"`,
	"a: &a [*a]":                           "nests more than 64 deep",
}

func TestRefused(t *testing.T) {
	for yaml, want := range refused {
		_, err := importText(t, yaml)
		drafttest.WantError(t, err, want)
	}
}

func TestBounds(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := range 25 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for want, yaml := range map[string]string{
		"larger than 1 MiB":      strings.Repeat("#", maxFileBytes+1),
		"nests more than":        strings.Repeat("[", 100) + strings.Repeat("]", 100),
		"aliases expanded":       laughs,
		"spouts and bolts":       "bolts:\n" + strings.Repeat("- {id: a}\n", maxVertices+1),
		"more than 32 includes":  "includes:\n" + strings.Repeat("- {file: a}\n", maxIncludes+1),
		"longer than 4096 bytes": "bolts: [{id: " + strings.Repeat("${first}", 1000) + "}]",
	} {
		_, err := importText(t, yaml)
		drafttest.WantError(t, err, want)
	}
}

func FuzzWhatIsConvertedValidates(f *testing.F) {
	for _, test := range converted {
		f.Add(test.yaml)
	}
	for yaml := range refused {
		f.Add(yaml)
	}
	f.Fuzz(func(t *testing.T, yaml string) {
		if d, err := importText(t, yaml); err == nil {
			drafttest.Load(t, d)
		}
	})
}
