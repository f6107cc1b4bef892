package report

import (
	"slices"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// Basis is what a fixed plan for one topology stands on, in the words of "vrb plan".
type Basis struct {
	view.ReplayReview
	Workers  []view.WorkerReview
	Deferral *view.Deferral
}

// roomy stands for the size of a node that only its runtime knows, which would otherwise pass for full.
const roomy lang.Millicores = 1_000_000

// planFromRecord takes every node to have no runtime, so that each topology is planned as of its newest observation.
func planFromRecord(config lang.Config, snapshot record.Snapshot) (plan.Plan, error) {
	config.Nodes, snapshot.Hosts = slices.Clone(config.Nodes), map[string]record.Host{}
	for i, node := range config.Nodes {
		config.Nodes[i].Runtime = nil
		if node.CPU == 0 && !node.Pool {
			snapshot.Hosts[node.Name] = record.Host{CPU: roomy}
		}
	}
	return plan.Make(&config, snapshot, plan.Options{Horizon: config.Quotas.Horizon, NoMoves: true})
}

// basesOf tells of each topology that has a replay as if the plan were for it alone.
func basesOf(p plan.Plan) map[string]*Basis {
	bases := map[string]*Basis{}
	for _, t := range view.ReviewOf(p).Topologies {
		if t.Replay == nil {
			continue
		}
		alone := plan.Plan{Topologies: []plan.Outlook{outlookOf(p, t.Name)}}
		for _, w := range t.Workers {
			alone.Changes = append(alone.Changes, w.ResourceChange)
		}
		deferral := view.DeferralOf(alone)
		if deferral != nil && deferral.Command != "" && len(p.Topologies) > 1 {
			deferral.Risk += " The flag holds for every topology, unless -target leaves some out."
		}
		bases[t.Name] = &Basis{ReplayReview: *t.Replay, Workers: t.Workers, Deferral: deferral}
	}
	return bases
}

func outlookOf(p plan.Plan, topology string) plan.Outlook {
	if i := slices.IndexFunc(p.Topologies, func(o plan.Outlook) bool { return o.Name == topology }); i >= 0 {
		return p.Topologies[i]
	}
	return plan.Outlook{}
}
