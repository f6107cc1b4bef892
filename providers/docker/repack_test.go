package docker

import (
	"archive/tar"
	"bytes"
	"slices"
	"strings"
	"testing"
)

// repacked takes entries of the forms "file", "directory/", "name->symlink", "name=>hard link" and "device!".
func repacked(p parcel, entries ...string) (names []string, err error) {
	var in, out bytes.Buffer
	archive := tar.NewWriter(&in)
	for _, entry := range entries {
		header := tar.Header{Name: entry}
		if name, to, found := strings.Cut(entry, "->"); found {
			header = tar.Header{Name: name, Linkname: to, Typeflag: tar.TypeSymlink}
		} else if name, to, found := strings.Cut(entry, "=>"); found {
			header = tar.Header{Name: name, Linkname: to, Typeflag: tar.TypeLink}
		} else if name, found := strings.CutSuffix(entry, "!"); found {
			header = tar.Header{Name: name, Typeflag: tar.TypeBlock}
		}
		if err := archive.WriteHeader(&header); err != nil {
			return nil, err
		}
	}
	err = p.repack(&out, &in)
	for result := tar.NewReader(&out); ; {
		header, end := result.Next()
		if end != nil {
			return names, err
		}
		names = append(names, strings.TrimSpace(header.Name+" "+header.Linkname))
	}
}

func TestAnArchiveIsRenamedForWhereItIsUnpacked(t *testing.T) {
	for into, want := range map[string][]string{
		"/":         {"var/data", "var/data/a", "var/data/b var/data/a", "var/data/c /etc/localtime"},
		"/var/data": {".", "a", "b a", "c /etc/localtime"},
	} {
		p := parcel{root: "/var/data", into: into, except: []string{"/var/data/shared"}}
		names, err := repacked(p, "data/", "data/a", "data/b=>data/a", "data/c->/etc/localtime", "data/shared/x")
		if err != nil || !slices.Equal(names, want) {
			t.Errorf("into %s: got %q, %v; want %q", into, names, err, want)
		}
	}
}

func TestAnArchiveCannotWriteOutsideItsPath(t *testing.T) {
	for _, entries := range [][]string{
		{"data/../../etc/passwd"},
		{"/etc/passwd"},
		{"database/x"},
		{"data/x=>../etc/passwd"},
		{"data/out->/etc", "data/out/passwd"},
		{"data/out->/etc", "data/x=>data/out/passwd"},
		{"data/out->/etc", "data/again=>data/out", "data/again/passwd"},
		{"data->/etc", "data/passwd"},
		{"data/a/", "data/a/b/", "data/a->/", "data/a/b/passwd"},
		{"data/link-in-the-image/passwd"},
		{"data/shared/", "data/x=>data/shared/passwd"},
	} {
		if _, err := repacked(parcel{root: "/var/data", into: "/", except: []string{"/var/data/shared"}}, entries...); err == nil || !strings.Contains(err.Error(), "leads outside") {
			t.Errorf("%q: got %v", entries, err)
		}
	}
}

func TestAnArchiveCannotMakeADevice(t *testing.T) {
	if _, err := repacked(parcel{root: "/var/data", into: "/"}, "data/disk!"); err == nil || !strings.Contains(err.Error(), `"data/disk", which is a device`) {
		t.Errorf("got %v", err)
	}
}
