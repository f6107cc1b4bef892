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

// ReadFile reads a file that a user named, of at most a whole number of MiB.
// It takes a pipe, as from <(command), but refuses one that nothing writes to
// and a device that never ends.
func ReadFile(path string, maxBytes int) ([]byte, error) {
	file, err := open(path)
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

func tooLarge(name string, maxBytes int) error {
	return fmt.Errorf("%s is larger than %d MiB, the most that vrb reads of such a file", name, maxBytes>>20)
}

func open(path string) (*os.File, error) {
	if info, err := os.Stat(path); err != nil || info.Mode().Type() != fs.ModeNamedPipe {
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
