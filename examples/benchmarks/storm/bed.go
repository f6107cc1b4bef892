package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/contest"
)

// topologies are those of examples/storm.
var topologies = []string{"etl", "pred"}

var sleep = contest.WallClock{}.Sleep

// bed is the cluster that .ci/with-storm started.
type bed struct {
	home, files string
	slots       []slot

	vrb      string        // the program
	interval time.Duration // of the controllers, and of the judge
}

func openBed(vrb string, interval time.Duration) (*bed, error) {
	b := &bed{home: os.Getenv("STORM_HOME"), files: os.Getenv("VRB_STORM_FILES"), interval: interval}
	parent := os.Getenv("VRB_CGROUP")
	if b.home == "" || b.files == "" || parent == "" {
		return nil, errors.New("there is no cluster: run this under .ci/with-storm, as make bench-storm does")
	}
	for n := 1; ; n++ {
		s := slot(fmt.Sprint(parent, "/slot", n))
		if !exists(s.file("cpu", "")) {
			break
		}
		b.slots = append(b.slots, s)
	}
	var err error
	b.vrb, err = filepath.Abs(vrb)
	return b, err
}

func (b *bed) ledger(topology string) string { return filepath.Join(b.files, topology+".ledger") }

func (b *bed) setRate(perSecond int) (err error) {
	for _, topology := range topologies {
		err = errors.Join(err, os.WriteFile(filepath.Join(b.files, topology+".rate"), fmt.Append(nil, perSecond), 0o666))
	}
	return err
}

func (b *bed) setLimits(limit millicores) (err error) {
	for _, s := range b.slots {
		err = errors.Join(err, s.setLimit(limit))
	}
	return err
}

// warm gives the JIT compilers time, under a load and with no limit.
func (b *bed) warm(ctx context.Context, perSecond int, length time.Duration) error {
	if err := errors.Join(b.setLimits(unlimited), b.setRate(perSecond)); err != nil {
		return err
	}
	return sleep(ctx, length)
}

// drain ends the load and waits for the ledgers to rest, so that no peer pays for another's backlog.
func (b *bed) drain(ctx context.Context) error {
	if err := errors.Join(b.setLimits(unlimited), b.setRate(0)); err != nil {
		return err
	}
	before := int64(-1)
	return contest.Await(ctx, func() error {
		var size int64
		for _, topology := range topologies {
			info, err := os.Stat(b.ledger(topology))
			if err != nil {
				return err
			}
			size += info.Size()
		}
		if size == before {
			return nil
		}
		before = size
		return errors.Join(errors.New("messages are still under way"), sleep(ctx, time.Second))
	})
}
