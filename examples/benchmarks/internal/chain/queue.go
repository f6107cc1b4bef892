package chain

import (
	"encoding/binary"
	"io"
	"time"
)

// A batch travels as the time at which it was due, counted from the start of the load.
type stamp [8]byte

func send(queue io.Writer, due time.Duration) error {
	var s stamp
	binary.NativeEndian.PutUint64(s[:], uint64(due))
	_, err := queue.Write(s[:])
	return err
}

func receive(queue io.Reader) (due time.Duration, err error) {
	var s stamp
	_, err = io.ReadFull(queue, s[:])
	return time.Duration(binary.NativeEndian.Uint64(s[:])), err
}
