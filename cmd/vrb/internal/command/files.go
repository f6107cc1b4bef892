package command

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vrebalance/vrb/lang/atomicfile"
)

// standardStream is the file name that means standard input or output.
const standardStream = "-"

// replaceFile writes a file whole or not at all. One that exists keeps its
// mode and the links to it; a new one is private.
func replaceFile(path string, data []byte) error {
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return os.WriteFile(path, data, mode) // such as /dev/null, which a rename would remove
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		mode = info.Mode().Perm()
	}
	if err := atomicfile.Write(path, mode, data); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// cause leaves the system call and its path out of an error.
func cause(err error) error {
	if failure, named := errors.AsType[*fs.PathError](err); named {
		return failure.Err
	}
	return err
}
