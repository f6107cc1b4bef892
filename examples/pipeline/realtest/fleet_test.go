//go:build real

package realtest

import (
	"archive/tar"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vrebalance/vrb/examples/pipeline/internal/rig"
)

const (
	movingRate = 1000 // records a second
	secret     = "correct-horse-battery"
	retired    = ".vrb-retired"
)

// fleet is the pipeline on node edge, with enrich as a container of its own
// that keeps its state in a volume, and an empty node cloud that can be killed.
type fleet struct {
	*testing.T
	pipeline rig.Pipeline
	cloud    rig.Throwaway
	engines  map[string]rig.Engine
	vrb      rig.Workspace
	name     string // of the container and its volume
	// fault is asked about each request of vrb's, as by [rig.StartProxy].
	fault atomic.Pointer[func(moment string) bool]
}

func newFleet(t *testing.T) *fleet {
	edge := rig.DefaultEngine(t)
	f := &fleet{T: t, pipeline: rig.Start(t, edge, 0), cloud: rig.StartEngine(t), name: fmt.Sprint("vrb-test-enrich-", os.Getpid())}
	f.engines = map[string]rig.Engine{"edge": edge, "cloud": f.cloud.Engine}
	f.vrb = rig.NewWorkspace(t, "testdata/moves", "container="+f.name)
	for node, engine := range f.engines {
		f.vrb = f.vrb.With(node + "=" + rig.StartProxy(t, engine, func(moment string) bool {
			fault := f.fault.Load()
			return fault == nil || (*fault)(node+" "+moment)
		}).Host())
	}
	f.pipeline.Remove("enrich")
	t.Cleanup(func() {
		for id := range strings.FieldsSeq(edge.Docker(t, "ps", "-aq", "--filter", "name="+f.name)) {
			edge.Docker(t, "rm", "-f", id)
		}
		edge.Docker(t, "volume", "rm", "-f", f.name)
	})
	edge.Docker(t, "run", "-d", "--name", f.name, "--network=host", "--restart=always", "--cpus=1", "-v", f.name+":/state",
		"-e", "TOKEN="+secret, "-e", "GOMAXPROCS=1", "vrb-pipeline", "enrich", "-state", "/state/enrich.json")
	f.pipeline.SetRate(movingRate)
	f.awaitWork("edge")
	return f
}

func other(node string) string { return map[string]string{"edge": "cloud", "cloud": "edge"}[node] }

// move drains the other node, and returns the downtime that vrb measured.
func (f *fleet) move(to, migration string) time.Duration {
	f.Helper()
	var applied struct {
		Changes []struct {
			Downtime float64 `json:"downtime_s"`
		}
	}
	vrb := f.vrb.With("drain="+other(to), "migration="+migration)
	if err := json.Unmarshal([]byte(vrb.Run("apply", "-auto-approve", "-json")), &applied); err != nil || len(applied.Changes) != 1 {
		f.Fatalf("apply made %+v: %v", applied, err)
	}
	if node := f.home(); node != to {
		f.Fatalf("it runs on %s, want %s", node, to)
	}
	vrb.ExpectNoChanges()
	return time.Duration(applied.Changes[0].Downtime * float64(time.Second))
}

// home is the one node on which the worker runs, with its own settings.
func (f *fleet) home() (home string) {
	f.Helper()
	var running []string
	for node := range f.engines {
		for name := range strings.FieldsSeq(f.engines[node].Docker(f, "ps", "--format={{.Names}}", "--filter", "name="+f.name)) {
			home, running = node, append(running, name+" on "+node)
		}
	}
	if len(running) != 1 {
		f.Fatalf("want one copy running, have %q", running)
	}
	if settings := f.inspect(home, "", "{{.HostConfig.RestartPolicy.Name}} {{.Config.Image}} {{.Config.Env}}"); !strings.HasPrefix(settings, "always vrb-pipeline") || !strings.Contains(settings, secret) {
		f.Fatalf("on %s it has lost settings: %s", home, settings)
	}
	return home
}

func (f *fleet) inspect(node, suffix, format string) string {
	f.Helper()
	return f.engines[node].Docker(f, "container", "inspect", "--format", format, f.name+suffix)
}

// memory is what a copy of the worker last saved.
type memory struct {
	Since             string
	Batches, Readings int
}

func (f *fleet) memory(node, suffix string) (m memory) {
	f.Helper()
	archive := tar.NewReader(strings.NewReader(f.engines[node].Docker(f, "cp", f.name+suffix+":/state/enrich.json", "-")))
	_, err := archive.Next()
	if err == nil {
		err = json.NewDecoder(archive).Decode(&m)
	}
	if err != nil {
		f.Fatal(err)
	}
	return m
}

func (f *fleet) await(what string, done func() bool) {
	f.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatal("waited in vain until", what)
		}
	}
}

// awaitWork returns once the worker has handled records and saved that it did.
func (f *fleet) awaitWork(node string) memory {
	f.Helper()
	published := f.pipeline.Latencies().Published()
	f.await("records come through", func() bool { return f.pipeline.Latencies().Published() > published })
	first := f.memory(node, "")
	f.await("it saves its state", func() bool { return f.memory(node, "").Batches > first.Batches })
	return f.memory(node, "")
}

// expectEveryRecord wants the worker's state, with that of an earlier copy, to
// have counted each record that was offered once, and the last worker to agree.
func (f *fleet) expectEveryRecord(earlier memory) {
	f.Helper()
	offered, node := f.pipeline.Drain(), f.home()
	f.engines[node].Docker(f, "restart", f.name) // it saves as it stops
	m := f.memory(node, "")
	handled, sent, published := 10*(earlier.Batches+m.Batches), earlier.Readings+m.Readings, f.pipeline.Latencies().Published()
	if handled != offered || sent != published || f.pipeline.Lost() > 0 {
		f.Fatalf("%d records were offered and %d handled; %d readings were sent and %d published", offered, handled, sent, published)
	}
	f.Logf("all %d records were handled once", offered)
	f.pipeline.SetRate(movingRate)
}

// kept gives the suffix of the newest copy that was kept for its data, or "".
func (f *fleet) kept(node string) string {
	f.Helper()
	name := f.engines[node].Docker(f, "ps", "--latest", "--filter", "name="+f.name+".vrb-kept-", "--format", "{{.Names}}")
	return strings.TrimPrefix(name, f.name)
}

// removeKept does what the owner of a kept copy must do before data can be copied to its node again.
func (f *fleet) removeKept(node string) {
	f.Helper()
	if f.kept(node) == "" {
		f.Fatalf("no copy was kept on %s", node)
	}
	f.engines[node].Docker(f, "rm", f.name+f.kept(node))
	f.engines[node].Docker(f, "volume", "rm", f.name)
}
