package project

import (
	"fmt"
	"strconv"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/plant"
	"github.com/vrebalance/vrb/lang"
)

// Unconnected is the text of a configuration with no runtime and no graph.
func Unconnected(config *lang.Config) []byte {
	text := fmt.Appendf(nil, "quotas {\n  interval = \"%gs\"\n  step     = %q\n}\n", config.Quotas.Interval.Seconds(), config.Quotas.Step)
	for _, node := range config.Nodes {
		text = fmt.Appendf(text, "\nnode %q { cpu = %q }\n", node.Name, node.CPU)
	}
	for _, topology := range config.Topologies {
		text = appendTopology(text, topology)
	}
	return text
}

func appendTopology(text []byte, topology lang.Topology) []byte {
	percentile := fmt.Sprint(float64(topology.SLO.Percentile))
	if topology.SLO.Percentile == lang.Mean {
		percentile = `"mean"`
	}
	text = fmt.Appendf(text, `
topology %q {
  slo {
    latency    = "%gs"
    percentile = %s
    budget     = "%g%%"
  }
`, topology.Name, topology.SLO.Latency.Seconds(), percentile, 100*topology.SLO.Budget)
	for _, worker := range topology.Workers {
		text = fmt.Appendf(text, "  worker %q { node = node.%s }\n", worker.ID.Worker, worker.Node)
	}
	return append(text, "}\n"...)
}

// Rows are observations with only the required columns. The zero value has none.
type Rows struct{ text []byte }

// Add appends one interval of a topology.
func (r *Rows) Add(topology string, interval plant.Interval) {
	if r.text == nil {
		r.text = []byte("time,topology,worker,cpu_limit_m,cpu_usage_m,throttled_ratio,rate_per_s,latency_ms\n")
	}
	end, latency := interval.End.Format(time.RFC3339), ""
	if interval.Latency.Known {
		latency = strconv.FormatFloat(float64(interval.Latency.Value), 'f', 2, 64)
	}
	for _, w := range interval.Workers {
		r.text = fmt.Appendf(r.text, "%s,%s,%s,%.0f,%.1f,%.3f,%.1f,%s\n",
			end, topology, w.Name, w.Limit, w.Usage, w.Throttled, interval.Rate.Value, latency)
	}
}

// CSV has a header.
func (r *Rows) CSV() []byte { return r.text }
