package engine_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/engine/planfile"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state"
	"github.com/vrebalance/vrb/state/record"
)

var writeFixture = flag.Bool("write-fixture", false, "write testdata/format-1.plan afresh; only while format 1 is the newest")

const fixture = "testdata/format-1.plan"

func (r *rig) save(want limits) (path string) {
	path = filepath.Join(r.TempDir(), "next.plan")
	check(r, planfile.Save(path, r.plan(want)))
	return path
}

func (r *rig) saved(want limits) engine.Proposal { return r.resaved(r.plan(want)) }

func TestAPlanOfFormat1StillApplies(t *testing.T) {
	r := newRig(t)
	if *writeFixture {
		proposal := r.plan(limits{"a": 480, "c": 1200})
		proposal.Lineage = "" // as before there is a state, so that it applies to any
		check(t, planfile.Save(fixture, proposal))
	}
	mentions(t, string(must(os.ReadFile(fixture))), `"vrb_saved_plan": 1,`)
	must(r.try(must(planfile.Load(fixture))))
	r.expect(limits{"a": 480, "b": 1000, "c": 1200})
}

func TestASavedPlanIsPrivateAndReadsBackTheSame(t *testing.T) {
	r := newRig(t)
	path := r.save(limits{"a": 500})
	equal(t, must(planfile.Load(path)).Plan, r.plan(limits{"a": 500}).Plan)
	check(t, os.Chmod(path, 0o644))
	check(t, planfile.Save(path, r.plan(nil)))
	equal(t, len(must(os.ReadDir(filepath.Dir(path)))), 1)
	if runtime.GOOS != "windows" {
		equal(t, must(os.Stat(path)).Mode().Perm(), 0o600)
	}
}

func TestASavedPlanHoldsNoEndpointOrSecret(t *testing.T) {
	r := newRig(t)
	r.config.Nodes[0].Runtime.Host = "tcp://private.invalid:2376"
	r.config.Topologies[0].Metrics = &lang.Metrics{Scrape: []string{"http://private.invalid"}, Auth: lang.Auth{Password: "private"}}
	r.faults.onNode = func(context.Context, string) error { return errors.New("dial private.invalid: refused") }
	mentions(t, r.plan(nil).Plan, "private.invalid")
	if text := string(must(os.ReadFile(r.save(nil)))); strings.Contains(text, "private") {
		t.Errorf("the file holds:\n%s", text)
	}
}

func TestSavingReplacesOnlyASavedPlan(t *testing.T) {
	r := newRig(t)
	check(t, planfile.Save(r.save(nil), r.plan(nil)))
	mentions(t, planfile.Save(r.path, r.plan(nil)), "is not a saved plan")
	mentions(t, planfile.Save(t.TempDir(), r.plan(nil)), "not a regular file")
}

func TestWhatMakesASavedPlanStale(t *testing.T) {
	anotherState := func(r *rig) { r.useState(filepath.Join(r.TempDir(), "other.db")) }
	for name, test := range map[string]struct {
		meanwhile func(*rig, *engine.Proposal)
		stale     string
	}{
		"an empty apply and observations": {func(r *rig, _ *engine.Proposal) { r.apply(nil); r.observe(2) }, ""},
		"another endpoint":                {func(r *rig, _ *engine.Proposal) { r.config.Nodes[0].Runtime.Host = "elsewhere" }, ""},
		"an empty state":                  {func(r *rig, _ *engine.Proposal) { anotherState(r) }, ""},
		"another state":                   {func(r *rig, _ *engine.Proposal) { anotherState(r); r.observe(1) }, "another state"},
		"another SLO":                     {func(r *rig, _ *engine.Proposal) { r.config.Topologies[0].SLO.Latency++ }, "configuration"},
		"age":                             {func(_ *rig, p *engine.Proposal) { p.Created = p.Created.Add(-25 * time.Hour) }, "-max-age"},
		"a limit that it changes":         {func(r *rig, _ *engine.Proposal) { r.meddle("a", 900) }, "was 1000m and is now 900m"},
		"a limit that it keeps":           {func(r *rig, _ *engine.Proposal) { r.meddle("b", 900) }, "was 1000m and is now 900m"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.apply(nil)
			proposal := r.saved(limits{"a": 500, "c": 500})
			test.meanwhile(r, &proposal)
			_, err := r.try(proposal)
			if test.stale == "" {
				check(t, err)
				r.expect(limits{"c": 500})
				return
			}
			equal(t, errors.Is(err, engine.ErrStale), true)
			mentions(t, err, test.stale)
			r.expect(limits{"c": 1000})
		})
	}
}

func TestAPlanSavedBeforeThereWasAStateAppliesOnce(t *testing.T) {
	r := newRig(t)
	store := r.store
	r.store = must(state.OpenReadOnly(t.Context(), filepath.Join(t.TempDir(), "missing.db")))
	proposal := r.saved(limits{"a": 500})
	check(t, r.store.Close())

	r.store = store
	r.observe(1)
	must(r.try(proposal))
	r.meddle("a", 1000)
	_, err := r.try(proposal)
	mentions(t, err, "stale", "already been applied")
}

func TestAPlanIsNotSpentWhileItsNodeIsDown(t *testing.T) {
	r := newRig(t)
	proposal := r.saved(limits{"a": 500})
	r.faults.onNode = func(context.Context, string) error { return errors.New("connection refused") }
	_, err := r.try(proposal)
	mentions(t, err, "node.gw: connection refused")
	r.faults.onNode = nil
	must(r.try(proposal))
}

func TestAnEditedPlanTouchesNothingElse(t *testing.T) {
	toC := func(c *plan.ResourceChange) { c.Address, c.Topology, c.Worker = idC.String(), idC.Topology, idC.Worker }
	for complaint, edit := range map[string]func(*plan.ResourceChange){
		"not to be managed":    toC,
		"has not adopted":      func(c *plan.ResourceChange) { toC(c); c.Change.Actions[0] = plan.Delete },
		"names another worker": func(c *plan.ResourceChange) { c.Worker = "b" },
		"listed twice":         func(c *plan.ResourceChange) { c.Address, c.Worker = idB.String(), "b" },
		"below 0":              func(c *plan.ResourceChange) { c.Move = &plan.Move{Downtime: -1} },
		"unknown action":       func(c *plan.ResourceChange) { c.Change.Actions[0] = "replace" },
		`on node "far"`:        func(c *plan.ResourceChange) { c.Change.After.Node = record.Some("far") },
	} {
		r := newRig(t)
		r.config.Topologies = r.config.Topologies[:1]
		proposal := r.saved(limits{"a": 500})
		edit(&proposal.Plan.Changes[0])
		_, err := r.try(proposal)
		mentions(t, err, complaint)
		r.expect(untouched)
	}
}
