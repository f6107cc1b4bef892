package faultsim

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/vrebalance/vrb/lang"
)

// plant is a small deployment. Every worker has one operator, and a name that no
// other topology uses.
type plant struct {
	Interval, CutDelay, Retention time.Duration
	Step                          lang.Millicores
	Guard, Automatic              bool
	OnStop                        lang.OnStop
	Nodes                         []plantNode
	Topologies                    []plantTopology

	// Restless is set where workers are to move often.
	Restless bool
	// Unfolded gives each replica a worker of its own, since the simulator has no replicas.
	Unfolded bool
}

type plantNode struct {
	Name              string
	Cloud             bool
	Unsized           bool            // only its runtime says that it has 4 cores
	Reserved          lang.Millicores // of 4 cores
	Speed, Overcommit float64
}

type plantTopology struct {
	Name     string
	Priority int
	Batch    int
	Period   time.Duration // of each of the factors of its load
	Factors  []float64
	Workers  []plantWorker
}

type plantWorker struct {
	Name, From           string
	ReplicaOf            string // the worker whose second container it is
	Replicated           bool
	Cost                 time.Duration
	Node                 string
	Movable              bool
	Migration            lang.Migration
	FailoverAfter        time.Duration
	Hook                 string
	Start, Pin, Min, Max lang.Millicores
}

const (
	eventsPerSecond = 100
	nodeSize        = 4000
	// stormIntervals is how long faults go on.
	stormIntervals = 16
	// calmLoad is what the rates are multiplied by after that.
	calmLoad = 0.6
)

var plantTemplate = template.Must(template.New("").Parse(`
quotas {
  interval  = "{{.Interval.Seconds}}s"
  cut_delay = "{{.CutDelay.Seconds}}s"
  retention = "{{.Retention.Hours}}h"
  step      = "{{.Step}}"
  guard     = {{.Guard}}
  on_stop   = "{{.OnStop}}"
}
placement {
  automatic = {{.Automatic}}
  cooldown  = "{{.Interval.Seconds}}s"
}
site "edge" { kind = "edge" }
site "cloud" { kind = "cloud" }
link {
  between   = [site.edge, site.cloud]
  latency   = "20ms"
  bandwidth = "50Mbps"
}
{{- range .Nodes}}
node "{{.Name}}" {
  site       = site.{{if .Cloud}}cloud{{else}}edge{{end}}
  cpu        = "4"
  reserved   = "{{.Reserved}}"
  speed      = {{.Speed}}
  overcommit = {{.Overcommit}}
  runtime "simulator" {}
}
{{- end}}
{{- range .Topologies}}
topology "{{.Name}}" {
  priority = {{.Priority}}
  slo { latency = "2s" }
  simulation {
    batch = {{.Batch}}
    load "steps" {
      period  = "{{.Period.Seconds}}s"
      factors = [{{range .Factors}}{{.}},{{end}}]
    }
  }
  source "in" {
    node = node.x
    rate = "100/s"
    size = "1kB"
  }
  {{- $last := ""}}
  {{- range .Workers}}{{$last = .Name}}
  operator "{{.Name}}" {
    from   = [{{.From}}]
    cost   = "{{.Cost.Microseconds}}us"
    state  = "100kB"
    window = 10
    {{- if and .ReplicaOf (not $.Unfolded)}}
    worker = "{{.ReplicaOf}}"
    {{- end}}
  }
  {{- if or (not .ReplicaOf) $.Unfolded}}
  worker "{{.Name}}" {
    {{if .Movable}}start_on{{else}}node{{end}} = node.{{.Node}}
    {{- if .Movable}}
    nodes = [{{range $.Nodes}}node.{{.Name}},{{end}}]
    {{- end}}
    warm_up = "15s"
    {{- if and .Replicated (not $.Unfolded)}}
    service = "{{.Name}}/{{.Name}}2"
    {{- end}}
    {{- with .Pin}}
    cpu = "{{.}}"
    {{- end}}
    {{- with .Min}}
    min_cpu = "{{.}}"
    {{- end}}
    {{- with .Max}}
    max_cpu = "{{.}}"
    {{- end}}
    {{- with .Migration}}
    migration = "{{.}}"
    {{- end}}
    {{- with .FailoverAfter}}
    failover_after   = "{{.Seconds}}s"
    allow_two_copies = true
    {{- end}}
    {{- with .Hook}}
    after_move = ["{{.}}"]
    {{- end}}
    simulation {
      start_cpu = "{{.Start}}"
      overhead  = "2m"
      warm_up   = "10s"
    }
  }
  {{- end}}
  {{- end}}
  sink "out" {
    node = node.x
    from = [operator.{{$last}}]
  }
}
{{- end}}
`))

func drawPlant(d dice) plant {
	p := plant{
		Interval: oneOf(d, 10*time.Second, 10*time.Second, 10*time.Second, 20*time.Second), Retention: 14 * 24 * time.Hour,
		Step: oneOf[lang.Millicores](d, 10, 10, 50), Guard: d.chance(0.7), Automatic: d.chance(0.8),
		OnStop: oneOf(d, lang.RaiseToPeak, lang.RaiseToPeak, lang.HoldLimits),
	}
	if d.chance(0.2) {
		p.CutDelay = 2 * p.Interval
	}
	nodes := oneOf(d, 1, 1, 2, 3)
	if p.Restless = d.chance(0.4); p.Restless {
		nodes, p.Automatic = oneOf(d, 2, 3), true
	}
	for _, name := range []string{"x", "y", "z"}[:nodes] {
		node := plantNode{Name: name, Cloud: name != "x" && d.chance(0.3), Speed: oneOf(d, 1, 1, 1.5), Overcommit: oneOf(d, 1, 1, 1, 1.25)}
		if node.Unsized = d.chance(0.3); d.chance(0.6) {
			node.Reserved = nodeSize - between[lang.Millicores](d, 600, 1300)
		}
		p.Nodes = append(p.Nodes, node)
	}
	for _, names := range oneOf(d, [][]string{{"a", "b"}}, [][]string{{"a"}, {"b"}}, [][]string{{"a", "b"}, {"c"}}) {
		p.Topologies = append(p.Topologies, p.drawTopology(d, names))
	}
	return p
}

func (p plant) drawTopology(d dice, workers []string) plantTopology {
	// The load takes four steps while faults go on, and then stays low.
	t := plantTopology{Name: strings.Join(workers, ""), Priority: d.IntN(2), Batch: 10, Period: stormIntervals * p.Interval / 4}
	for range 4 {
		if p.Restless { // a backlog would hold its moves back
			t.Factors = append(t.Factors, oneOf(d, 0.5, 1))
		} else {
			t.Factors = append(t.Factors, oneOf(d, 0, 0.5, 1, 1, 2, 2, 3))
		}
	}
	t.Factors = append(t.Factors, slices.Repeat([]float64{calmLoad}, int(patience(p.Interval)/t.Period)+settledPasses)...)
	from := "source.in"
	for _, name := range workers {
		w := p.drawWorker(d, name, from)
		t.Workers, from = append(t.Workers, w), "operator."+name
		if w.Replicated {
			w.Name, w.From, w.ReplicaOf, w.Replicated = name+"2", from, name, false
			t.Workers, from = append(t.Workers, w), "operator."+w.Name
		}
	}
	return t
}

func (p plant) drawWorker(d dice, name, from string) plantWorker {
	demand := between[lang.Millicores](d, 80, 180)
	w := plantWorker{
		Name: name, From: from, Node: oneOf(d, p.Nodes...).Name,
		Cost:  time.Duration(demand) * time.Millisecond / eventsPerSecond,
		Start: oneOf(d, 0, demand, 2*demand, 2*demand, 3*demand, 3*demand),
	}
	if d.chance(0.1) {
		w.Pin = 2 * demand
	} else {
		w.Min, w.Max = oneOf(d, 0, 0, demand), oneOf(d, 0, 0, between(d, 2*demand, 3*demand))
	}
	if w.Movable = len(p.Nodes) > 1 && d.chance(0.5) || p.Restless && d.chance(0.9); !w.Movable {
		w.Replicated = d.chance(0.25)
		return w
	}
	w.Migration, w.FailoverAfter = oneOf(d, lang.PauseAndResume, lang.ParallelTrack), oneOf(d, 0, 2*p.Interval)
	if d.chance(0.05) {
		w.Hook = oneOf(d, "true", "false")
	}
	return w
}

func (p plant) source() string {
	var source strings.Builder
	if err := plantTemplate.Execute(&source, p); err != nil {
		panic(err)
	}
	return source.String()
}

// load gives the configuration of vrb, and that of the simulator.
func (p plant) load(t *testing.T) (config, simulated *lang.Config) {
	folded := p.source()
	config = loadConfig(t, folded)
	for i := range config.Topologies { // or vrb would let use stand in for a rate that is missing
		config.Topologies[i].Metrics = &lang.Metrics{Events: must(lang.ParseSelector("events_total"))}
	}
	simulated = config
	if p.Unfolded = true; p.source() != folded {
		simulated = loadConfig(t, p.source())
	}
	for _, node := range p.Nodes {
		if node.Unsized { // which the language allows of other runtimes
			config = editNode(config, node.Name, func(n *lang.Node) { n.CPU = 0 })
		}
	}
	return config, simulated
}

func loadConfig(t *testing.T, source string) *lang.Config {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.vrb.hcl"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	config, err := lang.LoadDir(dir, lang.Inputs{})
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return config
}

// containersOf takes a service "a/a2" to have the containers a and a2.
func containersOf(target lang.Target) []string { return strings.Split(target.Name, "/") }

// editNode copies a configuration, with one node changed.
func editNode(config *lang.Config, name string, edit func(*lang.Node)) *lang.Config {
	edited := *config
	edited.Nodes = slices.Clone(config.Nodes)
	edit(&edited.Nodes[slices.IndexFunc(edited.Nodes, func(n lang.Node) bool { return n.Name == name })])
	return &edited
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
