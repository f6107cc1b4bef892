package sizetest

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const slo = "slo { latency = \"200ms\" }\n"

// file makes one in a directory, given the URL of the server.
type file func(dir, url string) error

// setUp makes a directory with the files, and starts the server if there is one.
func setUp(t testing.TB, files []file, handler http.HandlerFunc) (dir, url string) {
	dir = t.TempDir()
	if handler != nil {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		url = server.URL
	}
	for _, write := range files {
		if err := write(dir, url); err != nil {
			t.Fatal(err)
		}
	}
	return dir, url
}

// part is a stretch of a file or an answer, made only when it is needed.
type part struct {
	text  string // in which § is a count from 0, and ¶ the next
	times int
}

func once(text string) part { return part{text, 1} }

func writeParts(w io.Writer, parts []part) error {
	for _, p := range parts {
		var text bytes.Buffer
		counts := strings.Contains(p.text, "§")
		for i := range p.times {
			if counts {
				text.WriteString(strings.ReplaceAll(strings.ReplaceAll(p.text, "§", strconv.Itoa(i)), "¶", strconv.Itoa(i+1)))
			} else {
				text.WriteString(p.text)
			}
			if text.Len() > 1<<16 || i == p.times-1 {
				if _, err := text.WriteTo(w); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func holding(name string, parts ...part) file {
	return func(dir, url string) error {
		var content bytes.Buffer
		_ = writeParts(&content, parts) // a buffer takes it all
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), bytes.ReplaceAll(content.Bytes(), []byte("$URL"), []byte(url)), 0o600)
	}
}

func config(parts ...part) []file { return []file{holding("main.vrb.hcl", parts...)} }

func pipe(name string) file {
	return func(dir, _ string) error { return syscall.Mkfifo(filepath.Join(dir, name), 0o600) }
}

// links gives a file more names, in which § is a count.
func links(to, name string, count int) file {
	return func(dir, _ string) (err error) {
		for i := 0; i < count && err == nil; i++ {
			err = os.Link(filepath.Join(dir, to), filepath.Join(dir, strings.ReplaceAll(name, "§", strconv.Itoa(i))))
		}
		return err
	}
}

func answering(parts ...part) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _ = writeParts(w, parts) } // vrb hangs up
}

func zipping(parts ...part) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zipper, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		defer zipper.Close()
		_ = writeParts(zipper, parts) // vrb hangs up
	}
}

// measured is a configuration with the attributes of a metrics block. Its
// cgroups are plain files.
func measured(metrics string) []file {
	return []file{holding("cgroups/cgroup.controllers", once("cpu")), holding("cgroups/parse/cpu.max", once("max 100000")), holding("main.vrb.hcl", once(fmt.Sprintf(`
variable "dir" {}
node "gw" {
  runtime "cgroup" { root = "${var.dir}/cgroups" }
}
quotas { interval = "1s" }
topology "etl" {
  slo { latency = "200ms" }
  metrics {
    %s
  }
  worker "parse" { cgroup = "parse" }
}`, metrics)))}
}
