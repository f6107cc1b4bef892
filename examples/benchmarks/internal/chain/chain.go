// Package chain runs a stream job on a real kernel: worker processes in a row,
// each in a cgroup of its own, under an open-loop load.
//
// A worker is the calling program run again, so main or TestMain must begin
// with [WorkIfAsked].
package chain

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
)

// Stage is what one worker does. Its times are of CPU on an idle machine, and
// become fixed amounts of computation.
type Stage struct {
	Name string
	Cost time.Duration // of a batch
	// Pause is extra work that holds up the queue, as a garbage collection does.
	Pause, PauseEvery time.Duration
}

// Worker is a running stage.
type Worker struct {
	Stage
	*cgroup.Group
	process *exec.Cmd
}

// Chain is a row of workers joined by queues.
type Chain struct {
	Workers    []Worker
	head, tail *os.File
}

// Start makes a child of parent for each stage, with its name and no limit.
// It returns once a batch has passed through, so that no start-up is charged to the groups.
func Start(parent *cgroup.Group, stages []Stage) (_ *Chain, err error) {
	c := &Chain{}
	defer func() {
		if err != nil {
			err = errors.Join(err, c.Close())
		}
	}()
	if c.tail, c.head, err = newQueue(); err != nil {
		return nil, err
	}
	for _, stage := range stages {
		if err := c.extend(parent, stage); err != nil {
			return nil, fmt.Errorf("start %s: %w", stage.Name, err)
		}
	}
	if err := send(c.head, 0); err != nil {
		return nil, err
	}
	if _, err := receive(c.tail); err != nil {
		return nil, fmt.Errorf("pass a first batch: %w", err)
	}
	for _, w := range c.Workers {
		if err := w.Add(w.process.Process.Pid); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// extend puts a worker behind the tail, whose output becomes the tail.
func (c *Chain) extend(parent *cgroup.Group, stage Stage) error {
	process, err := workerCommand(stage)
	if err != nil {
		return err
	}
	tail, output, err := newQueue()
	if err != nil {
		return err
	}
	input := c.tail
	defer input.Close()
	defer output.Close()
	c.tail, process.Stdin, process.Stdout, process.Stderr = tail, input, output, os.Stderr
	group, err := parent.Child(stage.Name)
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return errors.Join(err, group.Remove())
	}
	c.Workers = append(c.Workers, Worker{stage, group, process})
	return nil
}

// Close ends the workers, whatever they have queued, and removes their groups.
func (c *Chain) Close() (err error) {
	for _, w := range c.Workers {
		_ = w.process.Process.Kill() // it may have ended already
	}
	for _, w := range c.Workers {
		_ = w.process.Wait() // it was killed
		err = errors.Join(err, w.Remove())
	}
	c.head.Close()
	c.tail.Close()
	return err
}
