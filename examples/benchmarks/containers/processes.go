package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/program"
)

func describeMachine(ctx context.Context) (string, error) {
	version, err := docker(ctx, "version", "--format={{.Server.Version}}")
	if err != nil {
		return "", err
	}
	machine, err := program.Machine()
	return fmt.Sprintf("Docker %s on %s.", version, machine), err
}

// engineCPU is the time used so far by dockerd, containerd and its shims. Of
// several engines on the machine, it takes the one that shares this network.
func engineCPU() (used time.Duration, err error) {
	self, err := procfs.Self()
	if err != nil {
		return 0, err
	}
	all, err := procfs.AllProcs()
	if err != nil {
		return 0, err
	}
	own, found := networkOf(self), false
	for _, process := range all {
		stat, err := process.Stat()
		if err != nil || (stat.Comm != "dockerd" && !strings.HasPrefix(stat.Comm, "containerd")) {
			continue
		}
		// Only root may look at the engine's namespaces, or has a second engine.
		if network := networkOf(process); network == own || network == 0 {
			stat.UTime += uint(stat.CUTime + stat.CSTime) // runc, which makes each update
			used, found = used+time.Duration(stat.CPUTime()*float64(time.Second)), true
		}
	}
	if !found {
		return 0, errors.New("found no process of the Docker engine, which must run on this machine")
	}
	return used, nil
}

// networkOf is 0 where the process cannot be looked at.
func networkOf(process procfs.Proc) uint32 {
	namespaces, _ := process.Namespaces()
	return namespaces["net"].Inode
}

// engineShare is the share of a core that the engine uses during some work.
func engineShare(work func() error) (float64, error) {
	start := time.Now()
	before, err := engineCPU()
	if err != nil {
		return 0, err
	}
	if err := work(); err != nil {
		return 0, err
	}
	after, err := engineCPU()
	return float64(after-before) / float64(time.Since(start)), err
}

// cpuDuring is the time that a process uses during some work.
func cpuDuring(pid int, work func() error) (time.Duration, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	before, err := process.Stat()
	if err = errors.Join(err, work()); err != nil {
		return 0, err
	}
	after, err := process.Stat()
	return time.Duration((after.CPUTime() - before.CPUTime()) * float64(time.Second)), err
}

// peakMemory is in bytes. The figure that wait gives would count this process's too.
func peakMemory(pid int) (uint64, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	status, err := process.NewStatus()
	return status.VmHWM, err
}
