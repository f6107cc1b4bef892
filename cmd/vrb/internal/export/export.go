// Package export turns a plan into files for a Git repository: Compose
// overrides and Kustomize patches.
//
// The files hold every worker's planned values, changed or not, and no time,
// reason or observation, so they change only when a limit or a node does.
// Nothing here reads a file or a runtime.
package export

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// Format is a kind of file.
type Format struct {
	Name string
	// takes reports whether a worker is of the kind that the format deploys.
	takes func(lang.Worker) bool
	// needs says what a worker must have to be taken.
	needs string
	// part names the part of its node's workers that a worker shares a file with.
	part func(lang.Worker) string
	// dropsData is set where a move leaves a worker's volumes behind.
	dropsData bool
	// caveats say where a file cannot do what the plan does.
	caveats func(worker) []string
	// write gives a file, which may carry on from the one that it replaces.
	write func(entries []entry, previous []byte) ([]byte, error)
}

// Formats are all that there are.
var Formats = []Format{compose, kustomize}

// Export is a plan's workers, ready to be written in one format.
type Export struct {
	Warnings []string

	format  Format
	workers []worker
}

// worker is one of the configuration, and what the plan does with it.
type worker struct {
	lang.Worker
	change plan.ResourceChange
	nodes  []lang.Node // its candidates
	// unknown is set where writing the plan's limit could undo the deployed one.
	unknown error
}

func (w worker) after() plan.Values { return w.change.Change.After }

// relocates reports whether the plan chooses the worker's node.
func (w worker) relocates() bool { return w.change.Move != nil || w.change.Reason.Code == plan.Placed }

// entry is a worker in the file of one of the nodes that it may run on.
type entry struct {
	worker
	node lang.Node
}

// here reports whether the plan has the worker on the entry's node.
func (e entry) here() bool { return e.after().Node.Value == e.node.Name }

// New takes the workers of a plan that was made from the configuration. It
// leaves out those that are released, so that they get their own limits back.
// A worker whose move might lose data stays where it is, unless allowLoss is set.
func New(format Format, config *lang.Config, p plan.Plan, allowLoss bool) (Export, error) {
	e := Export{format: format}
	var leftOut []string
	for _, change := range p.Changes {
		configured, exists := config.Worker(change.ID())
		if !exists || change.Action() == plan.Delete {
			continue
		}
		if !format.takes(configured) {
			leftOut = append(leftOut, fmt.Sprintf("%s is left out: %s.", configured.ID, otherWay(configured)))
			continue
		}
		if change.Move != nil && !change.Move.Stateless && format.dropsData && !allowLoss {
			e.Warnings = append(e.Warnings, fmt.Sprintf("%s stays on node %q: it may keep data there, which %s would not carry to %q. To move it even so, give -allow-data-loss.",
				configured.ID, change.Change.Before.Node.Value, format.Name, change.Change.After.Node.Value))
			change.Move, change.Change.After = nil, change.Change.Before
		}
		w := worker{Worker: configured, change: change}
		for _, name := range w.Candidates {
			node, _ := config.Node(name)
			w.nodes = append(w.nodes, node)
		}
		w.unknown = w.doubt()
		e.workers = append(e.workers, w)
		for _, caveat := range format.caveats(w) {
			e.Warnings = append(e.Warnings, fmt.Sprintf("%s %s.", w.ID, caveat))
		}
	}
	if len(e.workers) == 0 {
		refusal := fmt.Sprintf("no worker can be exported as %s, which takes %s", format.Name, format.needs)
		return e, errors.New(strings.Join(append([]string{refusal}, leftOut[:min(len(leftOut), 1)]...), "\n"))
	}
	e.Warnings = append(e.Warnings, leftOut...)
	return e, nil
}

// otherWay says how a worker that one format does not take gets its limit.
func otherWay(w lang.Worker) string {
	if i := slices.IndexFunc(Formats, func(f Format) bool { return f.takes(w) }); i >= 0 {
		return fmt.Sprintf(`"vrb export %s" writes its limit`, Formats[i].Name)
	}
	return fmt.Sprintf(`no export can hold the limit of a %s, which "vrb apply" sets on a node with runtime "cgroup"`, w.Target.Kind)
}

// doubt tells a worker that has no limit from one whose limit was not seen, as
// when its engine is down or the state was lost.
func (w worker) doubt() error {
	on := slices.IndexFunc(w.nodes, func(n lang.Node) bool { return n.Name == w.after().Node.Value })
	switch code := w.change.Reason.Code; {
	case on < 0:
		return fmt.Errorf("%s has no node yet: set its node or start_on", w.ID)
	case code == plan.Unreachable,
		w.nodes[on].Runtime == nil && w.after().CPU == record.NoLimit && (w.change.Action() == plan.Create || code == plan.Excluded):
		return fmt.Errorf("the limit of %s is not known (%s)", w.ID, w.change.Reason.Message)
	default:
		return nil
	}
}

// Whole gives the workers of all nodes as one file.
func (e Export) Whole() ([]byte, error) {
	var entries []entry
	for _, w := range e.workers {
		if w.unknown != nil {
			return nil, w.unknown
		}
		entries = append(entries, slices.DeleteFunc(w.entries(), func(e entry) bool { return !e.here() })...)
	}
	content, err := e.format.write(entries, nil)
	if errors.Is(err, errSeveral) {
		err = fmt.Errorf("%w; -out DIR writes a file for each", err)
	}
	return content, err
}

// errSeveral is wrapped where workers that have files of their own cannot share one.
var errSeveral = errors.New("one file cannot hold both")

func (w worker) entries() []entry {
	entries := make([]entry, len(w.nodes))
	for i, node := range w.nodes {
		entries[i] = entry{w, node}
	}
	return entries
}
