package wiring

import (
	"iter"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ticks come from the kernel's timer, through raw calls. One of Go's would wake
// three of its threads each time, and at 20 a second cost as much as the lending.
func ticks(period time.Duration) (_ iter.Seq[struct{}], stop func()) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return tickerTicks(period)
	}
	timer, every := os.NewFile(uintptr(fd), "timer"), unix.NsecToTimespec(int64(period))
	stop = func() { _ = timer.Close() }
	conn, err := timer.SyscallConn()
	if err != nil || unix.TimerfdSettime(fd, 0, &unix.ItimerSpec{Interval: every, Value: every}, nil) != nil {
		stop()
		return tickerTicks(period)
	}
	var count uint64
	expired := func(fd uintptr) bool {
		_, _, errno := unix.RawSyscall(unix.SYS_READ, fd, uintptr(unsafe.Pointer(&count)), unsafe.Sizeof(count))
		return errno == 0
	}
	return func(yield func(struct{}) bool) {
		for conn.Read(expired) == nil {
			if !yield(struct{}{}) {
				return
			}
		}
	}, stop
}
