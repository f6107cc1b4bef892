//go:build !linux

package cfs

import (
	"errors"
	"os"
)

func getAttribute(*os.File) string                { return "" }
func setAttribute(*os.File, string) error         { return errors.ErrUnsupported }
func removeAttribute(*os.File) error              { return errors.ErrUnsupported }
func readFromStart(*os.File, []byte) (int, error) { return 0, errors.ErrUnsupported }
