package cfs

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/vrebalance/vrb/state/record"
)

// Opener opens one of a cgroup's files, under the controller that has it.
type Opener func(file string, flag int) (*os.File, error)

// descriptor is that of an open file of a cgroup.
type descriptor uintptr

// Files are a cgroup's counters and quota, kept open so that they are cheap to
// read. They fail once the cgroup is removed. Calls must not overlap.
type Files struct {
	Reader
	opened      []*os.File
	descriptors map[string]descriptor
	buffer      [1024]byte
}

// OpenFiles opens the quota with a flag such as [os.O_RDWR], and the rest to read.
func OpenFiles(name string, unified bool, open Opener, flag int) (*Files, error) {
	f := &Files{descriptors: map[string]descriptor{}}
	f.Reader = Reader{Name: name, Unified: unified, Read: f.read}
	err := errors.Join(f.add(open, f.QuotaFile(), flag), f.add(open, StatFile, os.O_RDONLY))
	if !unified && err == nil {
		err = errors.Join(f.add(open, UsageFileV1, os.O_RDONLY), f.add(open, PeriodFileV1, os.O_RDONLY))
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Files) add(open Opener, file string, flag int) error {
	opened, err := open(file, flag)
	if err == nil {
		f.opened, f.descriptors[file] = append(f.opened, opened), descriptor(opened.Fd())
	}
	return err
}

// descriptor gives an invalid one for a file that is not open.
func (f *Files) descriptor(file string) descriptor {
	if d, open := f.descriptors[file]; open {
		return d
	}
	return ^descriptor(0)
}

func (f *Files) quota() descriptor { return f.descriptor(f.QuotaFile()) }

func (f *Files) read(file string) (string, error) {
	n, err := f.descriptor(file).read(f.buffer[:])
	if err != nil {
		return "", fmt.Errorf("read %s of %s: %w", file, f.Name, err)
	}
	return string(bytes.TrimSpace(f.buffer[:n])), nil
}

// Base is [Base] for these files.
func (f *Files) Base(enforced Bandwidth) (record.Limit, record.Maybe[record.Limit]) {
	return f.quota().base(enforced)
}

// Close closes the files.
func (f *Files) Close() (err error) {
	clear(f.descriptors)
	for _, file := range f.opened {
		err = errors.Join(err, file.Close())
	}
	return err
}
