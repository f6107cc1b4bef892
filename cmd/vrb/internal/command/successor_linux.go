package command

import "syscall"

// ownSession keeps a child from the signals of its parent's terminal and process group.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
