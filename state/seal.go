package state

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"
)

const (
	// sealLife bounds how long damage goes unseen that the file system knows
	// nothing of, as on a worn memory card.
	sealLife = 24 * time.Hour
	// Up to quickSize a check takes a few milliseconds, so no seal is kept on disk.
	quickSize = 256 << 10
	// sealLag is how long another process may take from its commit to its seal.
	sealLag = 20 * time.Millisecond
)

// seal describes the file as vrb last left it. While it fits, nothing else has
// touched the file since every page was checked, and a write need not check again.
type seal struct {
	Size     int64     `json:"size"`
	Modified int64     `json:"modified_ns"`
	Checked  time.Time `json:"checked"`
}

func sealOf(file fs.FileInfo, checked time.Time) seal {
	return seal{Size: file.Size(), Modified: file.ModTime().UnixNano(), Checked: checked}
}

func (s seal) fits(file fs.FileInfo) bool {
	return s == sealOf(file, s.Checked) && time.Since(s.Checked).Abs() < sealLife
}

// soundness is what a store knows of damage to its file.
type soundness struct {
	opened  fs.FileInfo // nil where there is no file to write
	seal    seal
	damage  error // in the file that the seal describes
	doubted bool  // a read has met damage, whatever a seal says
}

func (s *Store) sealPath() string { return s.path + ".checked" }

// stat fails once the path no longer leads to the file that is open.
func (s *Store) stat() (fs.FileInfo, error) {
	file, err := os.Stat(s.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(file, s.opened) {
		return nil, errReplaced
	}
	return file, err
}

// checkUnlessSealed comes before each write, so that none goes to a damaged file.
func (tx *transaction) checkUnlessSealed() error {
	s := tx.store
	if s.opened == nil {
		return nil
	}
	file, err := s.stat()
	switch {
	case err != nil:
		return err
	case s.doubted:
	case s.seal.fits(file):
		return s.damage
	case s.damage == nil && s.takeSharedSeal(file):
		return nil
	}
	return tx.checkPages()
}

// takeSharedSeal finds whether it was another vrb that last wrote the file.
func (s *Store) takeSharedSeal(file fs.FileInfo) bool {
	if file.Size() <= quickSize {
		return false
	}
	shared := readNote[seal](s.sealPath())
	if shared.Size > 0 && !shared.fits(file) {
		time.Sleep(sealLag)
		shared = readNote[seal](s.sealPath())
	}
	if !shared.fits(file) {
		return false
	}
	s.seal = shared
	return true
}

// checkPages reads the whole file, looking for damage.
func (tx *transaction) checkPages() error {
	s := tx.store
	if s.opened == nil {
		return tx.findDamage()
	}
	file, err := s.stat()
	if err != nil {
		return err
	}
	if err = tx.findDamage(); err == nil || isDamage(err) {
		s.soundness = soundness{opened: s.opened, seal: sealOf(file, time.Now()), damage: err}
		s.shareSeal()
	}
	return err
}

func (tx *transaction) findDamage() error {
	// A page in SQLite's cache would hide what has become of it on disk.
	if err := tx.exec("PRAGMA shrink_memory"); err != nil {
		return err
	}
	var verdict string
	if err := tx.get("PRAGMA integrity_check(1)", nil, &verdict); err != nil || verdict == "ok" {
		return err
	}
	return damaged(verdict[strings.LastIndexByte(verdict, '\n')+1:])
}

// reseal follows a write to a sound file, whether it was committed or rolled back.
func (s *Store) reseal() {
	if s.opened == nil {
		return
	}
	if file, err := s.stat(); err == nil && !s.seal.fits(file) {
		s.seal = sealOf(file, s.seal.Checked)
		s.shareSeal()
	}
}

// shareSeal may fail, as on a full disk: that costs the next process a check.
func (s *Store) shareSeal() {
	if s.damage != nil {
		_ = os.Remove(s.sealPath())
	} else if s.seal.Size > quickSize {
		_ = writeNote(s.sealPath(), s.seal)
	}
}
