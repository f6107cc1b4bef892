// Package cgroup makes, sets and reads control groups of either version, for
// benchmarks on a real kernel. It needs root.
//
// It shares no code with vrb's providers, so that a mistake in them cannot
// flatter vrb's score.
package cgroup

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Group is one control group. It is safe for concurrent use.
type Group struct {
	hierarchy
	path  string
	files openFiles

	mu       sync.Mutex
	children []*Group
}

// New makes a group at the top of the hierarchy, with a name that no other run has.
func New() (*Group, error) {
	h, err := findHierarchy()
	if err != nil {
		return nil, err
	}
	top := &Group{hierarchy: h, path: "/"}
	return top.Child("vrb-bench-" + strings.ToLower(rand.Text()[:8]))
}

// Child makes a group inside one that holds no process.
func (g *Group) Child(name string) (*Group, error) {
	if g.unified {
		if err := g.write("cgroup.subtree_control", "+cpu"); err != nil {
			return nil, err
		}
	}
	child := &Group{hierarchy: g.hierarchy, path: path.Join(g.path, name)}
	for _, dir := range child.dirs() {
		if err := os.Mkdir(dir, 0o755); err != nil {
			return nil, errors.Join(fmt.Errorf("make a cgroup, which needs root: %w", err), child.Remove())
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.children = append(g.children, child)
	return child, nil
}

// Path is the group's place in the hierarchy, as /proc/PID/cgroup gives it.
func (g *Group) Path() string { return g.path }

// Add moves a process, with all its threads, into the group.
func (g *Group) Add(pid int) error {
	for _, dir := range g.dirs() {
		if err := join(dir, pid); err != nil {
			return err
		}
	}
	return nil
}

func join(dir string, pid int) error {
	return os.WriteFile(filepath.Join(dir, "cgroup.procs"), []byte(strconv.Itoa(pid)), 0)
}

// Remove deletes the group and those inside it, whose processes must have ended.
func (g *Group) Remove() (err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, child := range g.children {
		err = errors.Join(err, child.Remove())
	}
	g.children = nil
	g.files.close()
	for _, dir := range g.dirs() {
		if failed := os.Remove(dir); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	return err
}

func (g *Group) dirs() []string {
	return slices.Compact([]string{filepath.Join(g.cpu, g.path), filepath.Join(g.accounting, g.path)})
}

func (g *Group) write(file string, value any) error {
	return os.WriteFile(filepath.Join(g.cpu, g.path, file), fmt.Append(nil, value), 0)
}
