package command

import (
	"context"
	"fmt"

	"github.com/vrebalance/vrb/cmd/vrb/internal/view"
	"github.com/vrebalance/vrb/cmd/vrb/internal/view/terminal"
	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/plan"
)

// follower shows the changes of an apply as they end.
type follower struct {
	*app
	progress      *terminal.Progress
	ended, wanted int
}

func (a *app) follow(p plan.Plan) *follower {
	f := &follower{app: a}
	f.start(p)
	return f
}

func (f *follower) start(p plan.Plan) {
	f.progress, f.wanted = f.stderr.Progress("Applying"), 0
	for _, change := range p.Changes {
		if change.Action() != plan.NoOp {
			f.wanted++
		}
	}
}

// confirm keeps the bar away while the question is asked.
func (f *follower) confirm(ctx context.Context, p plan.Plan) error {
	f.finish()
	defer f.start(p)
	return f.approve(ctx)
}

func (f *follower) change(change engine.ChangeEntry) {
	f.ended++
	f.progress.Update(float64(f.ended)/float64(max(f.wanted, f.ended)), fmt.Sprintf("%d of %d", f.ended, f.wanted))
	if !f.json {
		view.Change(f.stdout, change)
	}
}

func (f *follower) finish() { f.progress.Finish() }
