package view

import (
	"maps"
	"slices"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// Watched sums up a run of watch, by topology.
type Watched map[string]*WatchedTopology

// WatchedTopology is how one topology fared.
type WatchedTopology struct {
	SLO       record.Milliseconds `json:"slo_ms"`
	Statistic string              `json:"statistic"`
	Budget    lang.Share          `json:"budget"`
	Intervals int                 `json:"intervals"` // known to have met the SLO or missed it
	Misses    int                 `json:"misses"`
	// MeanCPU is the sum of the limits and loans, over the intervals in which every worker had one.
	MeanCPU  record.Maybe[record.Usage] `json:"mean_cpu_millicores"`
	Changes  int                        `json:"changes"`
	NoSignal bool                       `json:"no_signal,omitempty"`

	limited int // the intervals in MeanCPU
}

// Pass takes in the limits under which an interval ended.
func (w Watched) Pass(pass engine.Pass) {
	for _, o := range pass.Plan.Topologies {
		w.topology(o.Name).NoSignal = o.NoSignal
	}
	charged := map[string]record.Maybe[lang.Millicores]{}
	for _, o := range pass.Observations {
		if slices.ContainsFunc(o.Workers, func(s record.WorkerSample) bool { return s.Lending.Known }) {
			charged[o.Topology] = o.TotalLimit()
		}
	}
	for _, workers := range byTopology(pass.Plan.Changes) {
		if total := totalBefore(workers); pass.Number > 0 && total.unlimited == 0 {
			t, cpu := w.topology(workers[0].Topology), charged[workers[0].Topology].Or(total.limited)
			t.limited++
			t.MeanCPU = record.Some(t.MeanCPU.Value + (record.Usage(cpu)-t.MeanCPU.Value)/record.Usage(t.limited))
		}
	}
}

// Apply counts the moves, and the limits that were changed.
func (w Watched) Apply(entry engine.Entry) {
	for _, change := range entry.Changes {
		if change.Outcome == record.Done && (change.Before != change.After || change.Kind == record.Move) {
			w.topology(change.Topology).Changes++
		}
	}
}

// Judge records how a topology did against its SLO.
func (w Watched) Judge(topology lang.Topology, intervals, misses int) {
	t, slo := w.topology(topology.Name), topology.SLO
	t.SLO, t.Statistic, t.Budget = record.MillisecondsOf(slo.Latency), slo.Percentile.String(), slo.Budget
	t.Intervals, t.Misses = intervals, misses
}

func (w Watched) topology(name string) *WatchedTopology {
	if w[name] == nil {
		w[name] = &WatchedTopology{}
	}
	return w[name]
}

// Draw writes the summary.
func (w Watched) Draw(out *terminal.Stream) {
	table := terminal.NewTable("Topology", "SLO", "Intervals missed", "Mean CPU", "Changes")
	for _, name := range slices.Sorted(maps.Keys(w)) {
		t := w[name]
		missed := misses(t.Misses, t.Intervals, t.Budget)
		if t.NoSignal {
			missed = noSignal
		}
		table.Add(plain(name), plain(objective(t.Statistic, t.SLO)), missed, plain(maybe(t.MeanCPU, usage)), plain(grouped(float64(t.Changes))))
	}
	out.Line()
	out.Table(table)
}
