//go:build !linux

package main

import (
	"errors"

	"github.com/vrebalance/vrb/examples/benchmarks/internal/cgroup"
	"github.com/vrebalance/vrb/examples/benchmarks/internal/chain"
)

func startOnOneCore(*cgroup.Group, []chain.Stage) (*chain.Chain, error) {
	return nil, errors.New("only Linux can keep workers to one core")
}
