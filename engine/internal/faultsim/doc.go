// Package faultsim has only tests. They run the real engine, planner and store
// over the simulator, inject faults that are drawn from a seed, and check after
// every step what the simulator shows. docs/faults.md lists the faults and the
// invariants.
//
//	go test ./engine/internal/faultsim -run Seeds -v            # with the counts
//	go test ./engine/internal/faultsim -run Seeds -v -seed 17   # one seed, step by step
//
// Each trial runs in a [testing/synctest] bubble, so a call that hangs until its
// deadline lets the simulated load go on, and takes no real time.
package faultsim
