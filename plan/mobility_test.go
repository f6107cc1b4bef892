package plan_test

import (
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// withNoNodes has a worker block with no nodes, and a worker that only an operator implies.
var withNoNodes = strings.NewReplacer(
	`nodes            = [node.gw, node.vm]`, "",
	`worker "score" { nodes = [node.gw, node.vm] }`, "",
).Replace(edgeAndCloud)

func TestAWorkerWithNoNodesStays(t *testing.T) {
	const advice = `it may not move; to let it, list the nodes that it may run on in worker "parse", as nodes = [...]`
	inTheCloud := func(t *testing.T) *fleet { return loadFleet(t, withNoNodes).run("vm", 300, "parse", "score") }

	t.Run("where a move would pay", func(t *testing.T) {
		if p := inTheCloud(t).checkMoves(""); len(p.Warnings) > 0 {
			t.Errorf("warnings = %q", p.Warnings)
		}
	})
	t.Run("on a drained node", func(t *testing.T) {
		f := inTheCloud(t)
		f.node("vm").Drain = true
		checkWarned(t, f.checkMoves(""), "parse stays where it is, although node vm is marked drain: "+advice)
	})
	t.Run("on a lost node", func(t *testing.T) {
		f := inTheCloud(t)
		f.editLive("parse", func(w *record.LiveWorker) { w.Instances = nil })
		f.snapshot.Hosts["vm"] = record.Host{Problem: "no route", UnreachableSince: f.snapshot.Now.Add(-5 * time.Minute)}
		checkWarned(t, f.checkMoves(""), "parse stays where it is, although node vm has been unreachable for 5m: "+advice)
	})
}

func TestAWorkerWithNoNodesIsStillGivenItsFirst(t *testing.T) {
	p := loadFleet(t, unconnected(withNoNodes)).checkMoves("")
	checkReason(t, changeFor(p, "parse"), plan.Placed, "is placed on node gw")
}
