package chain

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// queueBytes holds 131,072 batches, which is over twenty minutes at 100 a
// second. So no worker waits for the one behind it.
const queueBytes = 1 << 20

func newQueue() (out, in *os.File, err error) {
	if out, in, err = os.Pipe(); err != nil {
		return nil, nil, err
	}
	// Fd would make the pipe blocking, and so deaf to deadlines.
	raw, err := in.SyscallConn()
	if err == nil {
		var refused error
		err = raw.Control(func(fd uintptr) { _, refused = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, queueBytes) })
		err = errors.Join(err, refused)
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("widen a pipe: %w", err), out.Close(), in.Close())
	}
	return out, in, nil
}
