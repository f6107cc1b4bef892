//go:build !linux

package command

import "syscall"

// ownSession is not needed where nothing is lent.
func ownSession() *syscall.SysProcAttr { return nil }
