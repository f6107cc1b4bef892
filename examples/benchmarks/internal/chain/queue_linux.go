package chain

import (
	"errors"
	"fmt"
	"io"
	"os"
	"unsafe"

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

// rawPipe is a blocking pipe, used behind the Go scheduler's back. An ordinary
// read wakes the runtime's monitor, which then polls every 20 µs: that is
// dozens of context switches for each batch, in the worker's cgroup.
type rawPipe uintptr

func workerQueues() (io.Reader, io.Writer) { return rawPipe(os.Stdin.Fd()), rawPipe(os.Stdout.Fd()) }

func (p rawPipe) Read(b []byte) (int, error)  { return p.call(unix.SYS_READ, b) }
func (p rawPipe) Write(b []byte) (int, error) { return p.call(unix.SYS_WRITE, b) }

func (p rawPipe) call(trap uintptr, b []byte) (int, error) {
	for {
		n, _, errno := unix.RawSyscall(trap, uintptr(p), uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)))
		switch {
		case errno == unix.EINTR:
		case errno == unix.EPIPE || n == 0: // a neighbour has ended
			return 0, io.EOF
		case errno != 0:
			return 0, errno
		default:
			return int(n), nil
		}
	}
}
