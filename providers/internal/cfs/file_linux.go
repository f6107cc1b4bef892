package cfs

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A cgroup's file does not block, so the calls that a lender makes on every tick
// are raw. Any other wakes Go's monitor thread, which costs more than the call.

// Cgroups take user attributes from Linux 5.7, and trusted ones only from root.
const (
	userAttribute    = "user.vrb"
	trustedAttribute = "trusted.vrb"
)

func withAttribute(do func(name string) error) error {
	err := do(userAttribute)
	if errors.Is(err, unix.EOPNOTSUPP) {
		return do(trustedAttribute)
	}
	return err
}

// attribute gives "" if there is none.
func (d descriptor) attribute() (text string) {
	_ = withAttribute(func(name string) error {
		var buffer [64]byte
		cName := append([]byte(name), 0)
		n, err := outcome(unix.RawSyscall6(unix.SYS_FGETXATTR, uintptr(d), uintptr(unsafe.Pointer(&cName[0])), uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)), 0, 0))
		text = string(buffer[:n])
		return err
	})
	return text
}

func (d descriptor) setAttribute(text string) error {
	return withAttribute(func(name string) error { return unix.Fsetxattr(int(d), name, []byte(text), 0) })
}

func (d descriptor) removeAttribute() error {
	return withAttribute(func(name string) error { return unix.Fremovexattr(int(d), name) })
}

func (d descriptor) read(buffer []byte) (int, error) { return d.fromStart(unix.SYS_PREAD64, buffer) }

func (d descriptor) write(text string) error {
	_, err := d.fromStart(unix.SYS_PWRITE64, []byte(text))
	return err
}

// fromStart passes an offset of 0, in whichever registers an architecture has it.
func (d descriptor) fromStart(call uintptr, data []byte) (int, error) {
	return outcome(unix.RawSyscall6(call, uintptr(d), uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), 0, 0, 0))
}

func outcome(n, _ uintptr, errno unix.Errno) (int, error) {
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
