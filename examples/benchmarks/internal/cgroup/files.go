package cgroup

import (
	"errors"
	"io"
	"os"
	"sync"
)

// openFiles keeps files open, since opening one costs more than reading it.
type openFiles struct {
	mu     sync.Mutex
	byPath map[string]*os.File
	buffer [1024]byte
}

func (o *openFiles) read(path string) (text string, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	file, open := o.byPath[path]
	if !open {
		if file, err = os.Open(path); err != nil {
			return "", err
		}
		if o.byPath == nil {
			o.byPath = map[string]*os.File{}
		}
		o.byPath[path] = file
	}
	n, err := file.ReadAt(o.buffer[:], 0)
	if !errors.Is(err, io.EOF) && err != nil {
		return "", err
	}
	return string(o.buffer[:n]), nil
}

func (o *openFiles) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, file := range o.byPath {
		file.Close()
	}
	clear(o.byPath)
}
