//go:build real && linux

package faulttest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	apply   = "apply -auto-approve"
	destroy = "destroy -auto-approve"
)

// first are the limits that the workers come with.
var first = limits{"parse": 500, "enrich": 300, "publish": noLimit}

func startWorkers(t *testing.T) {
	for name, limit := range first {
		edge.start(t, name, "idle", limit)
	}
}

func randomPins(random *rand.Rand) limits {
	pins := limits{}
	for _, name := range slices.Sorted(maps.Keys(first)) {
		pins[name] = 100 + 10*random.IntN(50)
	}
	return pins
}

func (w *workspace) wantLimits(when string, want limits) {
	w.Helper()
	if live := edge.limitsOf(w.T, want); !maps.Equal(live, want) {
		w.Fatalf("%s the limits are %v, want %v", when, live, want)
	}
}

// survive checks what a killed command has left, and that the next run mends it
// unaided. That run starts at once, while the engine may still be working for the dead one.
func (k *killer) survive(next string, pins limits, earlier []string, reported func(remains)) (settled []string) {
	k.Helper()
	live := edge.limitsOf(k.T, first)
	k.examine(func(r remains) {
		recovery := k.start(next)
		k.count(r)
		r.wantSound()
		r.wantKept(earlier)
		reported(r)
		r.wantRestorable(first, live)
		r.wantExplained(first, live)
		if settled = r.settled(); recovery.exitCode() != 0 {
			k.Fatal("the next run failed:", recovery)
		}
	})
	k.wantLimits("after the next run", pins)
	k.run("plan -detailed-exitcode")
	if k.random.IntN(2) == 0 || !k.goesOn() { // the next kill may then hit an adoption
		k.run(destroy)
		pins = first
		k.wantLimits("after destroy", first)
	}
	k.examine(func(r remains) {
		r.wantKept(settled)
		r.wantNothingOpen()
		r.wantExplained(first, pins)
		settled = r.settled()
	})
	return settled
}

func TestKilledApply(t *testing.T) {
	startWorkers(t)
	k := newKiller(newWorkspace(t))
	k.configure(pinned(randomPins(k.random)))
	k.run("observe -for 1s")
	k.rehearse(apply)
	k.run(destroy)
	done := regexp.MustCompile(`(?m)^topology\.etl\.worker\.(\w+): .*, done`)
	for settled := []string{}; k.goesOn(); {
		pins := randomPins(k.random)
		k.configure(pinned(pins))
		printed := k.kill(apply).stdout.String()
		settled = k.survive(apply, pins, settled, func(r remains) {
			for _, report := range done.FindAllStringSubmatch(printed, -1) {
				if !r.has(fmt.Sprintf("changes WHERE apply_id = (SELECT max(id) FROM applies) AND worker = '%s' AND to_limit_m = %d AND outcome = 'done'", report[1], pins[report[1]])) {
					t.Fatal("the journal lacks what vrb had reported:", report[0])
				}
			}
		})
	}
}

func TestKilledWatch(t *testing.T) {
	startWorkers(t)
	k := newKiller(newWorkspace(t))
	// unsettle changes the pins during a command, so that every pass has work.
	unsettle := func(command func()) (pins limits) {
		random := rand.New(rand.NewPCG(k.random.Uint64(), 0))
		ctx, cancel := context.WithCancel(t.Context())
		var editor sync.WaitGroup
		pins = randomPins(random)
		k.configure(pinned(pins))
		editor.Go(func() {
			for tick := time.Tick(500 * time.Millisecond); ; {
				select {
				case <-ctx.Done():
					return
				case <-tick:
					pins = randomPins(random)
					k.configure(pinned(pins))
				}
			}
		})
		command()
		cancel()
		editor.Wait()
		return pins
	}
	unsettle(func() {
		k.run("observe -for 1s")
		k.rehearse("watch -for 3s")
	})
	for settled := []string{}; k.goesOn(); {
		var printed string
		since := time.Now()
		pins := unsettle(func() { printed = k.kill("watch -json").stdout.String() })
		settled = k.survive("watch -for 100ms", pins, settled, func(r remains) { r.wantReported(printed, since) })
	}
}

// wantReported wants each interval and apply that watch -json has told of.
func (r remains) wantReported(printed string, since time.Time) {
	intervals := 0
	for line := range strings.Lines(printed[:strings.LastIndexByte(printed, '\n')+1]) {
		var event struct {
			Pass struct {
				Number   int
				Problems []json.RawMessage
			}
			Apply struct {
				ID      int
				Outcome string
			}
		}
		if must(r.T, json.Unmarshal([]byte(line), &event)); event.Pass.Number > 0 && len(event.Pass.Problems) == 0 {
			intervals++
		}
		if told := event.Apply; told.Outcome != "" && !r.has(fmt.Sprintf("applies WHERE id = %d AND outcome = '%s'", told.ID, told.Outcome)) {
			r.Fatal("the journal lacks what vrb had reported:", line)
		}
	}
	if kept := r.rows(fmt.Sprint("SELECT 1 FROM topology_samples WHERE end_ms > ", since.UnixMilli())); len(kept) < intervals {
		r.Fatalf("vrb had reported %d intervals, and the state has %d", intervals, len(kept))
	}
}

func TestKilledImport(t *testing.T) {
	const load = "observations import new.csv"
	// With so long a name, few rows outgrow SQLite's cache and reach the file before the commit.
	topology := strings.Repeat("etl", 100)
	k := newKiller(newWorkspace(t))
	k.write("main.vrb.hcl", fmt.Sprintf("node \"gw\" { cpu = 4 }\ntopology %q {\nslo { latency = \"200ms\" }\nworker \"a\" {}\nworker \"b\" {}\n}", topology))
	k.write("old.csv", observations(topology, 4000, 2000, 100, "a", "b"))
	k.write("new.csv", observations(topology, 3000, 0, 200, "a", "b"))
	contents := func(r remains) []string {
		return append(r.samples(), r.rows("SELECT topology, start_ms, hex(packed) FROM hours ORDER BY 1, 2")...)
	}
	var nothing, all []string
	k.run("observations import old.csv")
	k.examine(func(r remains) { nothing = contents(r) })
	before := k.read(k.state)
	k.rehearse(load)
	k.examine(func(r remains) { all = contents(r) })
	for k.goesOn() {
		must(t, os.WriteFile(k.state, before, 0o600))
		reported := says(k.kill(load).stdout.String(), "Imported")
		k.examine(func(r remains) {
			k.count(r)
			r.wantSound()
			if left := contents(r); !slices.Equal(left, all) && (reported || !slices.Equal(left, nothing)) {
				t.Fatalf("%d rows are neither the %d from before nor the %d from after", len(left), len(nothing), len(all))
			}
		})
		k.run(load)
		k.examine(func(r remains) {
			if r.journal || !slices.Equal(contents(r), all) {
				t.Fatal("the next import left a journal, or other rows")
			}
		})
	}
}

func TestKilledMove(t *testing.T) {
	first := limits{"enrich": 700}
	edge.start(t, "enrich", "idle", first["enrich"], "--volume=memory:/memory")
	k := newKiller(newWorkspace(t))
	from, to := edge, cloud
	k.configureMove(from, "pause-and-resume", 400)
	k.rehearse(apply)
	for settled := []string{}; k.goesOn(); {
		from, to = to, from
		migration, limit := []string{"pause-and-resume", "pause-and-resume", "parallel-track"}[k.random.IntN(3)], 100+10*k.random.IntN(50)
		memory := fmt.Sprint(k.random.Uint64())
		old := from.inspect(t, "enrich")
		must(t, os.WriteFile(filepath.Join(old.volume, "newest"), []byte(memory), 0o600))
		k.configureMove(from, migration, limit)

		began := time.Now()
		k.kill(apply)
		left, arrived := from.inspect(t, "enrich"), to.inspect(t, "enrich")
		k.examine(func(r remains) {
			recovery := k.start(apply)
			k.count(r)
			r.wantSound()
			r.wantKept(settled)
			r.wantRestorable(first, limits{"enrich": old.limit})
			for step, taken := range map[string]bool{"create": arrived.exists, "stop": !left.running, "start": arrived.running, "retire": !left.exists} {
				if taken && !r.has(fmt.Sprintf("steps WHERE kind = '%s' AND started_ms >= %d", step, began.UnixMilli())) {
					t.Fatalf("the journal has no %s, but the old copy is %+v and the new one %+v", step, left, arrived)
				}
			}
			if settled = r.settled(); recovery.exitCode() != 0 {
				t.Fatal("the next run failed:", recovery)
			}
			k.last += fmt.Sprint("and then came ", recovery)
		})

		left, arrived = from.inspect(t, "enrich"), to.inspect(t, "enrich")
		if left.exists || !arrived.running || arrived.limit != limit || arrived.policy != old.policy {
			t.Fatalf("after the next run, the old copy is %+v and the new one %+v, for %dm", left, arrived, limit)
		}
		if migration == "pause-and-resume" && string(k.read(filepath.Join(arrived.volume, "newest"))) != memory {
			t.Fatal("the worker has lost its newest data")
		}
		if migration == "parallel-track" {
			if string(k.read(filepath.Join(old.volume, "newest"))) != memory {
				t.Fatal("the data that was not copied is gone")
			}
			from.empty(t) // or no move could copy data there again
		}
		k.run("plan -detailed-exitcode")
		k.examine(func(r remains) {
			r.wantKept(settled)
			r.wantNothingOpen()
			r.wantRestorable(first, limits{"enrich": limit})
		})
	}
	if k.run(destroy); !maps.Equal(to.limitsOf(t, first), first) {
		t.Error("destroy restored", to.limitsOf(t, first))
	}
}

// configureMove drains the node that the worker is on.
func (w *workspace) configureMove(from *engine, migration string, limit int) {
	text := fmt.Sprintf("topology \"etl\" {\nslo { latency = \"200ms\" }\nworker \"enrich\" {\nnodes = [node.%s, node.%s]\nmigration = %q\ncpu = \"%dm\"\n}\n}\n",
		edge.node, cloud.node, migration, limit)
	for _, e := range []*engine{edge, cloud} {
		text += fmt.Sprintf("node %q {\ndrain = %t\nruntime \"docker\" { host = %q }\n}\n", e.node, e == from, e.host())
	}
	w.write("main.vrb.hcl", text)
}
