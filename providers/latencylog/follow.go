package latencylog

import (
	"context"
	"errors"
	"io/fs"
	"os"
)

var (
	errMissing = errors.New("there is no such file; if a container writes it, mount its directory where vrb can read it")
	errNotFile = errors.New("it is not a regular file")
)

// follower reads whichever file has a path, as tail -F does.
type follower struct {
	path    string
	current *tail
	// rotated had the path before. Its writer may be slow to let go of it, so it
	// is read until it stops growing.
	rotated *tail
	// counting is set while whatever has not been read is new since the last read.
	counting bool
}

// read passes on the lines written since the call before. Unless it was
// counting, it only finds the end. With an error, lines may have been lost.
func (f *follower) read(ctx context.Context, each func(line []byte)) (counting bool, err error) {
	counting = f.counting
	err = f.open()
	missing := errors.Is(err, errMissing)
	if err == nil || missing {
		var grew bool
		if grew, err = f.drain(ctx, each); err == nil && missing && !grew {
			err = errMissing
		}
	}
	f.counting = err == nil || errors.Is(err, errMissing) || errors.Is(err, errTruncated) || errors.Is(err, errFlood)
	if !f.counting {
		f.current.close()
		f.rotated.close()
		f.current, f.rotated = nil, nil
	}
	return counting && f.counting && !errors.Is(err, errFlood), err
}

// open moves on to the file that has the path now.
func (f *follower) open() error {
	info, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errMissing
	case err != nil:
		return err
	case !info.Mode().IsRegular(): // opening a pipe would wait for its writer
		return errNotFile
	case f.current != nil && os.SameFile(info, f.current.identity):
		return nil
	}
	next, err := openTail(f.path, !f.counting)
	if err != nil {
		return err
	}
	f.rotated.close()
	f.current, f.rotated = next, f.current
	return nil
}

func (f *follower) drain(ctx context.Context, each func(line []byte)) (grew bool, err error) {
	if f.rotated != nil {
		if grew, err = f.rotated.read(ctx, each); !grew {
			f.rotated.close()
			f.rotated = nil
		}
	}
	if f.current == nil {
		return grew, err
	}
	more, currentErr := f.current.read(ctx, each)
	return grew || more, errors.Join(err, currentErr)
}
