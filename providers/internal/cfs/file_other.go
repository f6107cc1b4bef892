//go:build !linux

package cfs

import "errors"

func (descriptor) attribute() string         { return "" }
func (descriptor) setAttribute(string) error { return errors.ErrUnsupported }
func (descriptor) removeAttribute() error    { return errors.ErrUnsupported }
func (descriptor) read([]byte) (int, error)  { return 0, errors.ErrUnsupported }
func (descriptor) write(string) error        { return errors.ErrUnsupported }
