//go:build real && linux

package faulttest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc64"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A kill is timed from what vrb does to its files, and not from its start, so
// that it lands inside the work however busy the machine is.

// fileEvent is a file made, written or removed.
type fileEvent struct {
	name string
	mask uint32
}

// follow starts a command, and gives what happens in a directory until it ends.
func (w *workspace) follow(dir, line string) (*process, iter.Seq[fileEvent]) {
	fd, err := syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC)
	must(w.T, err)
	_, err = syscall.InotifyAddWatch(fd, dir, syscall.IN_CREATE|syscall.IN_MODIFY|syscall.IN_DELETE)
	must(w.T, err)
	queue, p := os.NewFile(uintptr(fd), "inotify"), w.start(line)
	go func() {
		<-p.ended
		queue.Close()
	}()
	return p, func(yield func(fileEvent) bool) {
		buffer := make([]byte, 64<<10)
		for {
			n, err := queue.Read(buffer)
			if err != nil {
				return
			}
			for rest := bytes.NewBuffer(buffer[:n]); rest.Len() > 0; {
				var header struct{ Watch, Mask, Cookie, Length uint32 }
				must(w.T, binary.Read(rest, binary.NativeEndian, &header))
				if !yield(fileEvent{strings.TrimRight(string(rest.Next(int(header.Length))), "\x00"), header.Mask}) {
					return
				}
			}
		}
	}
}

// beats starts a command, and counts three for each of its transactions: as it
// begins its journal, first writes to the state itself, and commits.
func (w *workspace) beats(line string) (*process, iter.Seq[int]) {
	p, events := w.follow(filepath.Dir(w.state), line)
	return p, func(yield func(int) bool) {
		state, count, last := filepath.Base(w.state), 0, fileEvent{}
		for event := range events {
			if event == last || event.name != state && (event.name != state+"-journal" || event.mask == syscall.IN_MODIFY) {
				continue
			}
			if !yield(count) {
				return
			}
			count, last = count+1, event
		}
	}
}

// killer lands kills, and counts what they hit.
type killer struct {
	*workspace
	random *rand.Rand
	gaps   []time.Duration // from each beat of the rehearsal to the next, or to its end
	last   string

	landed, late, inWrite, hot, inApply, inStep int
}

func seeded(t *testing.T) *rand.Rand {
	return rand.New(rand.NewPCG(*seed, crc64.Checksum([]byte(t.Name()), crc64.MakeTable(crc64.ISO))))
}

func newKiller(w *workspace) *killer {
	k := &killer{workspace: w, random: seeded(w.T)}
	w.Cleanup(func() {
		w.Logf("%d kills hit a live process (%d more came too late): %d inside a write, %d of those with a hot journal; %d left an apply open, %d of those a step",
			k.landed, k.late, k.inWrite, k.hot, k.inApply, k.inStep)
		if k.landed >= 20 && (k.hot == 0 || k.inApply > 0 && k.inStep == 0) {
			w.Error("the kills missed the work")
		}
		if w.Failed() {
			w.Log(k.last)
		}
	})
	return k
}

// rehearse times a command that is left alone.
func (k *killer) rehearse(line string) {
	k.Helper()
	var times []time.Time
	p, beats := k.beats(line)
	for range beats {
		times = append(times, time.Now())
	}
	if p.exitCode() != 0 || len(times) == 0 {
		k.Fatal("the rehearsal failed or wrote nothing:", p)
	}
	for i, next := range append(times[1:], time.Now()) {
		k.gaps = append(k.gaps, next.Sub(times[i]))
	}
}

func (k *killer) goesOn() bool {
	if k.late > 10+3**kills {
		k.Fatal("too many kills came too late")
	}
	return k.landed < *kills
}

// kill sends SIGKILL at a random moment between a random beat and the next.
func (k *killer) kill(line string) *process {
	k.Helper()
	aim, share := k.random.IntN(len(k.gaps)), k.random.Float64()
	delay := time.Duration(share * float64(k.gaps[aim]))
	p, beats := k.beats(line)
	for beat := range beats {
		if beat == aim {
			time.Sleep(delay)
			_ = p.Process.Kill() // it may have ended
			break
		}
	}
	switch p.exitCode() {
	case -1:
		k.landed++
	case 0:
		k.late++
	default:
		k.Fatal("it failed by itself:", p)
	}
	k.last = fmt.Sprintf("the last kill came %v after beat %d of %s", delay, aim, p)
	return p
}

// count notes what a kill has left.
func (k *killer) count(r remains) {
	for counter, hit := range map[*int]bool{
		&k.inWrite: r.journal, &k.hot: r.hot,
		&k.inApply: r.has("applies WHERE ended_ms IS NULL"), &k.inStep: r.has("steps WHERE ended_ms IS NULL"),
	} {
		if hit {
			*counter++
		}
	}
}
