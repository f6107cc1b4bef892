//go:build !linux

package chain

import (
	"errors"
	"io"
	"os"
)

func newQueue() (out, in *os.File, err error) { return nil, nil, errors.New("a chain needs Linux") }

func workerQueues() (io.Reader, io.Writer) { return os.Stdin, os.Stdout }
