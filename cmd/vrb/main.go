// Command vrb sizes the CPU limits of stream-processing workers so that they
// hold a latency SLO with little to spare.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	_ "time/tzdata" // Windows, the container image and many gateways have no time zones

	"github.com/vrebalance/vrb/cmd/vrb/internal/command"
)

func main() {
	// A closed pipe then fails the write, and does not kill an apply half-way.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// A week's record is most of the heap, and costs next to nothing to mark.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	os.Exit(command.Run(interruptible(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// interruptible returns a context that the first SIGINT, SIGTERM or SIGHUP
// cancels. The second ends the process, for when stopping cleanly takes too long.
func interruptible() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(1)
	}()
	return ctx
}
