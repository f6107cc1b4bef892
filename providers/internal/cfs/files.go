package cfs

import (
	"bytes"
	"errors"
	"fmt"
	"os"
)

// Opener opens one of a cgroup's files, under the controller that has it.
type Opener func(file string, flag int) (*os.File, error)

// Files are a cgroup's counters and quota, kept open so that they are cheap to
// read. They fail once the cgroup is removed. Calls must not overlap.
type Files struct {
	Reader
	open   map[string]*os.File
	buffer [1024]byte
}

// OpenFiles opens the quota with a flag such as [os.O_RDWR], and the rest to read.
func OpenFiles(name string, unified bool, open Opener, flag int) (*Files, error) {
	f := &Files{open: map[string]*os.File{}}
	f.Reader = Reader{Name: name, Unified: unified, Read: f.read}
	flags := map[string]int{StatFile: os.O_RDONLY, f.QuotaFile(): flag}
	if !unified {
		flags[UsageFileV1], flags[PeriodFileV1] = os.O_RDONLY, os.O_RDONLY
	}
	for file, flag := range flags {
		opened, err := open(file, flag)
		if err != nil {
			return nil, errors.Join(err, f.Close())
		}
		f.open[file] = opened
	}
	return f, nil
}

// Quota is the open file that holds the quota.
func (f *Files) Quota() *os.File { return f.open[f.QuotaFile()] }

func (f *Files) read(file string) (string, error) {
	n, err := readFromStart(f.open[file], f.buffer[:])
	if err != nil {
		return "", fmt.Errorf("read %s of %s: %w", file, f.Name, err)
	}
	return string(bytes.TrimSpace(f.buffer[:n])), nil
}

// Close closes the files.
func (f *Files) Close() (err error) {
	for _, file := range f.open {
		err = errors.Join(err, file.Close())
	}
	return err
}
