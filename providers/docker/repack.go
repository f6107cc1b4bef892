package docker

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// repack names an archive's entries from p.into, and refuses any that would be
// written outside p.root: by its name, through a link or as a device.
func (p parcel) repack(to io.Writer, from io.Reader) error {
	in, out := tar.NewReader(from), tar.NewWriter(to)
	r := repacking{parcel: p, directories: map[string]bool{p.root: true}}
	for {
		header, err := in.Next()
		if errors.Is(err, io.EOF) {
			return out.Close()
		} else if err != nil {
			return err
		}
		if p.leavesOut(header.Name) {
			continue
		}
		if err := r.admit(header); err != nil {
			return fmt.Errorf("its archive has an entry %q, which %w", header.Name, err)
		}
		if err := out.WriteHeader(header); err != nil {
			return err
		}
		if _, err := io.Copy(out, in); err != nil {
			return err
		}
	}
}

// pathOf gives the path of an entry, which the engine names from p.root's parent.
func (p parcel) pathOf(name string) string { return path.Join(path.Dir(p.root), name) }

func (p parcel) entryName(at string) string { return path.Join(".", strings.TrimPrefix(at, p.into)) }

func (p parcel) leavesOut(name string) bool {
	return slices.ContainsFunc(p.except, func(mount string) bool { return within(mount, p.pathOf(name)) })
}

// repacking is a parcel whose archive is being read.
type repacking struct {
	parcel
	// directories are those that the archive has made. Any other path may be a
	// link, if only one that the new container has from its image.
	directories map[string]bool
}

// admit renames an entry that is safe to unpack.
func (r repacking) admit(header *tar.Header) error {
	isLink := header.Typeflag == tar.TypeLink
	switch {
	case header.Typeflag == tar.TypeChar || header.Typeflag == tar.TypeBlock:
		return errors.New("is a device: remove it")
	case !r.holds(header.Name) || isLink && !r.holds(header.Linkname):
		return errors.New("leads outside it")
	case isLink:
		header.Linkname = r.entryName(r.pathOf(header.Linkname))
	}
	at := r.pathOf(header.Name)
	if header.Typeflag == tar.TypeDir {
		r.directories[at] = true
	} else {
		delete(r.directories, at)
	}
	header.Name, header.Format = r.entryName(at), tar.FormatPAX
	return nil
}

// holds reports whether a name leads from the root through directories alone.
func (r repacking) holds(name string) bool {
	at := r.pathOf(name)
	if path.IsAbs(name) || !within(r.root, at) {
		return false
	}
	for at != r.root {
		if at = path.Dir(at); !r.directories[at] {
			return false
		}
	}
	return true
}
