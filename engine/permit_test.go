package engine_test

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/engine/planfile"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// resaved is a proposal as it reads back from a file whose checksum fits.
func (r *rig) resaved(proposal engine.Proposal) engine.Proposal {
	path := filepath.Join(r.TempDir(), "next.plan")
	check(r, planfile.Save(path, proposal))
	return must(planfile.Load(path))
}

func TestAnEditedPlanGetsNoLimitOrNodeThatIsRuledOut(t *testing.T) {
	worker := func(edit func(*lang.Worker)) func(*lang.Config) {
		return func(c *lang.Config) { edit(&c.Topologies[0].Workers[0]) }
	}
	asItIs := func(*lang.Config) {}
	for name, test := range map[string]struct {
		config    func(*lang.Config)
		node      string
		limit     record.Limit
		complaint string
	}{
		"within its bounds":   {asItIs, "z", 50, ""},
		"below min_cpu":       {asItIs, "x", 49, "to 49m, which the configuration does not allow"},
		"above max_cpu":       {worker(func(w *lang.Worker) { w.MaxCPU = 1200 }), "x", 1201, "to 1201m"},
		"off its pin":         {worker(func(w *lang.Worker) { w.CPU = 500 }), "x", 600, "to 600m"},
		"no limit":            {asItIs, "x", record.NoLimit, "to none"},
		"above its node":      {func(c *lang.Config) { c.Nodes[0].Overcommit = 2 }, "x", 4001, "to 4001m"},
		"into the reserve":    {func(c *lang.Config) { c.Nodes[0].Reserved = 1000 }, "x", 3001, `"x" add up to 3001m, and the node has 3000m`},
		"beside a neighbour":  {asItIs, "y", 3001, `"y" add up to 4001m`},
		"onto a drained node": {func(c *lang.Config) { c.Nodes[2].Drain = true }, "z", 1000, `on node "z"`},
		"with no nodes":       {worker(func(w *lang.Worker) { w.Stays = true }), "z", 1000, `on node "z"`},
		"off its candidates":  {worker(func(w *lang.Worker) { w.Candidates = []string{"x", "y"} }), "z", 1000, `on node "z"`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newMoveRig(t, test.config)
			proposal := r.plan(nil)
			proposal.Plan.Changes[0].Change.After = plan.Values{Node: record.Some(test.node), CPU: test.limit}
			_, err := r.try(r.resaved(proposal))
			if test.complaint == "" {
				check(t, err)
				equal(t, r.on(test.node, "a")[0].Limit, test.limit)
				return
			}
			equal(t, errors.Is(err, engine.ErrStale), true)
			mentions(t, err, test.complaint)
			equal(t, r.on("x", "a")[0].Limit, 1000)
		})
	}
}

func TestAnEditedFailoverCannotPassALimitOffAsTheOldOne(t *testing.T) {
	r := newMoveRig(t, settings(func(m *lang.MoveSettings) { m.FailoverAfter = interval }))
	r.watch(1, engine.WatchOptions{})
	r.down = "x"
	r.watch(3, engine.WatchOptions{DryRun: true})
	failover := func(limit record.Limit) error {
		proposal := r.plan(nil)
		a := &proposal.Plan.Changes[0]
		a.Change.Actions[0], a.Move = plan.Update, &plan.Move{Failover: true}
		a.Change.Before.CPU, a.Change.After = limit, plan.Values{Node: record.Some("z"), CPU: limit}
		_, err := r.try(r.resaved(proposal))
		return err
	}
	mentions(t, failover(10), "was 10m and is now 1000m")
	check(t, failover(1000))
}

func TestWhatThePlannerSavesIsPermitted(t *testing.T) {
	var changes int
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(choices ...lang.Millicores) lang.Millicores { return choices[random.IntN(len(choices))] }
		r := newMoveRig(t)
		r.planner = plan.Make
		r.observe(1 + random.IntN(2)*6)
		for i := range r.config.Nodes {
			node := &r.config.Nodes[i]
			node.CPU, node.Speed, node.Drain = pick(300, 1000, 4000), 0.3+random.Float64(), i < 2 && random.IntN(3) == 0
		}
		for i := range r.config.Topologies[0].Workers {
			w := &r.config.Topologies[0].Workers[i]
			w.MinCPU, w.MaxCPU, w.CPU = pick(50, 255), pick(0, 0, 275, 2000), pick(0, 0, 265)
		}
		r.config.Quotas.Step = pick(10, 50)
		proposal := must(r.engine().Plan(t.Context(), r.config, plan.Options{Horizon: time.Duration(random.IntN(2)) * r.config.Quotas.Interval}))
		applied, err := r.try(r.resaved(proposal))
		if changes += len(applied.Changes); errors.Is(err, engine.ErrStale) {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
	if changes == 0 {
		t.Error("no plan changed anything")
	}
}
