// Package lender makes CPU limits follow use within a tick: it lends above an
// instance's base before its quota runs out, and takes the loan back as use falls.
//
// It lends only within the terms and the room that it is given. It needs no
// metrics, no planner and no state, and nothing in it blocks.
package lender

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// Tick is the time from one call of [Lender.Lend] to the next: half a CFS period.
const Tick = 50 * time.Millisecond

// Instance names one copy of one replica of a worker.
type Instance struct {
	Worker lang.WorkerID
	Node   string
	ID     string
}

// Lender is safe for concurrent use. The zero value has no loans.
type Lender struct {
	mu    sync.Mutex
	nodes []*node
	of    map[lang.WorkerID][]*borrower
}

type node struct {
	name      string
	cpu       lang.Millicores // for its borrowers' bases and loans
	borrowers []*borrower
}

// Add takes a loan over. It lends nothing until the next call of [Lender.Instruct].
func (l *Lender) Add(instance Instance, loan providers.Loan) error {
	account, err := loan.Poll()
	if err != nil {
		return errors.Join(err, loan.Close(record.NoLimit))
	}
	b := &borrower{Instance: instance, loan: loan, account: account}
	b.terms.Ceiling, b.terms.Headroom = lang.Millicores(account.Limit), 1
	if account.Limit != account.Base { // as a crash has left it
		b.demand.use, b.demand.want = record.Usage(account.Limit), record.Usage(account.Limit)
	}
	b.demand.refill(account, 1)

	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.nodes, func(n *node) bool { return n.name == instance.Node })
	if i < 0 {
		i, l.nodes = len(l.nodes), append(l.nodes, &node{name: instance.Node})
	}
	if l.of == nil {
		l.of = map[lang.WorkerID][]*borrower{}
	}
	n := l.nodes[i]
	n.borrowers, n.cpu = append(n.borrowers, b), n.cpu+lang.Millicores(account.Limit)
	l.of[instance.Worker] = append(l.of[instance.Worker], b)
	return nil
}

// Instruct gives the terms, and what each node has free while instances have the
// bases given. It ends the loans of workers that have no terms.
func (l *Lender) Instruct(terms map[lang.WorkerID]plan.Terms, free map[string]lang.Millicores, bases map[Instance]record.Limit) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, n := range l.nodes {
		n.cpu = free[n.name]
		for _, b := range slices.Clone(n.borrowers) {
			var lent bool
			if b.terms, lent = terms[b.Worker]; !lent {
				_ = l.end(n, b) // what is left is above its base
				continue
			}
			base, counted := bases[b.Instance]
			if !counted { // its runtime does not answer
				base = b.account.Base
			}
			n.cpu += lang.Millicores(base)
		}
	}
}

func (l *Lender) end(n *node, b *borrower) error {
	isIt := func(other *borrower) bool { return other == b }
	n.borrowers, n.cpu = slices.DeleteFunc(n.borrowers, isIt), n.cpu-lang.Millicores(b.account.Base)
	if l.of[b.Worker] = slices.DeleteFunc(l.of[b.Worker], isIt); len(l.of[b.Worker]) == 0 {
		delete(l.of, b.Worker)
	}
	return b.close()
}

// Lend is one tick. It drops the instances that have ended.
func (l *Lender) Lend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, n := range l.nodes {
		for _, b := range slices.Backward(n.borrowers) { // so that one which is dropped moves none that is to come
			if b.poll() != nil {
				_ = l.end(n, b) // nothing is left to restore
			}
		}
	}
	for _, n := range l.nodes {
		for _, b := range n.borrowers {
			l.readyDownstream(b)
		}
	}
	for _, n := range l.nodes {
		divide(n.cpu, n.borrowers)
		for _, cuts := range []bool{true, false} { // which make the room for the raises
			for _, b := range n.borrowers {
				if (b.grant < lang.Millicores(b.account.Limit)) == cuts {
					b.settle()
				}
			}
		}
	}
}

// readyDownstream lends to the workers behind a starved one, or each would stall in turn.
func (l *Lender) readyDownstream(upstream *borrower) {
	if !upstream.holdsBack() {
		return
	}
	for _, id := range upstream.terms.Downstream {
		for _, b := range l.of[id] {
			b.demand.anticipate(upstream.demand, b.account.At)
		}
	}
}

// Has reports whether it lends to an instance.
func (l *Lender) Has(instance Instance) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.of[instance.Worker], func(b *borrower) bool { return b.Instance == instance })
}

// IDs are those of a worker's instances that it lends to, on any node.
func (l *Lender) IDs(worker lang.WorkerID) (ids []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, b := range l.of[worker] {
		ids = append(ids, b.ID)
	}
	return ids
}

// Any reports whether it lends to anything.
func (l *Lender) Any() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.of) > 0
}

// EndInterval tells what was lent to each instance since it was last called.
func (l *Lender) EndInterval() map[Instance]record.Maybe[record.Lending] {
	l.mu.Lock()
	defer l.mu.Unlock()
	lendings := map[Instance]record.Maybe[record.Lending]{}
	for _, borrowers := range l.of {
		for _, b := range borrowers {
			lendings[b.Instance], b.tally.interval = b.tally.lending(b.terms.Headroom), interval{}
		}
	}
	return lendings
}

// Close ends every loan, but for those that their instances cannot do without.
func (l *Lender) Close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, n := range l.nodes {
		for len(n.borrowers) > 0 {
			err = errors.Join(err, l.end(n, n.borrowers[0]))
		}
	}
	return err
}
