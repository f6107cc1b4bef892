//go:build real

package realtest

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	pauseAndResume = "pause-and-resume"
	parallelTrack  = "parallel-track"
)

// The stories share one fleet, which takes longer to start than any of them to run.
func TestAStatefulWorkerMovesBetweenTwoEngines(t *testing.T) {
	f := newFleet(t)
	for _, story := range []struct {
		name string
		tell func(*fleet)
	}{
		{"by pause and resume, and back", movesAndRollsBack},
		{"with vrb killed at each step", survivesKilledVrb},
		{"by parallel track", movesInParallel},
		{"with the target killed at each step", survivesKilledTarget},
		{"by failover", failsOver},
	} {
		if !t.Run(story.name, func(t *testing.T) { f.T = t; story.tell(f) }) {
			return
		}
	}
}

func movesAndRollsBack(f *fleet) {
	downtime := f.move("cloud", pauseAndResume)
	stopped, _ := time.Parse(time.RFC3339Nano, f.inspect("edge", retired, "{{.State.FinishedAt}}"))
	started, _ := time.Parse(time.RFC3339Nano, f.inspect("cloud", "", "{{.State.StartedAt}}"))
	f.Logf("no copy ran for %v; vrb counts %v, from its stop until it trusted the new copy", started.Sub(stopped).Round(time.Millisecond), downtime)
	if old, limit := f.inspect("edge", retired, "{{.State.Status}} {{.HostConfig.RestartPolicy.Name}}"), f.inspect("cloud", "", "{{.HostConfig.NanoCpus}}"); old != "exited no" || limit != "500000000" {
		f.Fatalf("the old copy is %q, and the new one has %s nanocores", old, limit)
	}
	f.awaitWork("cloud")
	f.expectEveryRecord(memory{})

	f.vrb.Run("rollback", "-auto-approve")
	f.vrb.Run("resume")
	if node := f.home(); node != "edge" || f.inspect(node, "", "{{.HostConfig.NanoCpus}}") != "1000000000" {
		f.Fatalf("after the rollback it runs on %s, or with another limit", node)
	}
	f.expectEveryRecord(memory{})
}

// interrupt starts a move, and calls strike at the first request that matches.
func (f *fleet) interrupt(from, moment string, strike func(killVrb func()) (proceed bool)) string {
	f.Helper()
	doomed, kill := context.WithCancel(f.Context())
	defer kill()
	exited, struck := make(chan struct{}), make(chan struct{})
	var once sync.Once
	pattern := regexp.MustCompile(strings.NewReplacer("old", from, "new", other(from)).Replace(moment))
	f.fault.Store(new(func(now string) (proceed bool) {
		if proceed = true; pattern.MatchString(now) {
			once.Do(func() {
				close(struck)
				proceed = strike(func() { kill(); <-exited })
			})
		}
		return proceed
	}))
	defer f.fault.Store(nil)
	printed, err := f.vrb.With("drain="+from).Command(doomed, "apply", "-auto-approve").CombinedOutput()
	close(exited)
	select {
	case <-struck:
	default:
		f.Fatalf("the move never came to %q: %v\n%s", moment, err, printed)
	}
	return string(printed)
}

func survivesKilledVrb(f *fleet) {
	for _, kill := range []struct {
		moment string
		goesOn bool
	}{
		{"new after POST .*/volumes/create", false},
		{"new after POST .*/containers/create", false},
		{"old after POST .*/update", false},
		{"old after POST .*/stop", false},
		{"new before PUT .*/archive", false},
		{"new before POST .*/start", true},
		{"new after POST .*/start", true},
		{"new after POST .*/update", true},
		{"old before POST .*/rename", true},
		{"old after POST .*/rename", true},
	} {
		from := f.home()
		f.interrupt(from, kill.moment, func(killVrb func()) bool { killVrb(); return false })
		f.vrb.Run("apply", "-auto-approve", "-lock-timeout=0s")
		if node := f.home(); (node != from) != kill.goesOn {
			f.Fatalf("killed at %q on the way from %s, it ends on %s", kill.moment, from, node)
		}
	}
	f.expectEveryRecord(memory{})
}

func movesInParallel(f *fleet) {
	from := f.home()
	f.move(other(from), parallelTrack)
	stopped, _ := time.Parse(time.RFC3339Nano, f.inspect(from, f.kept(from), "{{.State.FinishedAt}}"))
	started, _ := time.Parse(time.RFC3339Nano, f.inspect(other(from), "", "{{.State.StartedAt}}"))
	if !started.Before(stopped) {
		f.Fatalf("the old copy stopped at %v, before the new one started at %v", stopped, started)
	}
	f.expectEveryRecord(f.memory(from, f.kept(from)))
	f.removeKept(from)
}

func survivesKilledTarget(f *fleet) {
	if f.home() != "edge" {
		f.move("edge", pauseAndResume)
	}
	before := f.awaitWork("edge")
	for _, moment := range []string{
		"new before POST .*/containers/create",
		"new before POST .*/images/load",
		"old before POST .*/stop",
		"new before PUT .*/archive",
		"new before POST .*/start",
		"new after POST .*/start",
		"new after POST .*/update",
	} {
		if strings.HasSuffix(moment, "load") {
			f.cloud.Docker(f, "rmi", "vrb-pipeline")
		}
		printed := f.interrupt("edge", moment, func(func()) bool { f.cloud.Crash(); return true })
		if !strings.Contains(printed, `runs on node "edge" as before`) || f.inspect("edge", "", "{{.State.Status}}") != "running" {
			f.Fatalf("with the target killed at %q, the worker is not back:\n%s", moment, printed)
		}
		f.cloud.Boot()
		f.vrb.Run("apply", "-auto-approve")
		if hasRun := strings.HasPrefix(moment, "new after"); hasRun {
			f.removeKept("cloud")
		}
		now := f.memory(f.home(), "")
		left := f.cloud.Docker(f, "ps", "-aq") + f.cloud.Docker(f, "volume", "ls", "-q")
		if f.home() != "edge" || now.Since != before.Since || now.Batches < before.Batches || left != "" {
			f.Fatalf("after a kill at %q its state went from %v to %v, and the target has %q", moment, before, now, left)
		}
		before = now
	}
}

func failsOver(f *fleet) {
	f.move("cloud", pauseAndResume)
	before := f.awaitWork("cloud")
	has := func(name string, flags ...string) func() bool {
		return func() bool {
			return f.engines["edge"].Docker(f, append([]string{"ps", "-q", "--filter", "name=^" + name + "$"}, flags...)...) != ""
		}
	}
	stop := f.vrb.Watch()
	f.await("there is a standby", has(f.name+".vrb-standby", "-a"))
	stop()

	f.cloud.Crash()
	stop = f.vrb.Watch() // this one has never seen the worker
	f.await("it runs on the edge", has(f.name))
	if f.awaitWork("edge").Since == before.Since {
		f.Fatal("it has the state of a node that is dead")
	}
	f.cloud.Boot() // which restarts the old copy
	f.await("the old copy is stopped and kept", func() bool { return f.kept("cloud") != "" })
	stop()
	if node := f.home(); node != "edge" || f.memory("cloud", f.kept("cloud")).Since != before.Since {
		f.Fatalf("it runs on %s, or the old copy's state is gone", node)
	}

	dir := f.vrb.Command(f.Context()).Dir
	if _, err := os.Stat(filepath.Join(dir, "fenced")); err != nil {
		f.Error("fence was not run:", err)
	}
	state, err := os.ReadFile(filepath.Join(dir, "vrb.db"))
	if err != nil || strings.Contains(string(state), secret) {
		f.Error("the state cannot be read, or holds the container's environment:", err)
	}
}
