//go:build real && linux

package faulttest

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// disk is a small ext4 file system in a file.
type disk struct {
	t          *testing.T
	image, dir string
}

func newDisk(t *testing.T) disk {
	image := filepath.Join(t.TempDir(), "disk")
	must(t, succeed(exec.Command("mkfs.ext4", "-q", "-m0", image, "8M")))
	return mount(t, image)
}

func mount(t *testing.T, image string) disk {
	d := disk{t, image, t.TempDir()}
	must(t, succeed(exec.Command("mount", "-o", "loop", d.image, d.dir)))
	t.Cleanup(func() { must(t, syscall.Unmount(d.dir, syscall.MNT_DETACH)) })
	return d
}

func (d disk) fill() {
	file, err := os.OpenFile(filepath.Join(d.dir, "ballast"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(d.t, err)
	defer file.Close()
	for range 2 { // a sync gives back what the file system had only reserved
		for _, size := range []int{1 << 20, 1 << 10} {
			for err = nil; err == nil; {
				_, err = file.Write(make([]byte, size))
			}
		}
		if !errors.Is(err, syscall.ENOSPC) {
			d.t.Fatal(err)
		}
		must(d.t, file.Sync())
	}
}

func (d disk) free() { must(d.t, os.Remove(filepath.Join(d.dir, "ballast"))) }

func (d disk) remount(mode string) {
	must(d.t, succeed(exec.Command("mount", "-o", "remount,"+mode, d.dir)))
}

// afterPowerCut is the disk as its device has it now, without what only the kernel holds.
func (d disk) afterPowerCut() disk {
	image := filepath.Join(d.t.TempDir(), "disk")
	must(d.t, succeed(exec.Command("cp", d.image, image)))
	return mount(d.t, image)
}

// writers are the commands that write the state. Each has work to do after [workspace.settle].
var writers = []string{
	"observations import new.csv", apply, "apply next.plan", destroy, "rollback -auto-approve", "pause", "pause -raise", "resume",
	"state rm topology.etl", "observe -for 100ms",
}

var (
	settledPins = limits{"parse": 200, "enrich": 200, "publish": 200}
	nextPins    = limits{"parse": 100, "enrich": 300, "publish": 200}
)

// settle makes a state with some minutes of history, adopted workers and a pause.
func (w *workspace) settle(minutes int) {
	w.configure(pinned(settledPins))
	w.write("old.csv", observations("etl", minutes+10, 10, 50, "parse", "enrich", "publish"))
	w.write("new.csv", observations("etl", 10, 0, 50, "parse", "enrich", "publish"))
	w.run("observe -for 100ms")
	w.run("observations import old.csv")
	w.run(apply)
	w.run("pause")
	w.configure(pinned(nextPins))
	w.run("plan -out next.plan")
}

// wantRefusals wants commands to fail with the cause, and to change neither the state nor a limit.
func (w *workspace) wantRefusals(cause string, lines ...string) {
	w.Helper()
	before := w.read(w.state)
	for _, line := range lines {
		if w.refuses(line, cause); !bytes.Equal(w.read(w.state), before) {
			w.Fatalf("vrb %s changed the state", line)
		}
		w.wantLimits("after vrb "+line, settledPins)
	}
}

func TestAStateThatCannotBeWritten(t *testing.T) {
	startWorkers(t)
	w, d := newWorkspace(t), newDisk(t)
	w.state = filepath.Join(d.dir, "vrb.db")
	w.settle(60)
	wantOnlyReading := func(cause string) {
		t.Helper()
		w.wantRefusals(cause, writers...)
		for _, line := range []string{"plan", "status", "history", "state show", "observations export"} {
			w.run(line)
		}
	}

	d.fill()
	wantOnlyReading("the disk is full")
	d.free()

	d.remount("ro")
	wantOnlyReading("writable")
	d.remount("rw")

	const nobody = 65534 // root would ignore the mode
	w.user = &syscall.Credential{Uid: nobody, Gid: nobody}
	must(t, succeed(exec.Command("chown", "-R", fmt.Sprint(nobody), d.dir, w.dir, edge.socket(), filepath.Dir(d.dir))))
	must(t, os.Chmod(w.state, 0o400))
	wantOnlyReading("writable")
	must(t, os.Chmod(w.state, 0o600))

	w.run("resume")
	w.run(apply)
	w.wantLimits("once it can be written", nextPins)
}

func TestADiskThatFillsDuringAnApply(t *testing.T) {
	startWorkers(t)
	w, d, random := newWorkspace(t), newDisk(t), seeded(t)
	w.state = filepath.Join(d.dir, "vrb.db")
	w.configure(pinned(randomPins(random)))
	w.run("observe -for 100ms")
	stopped := 0
	for range *kills {
		pins, aim := randomPins(random), random.IntN(30)
		w.configure(pinned(pins))
		p, beats := w.beats(apply)
		for beat := range beats {
			if beat == aim {
				break
			}
		}
		for !p.hasEnded() { // it frees some space at each commit
			_ = p.Process.Signal(syscall.SIGSTOP) // it may have ended
			d.fill()
			_ = p.Process.Signal(syscall.SIGCONT)
			time.Sleep(2 * time.Millisecond)
		}
		if p.exitCode() != 0 {
			if stopped++; !says(p.stderr.String(), "the disk is full") {
				t.Fatal("the cause is not named:", p)
			}
		}
		live := edge.limitsOf(t, first)
		w.examine(func(r remains) {
			r.wantSound()
			r.wantRestorable(first, live)
			r.wantExplained(first, live)
		})
		d.free()
		w.run(apply)
		w.wantLimits("with space again", pins)
		w.run(destroy)
		w.wantLimits("after destroy", first)
		w.examine(remains.wantNothingOpen)
	}
	t.Logf("the full disk stopped %d of %d applies", stopped, *kills)
}

func TestWatchOnAFullDisk(t *testing.T) {
	edge.start(t, "pinned", "idle", 400)
	edge.start(t, "starved", "spin", 50)
	w, d := newWorkspace(t), newDisk(t)
	w.state = filepath.Join(d.dir, "vrb.db")
	configure := func(pin, most int) {
		w.configure(pinned(limits{"pinned": pin}) + fmt.Sprintf("worker \"starved\" {\nmax_cpu = \"%dm\"\nwarm_up = \"0s\"\n}", most))
	}
	limit := func(name string) int { return edge.inspect(t, name).limit }
	configure(400, 50)
	w.run(apply)
	watch := w.watch()
	watch.awaitPasses(2)
	watch.awaitHealth(http.StatusOK, "ok")

	await(t, "/healthz tells of the full disk", func() bool {
		d.fill() // again, if a journal was removed meanwhile
		status, reason := watch.health()
		return status == http.StatusServiceUnavailable && strings.Contains(reason, "journal")
	})
	d.fill()
	configure(200, 80)
	await(t, "the starved worker is lent more", func() bool { return edge.enforced(t, "starved") > 50 })
	for range 3 {
		watch.awaitPasses(1)
		watch.awaitHealth(http.StatusServiceUnavailable, "nothing is cut")
		w.wantLimits("on the full disk", limits{"pinned": 400})
	}

	d.free()
	watch.awaitHealth(http.StatusOK, "ok")
	await(t, "the cut is made", func() bool { return limit("pinned") == 200 })
	watch.stop()
	w.examine(func(r remains) {
		r.wantSound()
		r.wantNothingOpen()
	})
	w.run(destroy)
	w.wantLimits("after destroy", limits{"pinned": 400, "starved": 50})
}

func TestAPowerCutLosesNothingThatWasReported(t *testing.T) {
	w, d := newWorkspace(t), newDisk(t)
	w.state = filepath.Join(d.dir, "vrb.db")
	w.configure(pinned(settledPins))
	w.write("new.csv", observations("etl", 10, 0, 50, "parse"))
	w.run("observations import new.csv")
	imported := w.run("observations export").stdout.String()
	wantImported := func(name string) {
		t.Helper()
		if p := w.run("observations export -state " + filepath.Join(d.afterPowerCut().dir, name)); p.stdout.String() != imported {
			t.Errorf("after the power cut, %s has %s", name, p)
		}
	}
	wantImported("vrb.db")
	w.run("state backup " + filepath.Join(d.dir, "backup.db"))
	wantImported("backup.db")
}
