package simulator

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc64"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/vrebalance/vrb/lang/atomicfile"
)

// A world's file is a line of text and then a timeline as a gob. The line holds
// a checksum, which also tells one save from the next.
const (
	headerFormat = "vrb simulated world %d %x\n"
	fileVersion  = 1
)

type file struct {
	path string
	lock *flock.Flock
	// checksum and elapsed are those of the last timeline loaded or saved.
	checksum uint64
	elapsed  time.Duration
}

func newFile(path string) *file { return &file{path: path, lock: flock.New(path + ".lock")} }

func (f *file) exists() bool {
	_, err := os.Stat(f.path)
	return !errors.Is(err, fs.ErrNotExist)
}

// locked keeps other processes out for the length of a load or a save.
func (f *file) locked(do func() error) error {
	if err := f.lock.Lock(); err != nil {
		return fmt.Errorf("lock the simulated world: %w", err)
	}
	return errors.Join(do(), f.lock.Unlock())
}

// loadIfChanged returns nil if nobody else has saved since the last look.
func (f *file) loadIfChanged() (*timeline, error) {
	opened, err := os.Open(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("open the simulated world: %w", err)
	}
	defer opened.Close()
	saved, err := f.decode(bufio.NewReader(opened))
	if err != nil {
		return nil, fmt.Errorf("the simulated world %s %w; to start a new timeline, delete it and the state beside it", f.path, err)
	}
	return saved, nil
}

func (f *file) decode(r *bufio.Reader) (*timeline, error) {
	var version int
	var checksum uint64
	if _, err := fmt.Fscanf(r, headerFormat, &version, &checksum); err != nil {
		return nil, errors.New("is damaged, or was not written by vrb")
	}
	if version != fileVersion {
		return nil, fmt.Errorf("has format %d, and this vrb reads format %d", version, fileVersion)
	}
	if checksum == f.checksum && checksum != 0 {
		return nil, nil
	}
	body, err := io.ReadAll(r)
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	var saved timeline
	if checksumOf(body) != checksum || gob.NewDecoder(bytes.NewReader(body)).Decode(&saved) != nil || saved.Machine == nil {
		return nil, errors.New("is damaged")
	}
	f.checksum, f.elapsed = checksum, saved.Elapsed
	return &saved, nil
}

func (f *file) save(t timeline) error {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(&t); err != nil {
		return fmt.Errorf("encode the simulated world: %w", err)
	}
	checksum := checksumOf(body.Bytes())
	if err := atomicfile.Write(f.path, 0o600, append(fmt.Appendf(nil, headerFormat, fileVersion, checksum), body.Bytes()...)); err != nil {
		return fmt.Errorf("save the simulated world: %w", err)
	}
	f.checksum, f.elapsed = checksum, t.Elapsed
	return nil
}

func checksumOf(body []byte) uint64 { return crc64.Checksum(body, crc64.MakeTable(crc64.ECMA)) }
