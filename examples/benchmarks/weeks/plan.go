package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/project"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/week"
	"github.com/vrebalance/vrb/lang"
)

// planned is the part of a plan that is judged. It is read as a script would
// read it, so that a vrb of another version can be judged too.
type planned struct {
	Changes []struct {
		Worker string    `json:"worker"`
		Hold   *struct{} `json:"hold"`
		Change struct {
			After struct {
				CPU lang.Millicores `json:"cpu_millicores"`
			} `json:"after"`
		} `json:"change"`
	} `json:"resource_changes"`
	Topologies [1]struct {
		Low    float64 `json:"predicted_low_ms"`
		High   float64 `json:"predicted_high_ms"`
		Replay struct {
			MissedAfter *int `json:"missed_after"`
		} `json:"replay"`
	} `json:"topologies"`
}

func (p planned) holdsCuts() bool {
	for _, c := range p.Changes {
		if c.Hold != nil {
			return true
		}
	}
	return false
}

// limits leaves a worker that the plan does not name as it was recorded.
func (p planned) limits(w *week.Week) week.Limits {
	limits := w.Recorded()
	for i, worker := range w.Workers {
		for _, c := range p.Changes {
			if c.Worker == worker.Name {
				limits[i] = c.Change.After.CPU
			}
		}
	}
	return limits
}

func planWith(ctx context.Context, vrb string, w *week.Week, observations []byte) (made planned, _ error) {
	p, err := project.New(vrb, w.Visible())
	if err != nil {
		return made, err
	}
	defer p.Remove()
	if _, err := p.Run(ctx, "", observations, "observations", "import", "-"); err != nil {
		return made, err
	}
	document, err := p.Run(ctx, "", nil, "plan", "-json")
	if err != nil {
		return made, err
	}
	if err := json.Unmarshal(document, &made); err != nil {
		return made, fmt.Errorf("read the plan: %w", err)
	}
	return made, nil
}

// dump writes what vrb is given, in a directory named for the seed.
func dump(dir string, w *week.Week, observations []byte) error {
	dir = filepath.Join(dir, fmt.Sprint(w.Seed))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "main.vrb.hcl"), project.Unconnected(w.Visible()), 0o666),
		os.WriteFile(filepath.Join(dir, "observations.csv"), observations, 0o666),
	)
}
