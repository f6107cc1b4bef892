package lender

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// wayward is a loan whose counters, base and failures are whatever a test says.
// How loans serve real load is tested with the engine, and on real cgroups.
type wayward struct {
	providers.Account
	gone   bool
	around record.Limit // that of a cgroup around it
	closed int
	spent  bool // the quota of this period
}

func (w *wayward) Poll() (providers.Account, error) {
	if w.gone {
		return providers.Account{}, providers.ErrNotFound
	}
	return w.Account, nil
}

func (w *wayward) Set(limit record.Limit) error {
	if w.around.Below(limit) && w.Base.Below(limit) {
		return errors.New("invalid argument")
	}
	w.Limit, w.spent = limit, false
	return nil
}

func (w *wayward) Close(record.Limit) error {
	w.closed++
	return nil
}

func (w *wayward) run(elapsed, used, stalled time.Duration) {
	w.At, w.Used, w.Stalled, w.Periods = w.At.Add(elapsed), w.Used+used, w.Stalled+stalled, w.Periods+uint64(elapsed/w.Period)
}

// crowd is a lender with a loan for each of some workers, on one node.
type crowd struct {
	Lender
	loans []*wayward
	terms map[lang.WorkerID]plan.Terms
}

func (c *crowd) add(t rapid.TB, base record.Limit, terms plan.Terms) *wayward {
	loan := &wayward{Account: providers.Account{Base: base, Limit: base, Period: 100 * time.Millisecond}}
	if err := c.Add(Instance{Worker: idOf(len(c.loans)), Node: "n"}, loan); err != nil {
		t.Fatal(err)
	}
	if c.terms == nil {
		c.terms = map[lang.WorkerID]plan.Terms{}
	}
	c.terms[idOf(len(c.loans))], c.loans = terms, append(c.loans, loan)
	return loan
}

func idOf(i int) lang.WorkerID { return lang.WorkerID{Topology: "t", Worker: fmt.Sprint(i)} }

// instruct gives the node a capacity.
func (c *crowd) instruct(cpu lang.Millicores) {
	for _, loan := range c.loans {
		cpu -= lang.Millicores(loan.Base)
	}
	c.Instruct(c.terms, map[string]lang.Millicores{"n": cpu}, nil)
}

// flood has every worker use all that it has, for some ticks.
func (c *crowd) flood(ticks int) {
	for tick := range ticks {
		for _, loan := range c.loans {
			if tick%2 == 0 {
				loan.Periods, loan.spent = loan.Periods+1, false
			}
			if loan.run(Tick, 0, Tick/2); !loan.spent {
				loan.Used, loan.spent = loan.Used+cpuTime(loan.Limit, loan.Period), true
			}
		}
		c.Lend()
	}
}

func TestLoansKeepTheirBoundsWhateverTheCountersSay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var c crowd
		bases, cpu := rapid.IntRange(10, 900), lang.Millicores(rapid.IntRange(0, 4000).Draw(t, "cpu"))
		for range rapid.IntRange(1, 5).Draw(t, "workers") {
			c.add(t, record.Limit(bases.Draw(t, "base")), plan.Terms{
				Priority: rapid.IntRange(0, 2).Draw(t, "priority"), Ceiling: lang.Millicores(rapid.IntRange(10, 3000).Draw(t, "ceiling")),
				Headroom: record.Headroom(rapid.Float64Range(1, 5).Draw(t, "headroom")), Downstream: []lang.WorkerID{idOf(0), idOf(1)},
			})
		}
		c.instruct(cpu)
		times := rapid.Map(rapid.OneOf(rapid.IntRange(0, 100), rapid.IntRange(0, 100_000)), func(ms int) time.Duration { return time.Duration(ms) * time.Millisecond })
		for range 30 {
			for _, loan := range c.loans {
				loan.run(times.Draw(t, "elapsed")+1, times.Draw(t, "used"), times.Draw(t, "stalled"))
				if rapid.IntRange(0, 20).Draw(t, "rebase") == 7 {
					loan.Base = record.Limit(bases.Draw(t, "base"))
					loan.Limit = loan.Base
				}
			}
			c.Lend()
			var floors, limits lang.Millicores
			for i, loan := range c.loans {
				floors, limits = floors+lang.Millicores(loan.Base), limits+lang.Millicores(loan.Limit)
				if ceiling := record.Limit(c.terms[idOf(i)].Ceiling); loan.Limit < loan.Base || loan.Limit > max(ceiling, loan.Base) {
					t.Fatalf("it has %s, with a base of %s and a ceiling of %s", loan.Limit, loan.Base, ceiling)
				}
			}
			if limits > max(cpu, floors) {
				t.Fatalf("the limits come to %s of %s", limits, cpu)
			}
		}
	})
}

func TestAFullNodeGoesByPriorityAndThenInEqualLoans(t *testing.T) {
	var c crowd
	important := c.add(t, 100, plan.Terms{Priority: 1, Ceiling: 500, Headroom: 1})
	modest := c.add(t, 100, plan.Terms{Ceiling: 150, Headroom: 1})
	small, large := c.add(t, 100, plan.Terms{Ceiling: 9000, Headroom: 1}), c.add(t, 300, plan.Terms{Ceiling: 9000, Headroom: 1})
	c.instruct(1650)
	c.flood(200)
	// Those that are rationed pay for the quotas that writes have added.
	if important.Limit != 500 || modest.Limit != 150 || small.Limit < 360 || small.Limit > 400 || large.Limit < 540 || large.Limit > 600 {
		t.Errorf("they have %s, %s, %s and %s", important.Limit, modest.Limit, small.Limit, large.Limit)
	}
}

func TestALoanThatIsRefusedIsTriedLower(t *testing.T) {
	var c crowd
	loan := c.add(t, 100, plan.Terms{Ceiling: 9000, Headroom: 1})
	loan.around = 130
	c.instruct(4000)
	c.flood(20)
	if loan.Limit < 110 {
		t.Errorf("inside a cgroup of 130m it has %s", loan.Limit)
	}
}

func TestEachLoanIsClosedOnce(t *testing.T) {
	var c crowd
	for range 3 {
		c.add(t, 100, plan.Terms{Ceiling: 9000, Headroom: 1})
	}
	c.loans[0].gone = true
	delete(c.terms, idOf(1))
	c.instruct(4000)
	c.flood(1)
	if c.Has(Instance{Worker: idOf(0), Node: "n"}) || c.Has(Instance{Worker: idOf(1), Node: "n"}) || !c.Any() {
		t.Errorf("it has %v", c.EndInterval())
	}
	if err := c.Close(); err != nil || c.Any() {
		t.Errorf("closing gave %v", err)
	}
	for i, loan := range c.loans {
		if loan.closed != 1 {
			t.Errorf("loan %d was closed %d times", i, loan.closed)
		}
	}
}
