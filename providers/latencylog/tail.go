package latencylog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
)

const (
	chunkSize = 64 << 10
	// markSize is how much of what was last read must still be there for a file
	// to count as only appended to.
	markSize = 256
	// maxGrowth is the most that is read at once, so that a flood does not stall the loop.
	maxGrowth = 1 << 30
)

var (
	errTruncated = errors.New("it was truncated, so lines were lost and this interval's rate is unknown; rotate it by renaming to lose none")
	errFlood     = errors.New("it grew by more than 1 GiB, the most that vrb reads in one interval; write shorter lines, or shorten quotas.interval")
)

// tail reads the lines that are appended to one open file.
type tail struct {
	file     *os.File
	identity fs.FileInfo
	offset   int64
	mark     []byte // the bytes just before the offset
	line     []byte // not yet ended, and cut short just beyond maxLine
	midLine  bool   // reading began within a line, which is dropped
}

func openTail(path string, atEnd bool) (*tail, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	t := &tail{file: file}
	if t.identity, err = file.Stat(); err == nil && atEnd {
		err = t.skipTo(t.identity.Size())
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *tail) skipTo(offset int64) (err error) {
	t.offset, t.line = offset, nil
	t.mark, err = t.readMark()
	t.midLine = len(t.mark) > 0 && !bytes.HasSuffix(t.mark, []byte("\n"))
	return err
}

func (t *tail) close() {
	if t != nil {
		t.file.Close()
	}
}

func (t *tail) readMark() ([]byte, error) {
	size := min(t.offset, markSize)
	return io.ReadAll(io.NewSectionReader(t.file, t.offset-size, size))
}

// read passes on each line that has been ended since the call before.
func (t *tail) read(ctx context.Context, each func(line []byte)) (grew bool, err error) {
	mark, err := t.readMark()
	if err != nil {
		return false, err
	}
	// The size alone would miss a file that has already grown back.
	var lost error
	if !bytes.Equal(mark, t.mark) {
		*t, lost = tail{file: t.file, identity: t.identity}, errTruncated
	}
	info, err := t.file.Stat()
	if err != nil {
		return false, err
	}
	from := t.offset
	if info.Size()-from > maxGrowth {
		return true, cmp.Or(t.skipTo(info.Size()), errFlood)
	}
	if err := t.readTo(ctx, info.Size(), each); err != nil {
		return false, err
	}
	if t.mark, err = t.readMark(); err != nil {
		return false, err
	}
	return t.offset > from, lost
}

// readTo stops at an offset, since a writer may be quicker than this reader.
func (t *tail) readTo(ctx context.Context, end int64, each func(line []byte)) error {
	chunk := make([]byte, chunkSize)
	for ctx.Err() == nil && t.offset < end {
		n, err := t.file.ReadAt(chunk[:min(chunkSize, end-t.offset)], t.offset)
		t.offset += int64(n)
		t.split(chunk[:n], each)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (t *tail) split(chunk []byte, each func(line []byte)) {
	for piece := range bytes.Lines(chunk) {
		piece, ended := bytes.CutSuffix(piece, []byte("\n"))
		if len(t.line) == 0 {
			// A writer that does not append leaves a hole when its file is truncated.
			piece = bytes.TrimLeft(piece, "\x00")
		}
		t.line = append(t.line, piece[:min(len(piece), maxLine+1-len(t.line))]...)
		if !ended {
			return
		}
		if !t.midLine {
			each(t.line)
		}
		t.line, t.midLine = t.line[:0], false
	}
}
