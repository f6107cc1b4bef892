//go:build real && linux

package faulttest

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const unconnected = `
node "gw" { cpu = 4 }
topology "etl" {
slo { latency = "200ms" }
worker "parse" { service = "etl/parse" }
}
`

// output is a file other than the state, and the command that writes it.
type output struct {
	line, file string
	old        string // what it replaces: nothing, this text, or its own earlier output
	check      string // a command that fails unless the file is whole; empty where its last line tells
}

const earlier = "its own"

var outputs = []output{
	{"plan -out out/next.plan", "next.plan", earlier, "show out/next.plan"},
	{"state backup out/copy.db", "copy.db", "", "-state out/copy.db state backup out/second.db"},
	{"export compose -out out", "gw.compose.yaml", "", ""},
	{"report -out out/report.html", "report.html", earlier, ""},
	{"-chdir out fmt", "main.vrb.hcl", unconnected, ""},
}

func (w *workspace) listing(dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	must(w.T, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestAnOutputIsWholeOrAsItWas(t *testing.T) {
	w, d, random := newWorkspace(t), newDisk(t), seeded(t)
	out := filepath.Join(d.dir, "out")
	must(t, os.Symlink(out, filepath.Join(w.dir, "out")))
	w.write("main.vrb.hcl", unconnected)
	w.write("seen.csv", observations("etl", 300, 0, 200, "parse"))
	w.run("observations import seen.csv")
	for _, o := range outputs {
		path := filepath.Join(out, o.file)
		reset := func() {
			must(t, errors.Join(os.RemoveAll(out), os.Mkdir(out, 0o700)))
			if o.old != "" {
				w.write(filepath.Join("out", o.file), o.old)
			}
		}
		if o.old == earlier {
			must(t, os.MkdirAll(out, 0o700))
			w.run(o.line)
			o.old = string(w.read(path))
		}
		asItWas := func() bool {
			text, err := os.ReadFile(path)
			return o.old == "" && errors.Is(err, fs.ErrNotExist) || o.old != "" && string(text) == o.old
		}

		reset()
		before := w.listing(out)
		d.fill()
		if p := w.start(o.line); p.exitCode() != 1 || !says(p.stderr.String(), "space") || !asItWas() || !slices.Equal(w.listing(out), before) {
			t.Errorf("on a full disk it left %q, after %s", w.listing(out), p)
		}
		d.free()

		w.run(o.line)
		whole := w.read(path)
		for range *kills {
			reset()
			p, events := w.follow(out, o.line)
			for range events {
				time.Sleep(time.Duration(random.Int64N(int64(time.Millisecond))))
				_ = p.Process.Kill() // it may have ended
				break
			}
			switch p.exitCode(); {
			case asItWas():
				w.run(o.line)
			case o.check != "":
				w.run(o.check)
			case lastLine(w.read(path)) != lastLine(whole):
				t.Fatal("a kill left a part of the file:", p)
			}
		}
	}
}

func lastLine(text []byte) string {
	text = bytes.TrimSpace(text)
	return string(text[bytes.LastIndexByte(text, '\n')+1:])
}

func TestAFullDiskSparesANewDirectoryAndTheSimulatedWorld(t *testing.T) {
	w, d := newWorkspace(t), newDisk(t)
	w.dir, w.state = d.dir, filepath.Join(d.dir, "vrb.db")
	wantSpared := func(line string) {
		t.Helper()
		d.fill()
		before := w.listing(d.dir)
		w.refuses(line, "space")
		if after := slices.DeleteFunc(w.listing(d.dir), func(name string) bool {
			return strings.HasSuffix(name, ".lock") && !slices.Contains(before, name)
		}); !slices.Equal(after, before) {
			t.Errorf("vrb %s turned %q into %q", line, before, after)
		}
		d.free()
		w.run(line)
	}
	wantSpared("init -example")
	wantSpared("observe -for 1m")
	wantSpared("observe -for 1m")
}
