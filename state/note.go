package state

import (
	"encoding/json"
	"errors"
	"io"
	"os"
)

// A note is a small file beside the state that holds one JSON value, after the
// one byte that Windows locks against readers too. Losing one does no harm.
const (
	noteOffset  = 1
	longestNote = 4096
)

// writeNote overwrites in place, which works on a full disk and keeps a lock.
func writeNote[T any](path string, value T) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, ownerOnly)
	if err != nil {
		return err
	}
	err = json.NewEncoder(io.NewOffsetWriter(file, noteOffset)).Encode(value)
	return errors.Join(err, file.Close())
}

// readNote reads the first value, since the tail of a longer one may follow it.
// A note that cannot be read is zero.
func readNote[T any](path string) (zero T) {
	file, err := os.Open(path)
	if err != nil {
		return zero
	}
	defer file.Close()
	var value T
	if json.NewDecoder(io.NewSectionReader(file, noteOffset, longestNote)).Decode(&value) != nil {
		return zero
	}
	return value
}
