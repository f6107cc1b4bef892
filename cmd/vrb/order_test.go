package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vrebalance/vrb/cmd/vrb/internal/command"
)

func TestAPlanDoesNotDependOnTheOrderOfBlocksOrRows(t *testing.T) {
	var moves, resizes int
	for seed := range uint64(30) {
		site := drawEstate(rand.New(rand.NewPCG(seed, 0)))
		first := site.plans(t, shuffler{rand.New(rand.NewPCG(seed, 1))})
		second := site.plans(t, shuffler{rand.New(rand.NewPCG(seed, 2))})
		if diff := cmp.Diff(first, second); diff != "" {
			t.Errorf("seed %d: the plans differ:\n%s", seed, diff)
		}
		moves += strings.Count(first, `"migration"`)
		resizes += strings.Count(first, `"spare_cpu"`)
	}
	if moves == 0 || resizes == 0 {
		t.Errorf("the plans hold %d moves and %d cuts, which shows too little", moves, resizes)
	}
}

// estate is a configuration and its observations, in no order.
type estate struct {
	blocks []term
	rows   []string
}

// term is a line of HCL, or a block or a list of terms that may come in any order.
type term struct {
	open, between, close string
	parts                []term
}

func line(format string, args ...any) term { return term{open: fmt.Sprintf(format, args...)} }

func block(header string, parts ...term) term { return term{header + " {\n", "\n", "\n}", parts} }

func list(name string, items ...term) term { return term{name + " = [", ", ", "]", items} }

func oneOf(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// drawEstate has equal nodes and equal workers, since ties are where order shows.
func drawEstate(random *rand.Rand) estate {
	e := estate{blocks: []term{
		block(`site "edge"`, line(`kind = "edge"`)),
		block(`site "dc"`, line(`kind = "cloud"`)),
		block("link", list("between", line("site.edge"), line("site.dc")), line(`latency = "30ms"`), line(`bandwidth = "100Mbps"`)),
		block(`node "vm"`, line("site = site.dc"), line("cpu = %d", 2+random.IntN(6))),
		block(`node "gw1"`, line("site = site.edge"), line("cpu = 2")),
		block(`node "gw2"`, line("site = site.edge"), line("cpu = 2")),
		block("pricing", line(`preset = "aws-iot-core"`)),
		block("placement", line("algorithm = %q", oneOf(random, "mcts", "mcts", "uct", "tdts-sarsa", "lb")), line("iterations = 100")),
		block("quotas", line("algorithm = %q", oneOf(random, "bo", "bo", "bo", "vrebalance"))),
	}}
	for i := range 1 + random.IntN(3) {
		e.addTopology(random, fmt.Sprint("t", i))
	}
	return e
}

func (e *estate) addTopology(random *rand.Rand, name string) {
	parts := []term{
		line("priority = %d", random.IntN(2)),
		block("slo", line(`latency = "200ms"`)),
		block(`source "a"`, line("node = node.gw1"), line(`rate = "333.3/s"`), line(`size = "400B"`)),
		block(`source "b"`, line("node = node.gw2"), line(`rate = "700.1/s"`), line(`size = "130B"`)),
	}
	upstream := []term{line("source.a"), line("source.b")}
	var workers []string
	for i := range 2 + random.IntN(3) {
		worker := fmt.Sprint("w", i)
		feeders := slices.Clone(upstream[random.IntN(min(i+1, len(upstream))):])
		parts = append(parts,
			block(fmt.Sprintf("operator %q", worker), list("from", feeders...), line(`cost = "100us"`), line("selectivity = %s", oneOf(random, "0.1", "0.3"))),
			block(fmt.Sprintf("worker %q", worker), list("nodes", line("node.vm"), line("node.gw1"), line("node.gw2")),
				line("%s", oneOf(random, "", "", `min_cpu = "130m"`, `max_cpu = "705m"`, `cpu = "255m"`))))
		upstream, workers = append(upstream, line("operator.%s", worker)), append(workers, worker)
	}
	parts = append(parts,
		block(`sink "store"`, line("node = node.vm"), list("from", upstream[len(upstream)-1])),
		block(`sink "alarm"`, line("node = node.gw1"), list("from", upstream[2:]...)))
	e.blocks = append(e.blocks, block(fmt.Sprintf("topology %q", name), parts...))

	node := oneOf(random, "vm", "gw1")
	for minute := range 20 * random.IntN(3) {
		end := time.Date(2026, 3, 1, 11, 50+minute, 0, 0, time.UTC).Format(time.RFC3339)
		rate, latency := 900+200*random.Float64(), 20+30*random.ExpFloat64()
		for _, worker := range workers {
			e.rows = append(e.rows, fmt.Sprintf("%s,%s,%s,%s,400,%.1f,0.01,%.1f,%.1f", end, name, worker, node, rate/8, rate, latency))
		}
	}
}

// plans writes the estate in a new order and over several files, and plans for both horizons.
func (e estate) plans(t *testing.T, s shuffler) string {
	t.Chdir(t.TempDir())
	files := make([]string, 3)
	for _, b := range shuffled(s, e.blocks) {
		files[s.IntN(len(files))] += s.render(b) + "\n"
	}
	for i, text := range files {
		if err := os.WriteFile(fmt.Sprintf("%d.vrb.hcl", i), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if len(e.rows) > 0 {
		const header = "time,topology,worker,node,cpu_limit_m,cpu_usage_m,throttled_ratio,rate_per_s,latency_ms\n"
		runInProcess(t, header+strings.Join(shuffled(s, e.rows), "\n"), "observations", "import", "-")
	}
	return runInProcess(t, "", "plan", "-json") + runInProcess(t, "", "plan", "-json", "-horizon=0")
}

type shuffler struct{ *rand.Rand }

func shuffled[T any](s shuffler, items []T) []T {
	items = slices.Clone(items)
	s.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

func (s shuffler) render(t term) string {
	var parts []string
	for _, part := range shuffled(s, t.parts) {
		parts = append(parts, s.render(part))
	}
	return t.open + strings.Join(parts, t.between) + t.close
}

func runInProcess(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if code := command.Run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr); code != 0 {
		t.Fatalf("vrb %s: exit status %d: %s", strings.Join(args, " "), code, &stderr)
	}
	return stdout.String()
}
