package cfs

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Cgroups take user attributes from Linux 5.7, and trusted ones only from root.
const (
	userAttribute    = "user.vrb"
	trustedAttribute = "trusted.vrb"
)

func withAttribute(f *os.File, do func(fd int, name string) error) error {
	err := do(int(f.Fd()), userAttribute)
	if errors.Is(err, unix.EOPNOTSUPP) {
		return do(int(f.Fd()), trustedAttribute)
	}
	return err
}

// getAttribute gives "" if there is none.
func getAttribute(f *os.File) (text string) {
	_ = withAttribute(f, func(fd int, name string) error {
		var buffer [64]byte
		n, err := unix.Fgetxattr(fd, name, buffer[:])
		text = string(buffer[:max(n, 0)])
		return err
	})
	return text
}

func setAttribute(f *os.File, text string) error {
	return withAttribute(f, func(fd int, name string) error { return unix.Fsetxattr(fd, name, []byte(text), 0) })
}

func removeAttribute(f *os.File) error { return withAttribute(f, unix.Fremovexattr) }

// readFromStart takes one system call, where [os.File.ReadAt] takes two.
func readFromStart(f *os.File, buffer []byte) (int, error) { return unix.Pread(int(f.Fd()), buffer, 0) }
