package lang

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// pipePatience is how long a named pipe may lack a writer.
const pipePatience = 2 * time.Second

// ReadFile reads what [OpenFile] opens, if it ends within a whole number of MiB.
func ReadFile(path string, maxBytes int) ([]byte, error) {
	file, err := OpenFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(maxBytes)+1))
	if len(content) > maxBytes {
		return nil, tooLarge(path, maxBytes)
	}
	return content, err
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().Type() == fs.ModeNamedPipe
}

func tooLarge(name string, maxBytes int) error {
	return fmt.Errorf("%s is larger than %d MiB, the most that vrb reads of such a file", name, maxBytes>>20)
}

// OpenFile opens a file that a user named, for reading. It takes a pipe, as
// from <(command), but does not wait for ever for one to get a writer.
func OpenFile(path string) (*os.File, error) {
	if !isPipe(path) {
		return os.Open(path)
	}
	// Opening a pipe waits for a writer, and only a writer can end that.
	giveUp := time.AfterFunc(pipePatience, func() {
		if writer, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
			writer.Close()
		}
	})
	file, err := os.Open(path)
	if !giveUp.Stop() && err == nil {
		file.Close()
		return nil, fmt.Errorf("%s is a pipe, and nothing has opened it for writing in %s", path, pipePatience)
	}
	return file, err
}
