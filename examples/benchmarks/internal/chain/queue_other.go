//go:build !linux

package chain

import (
	"errors"
	"os"
)

func newQueue() (out, in *os.File, err error) { return nil, nil, errors.New("a chain needs Linux") }
