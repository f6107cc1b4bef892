// Package atomicfile writes a file whole or not at all, whenever the process is
// killed or the power cut. A killed process can leave a NAME.partial-* behind.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write puts data at path, in place of whatever file is there.
func Write(path string, mode fs.FileMode, data []byte) error {
	return Fill(path, mode, func(draft *os.File) error {
		_, err := draft.Write(data)
		return err
	})
}

// Fill is [Write] for a writer that needs a file's name, as SQLite does. The
// draft is empty and private. An error leaves out its name, which means nothing
// to a user.
func Fill(path string, mode fs.FileMode, fill func(draft *os.File) error) error {
	err := replace(path, mode, fill)
	if failure, named := errors.AsType[*fs.PathError](err); named {
		return failure.Err
	}
	return err
}

func replace(path string, mode fs.FileMode, fill func(*os.File) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(fill(draft), draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	// The new name must outlast a power cut too. Not every system can sync a directory.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync()
		return dir.Close()
	}
	return nil
}
