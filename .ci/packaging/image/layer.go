package main

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	binaryPath = "/usr/bin/vrb"
	configDir  = "/config"
	stateDir   = "/state"
	nobody     = 65534
)

// entry is a file, or a directory if its path ends in a slash.
type entry struct {
	path     string
	mode     int64
	owner    int
	contents []byte
	copyOf   string // a file in the platform's directory, in place of contents
}

// entries is the whole file system. A new volume takes the owner and mode of
// the directory that it covers, so anyone whom --user names can keep a state.
func entries() []entry {
	return []entry{
		{path: configDir + "/", mode: 0o755, owner: nobody},
		{path: stateDir + "/", mode: 0o777, owner: nobody},
		{path: "/tmp/", mode: 0o1777},
		{path: "/etc/", mode: 0o755},
		{path: "/etc/ssl/", mode: 0o755},
		{path: "/etc/ssl/certs/", mode: 0o755},
		{path: "/etc/ssl/certs/ca-certificates.crt", mode: 0o644, contents: certificates()},
		{path: "/usr/", mode: 0o755},
		{path: "/usr/bin/", mode: 0o755},
		{path: binaryPath, mode: 0o755, copyOf: "vrb"},
		{path: "/LICENSE", mode: 0o644, copyOf: "LICENSE"},
		{path: "/THIRD_PARTY_LICENSES", mode: 0o644, copyOf: "THIRD_PARTY_LICENSES"},
	}
}

// certificates are Mozilla's roots, less those whose constraints PEM cannot hold.
func certificates() []byte {
	var all []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			all = append(all, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return all
}

func rootLayer(dir string, modified time.Time) (v1.Layer, error) {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, e := range entries() {
		if err := e.write(archive, dir, modified); err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}

func (e entry) write(archive *tar.Writer, dir string, modified time.Time) (err error) {
	if e.copyOf != "" {
		if e.contents, err = os.ReadFile(filepath.Join(dir, e.copyOf)); err != nil {
			return err
		}
	}
	// With no type given, the trailing slash makes a directory.
	header := tar.Header{
		Name: strings.TrimPrefix(e.path, "/"), Mode: e.mode, Uid: e.owner, Gid: e.owner,
		Size: int64(len(e.contents)), ModTime: modified,
	}
	if err := archive.WriteHeader(&header); err != nil {
		return err
	}
	_, err = archive.Write(e.contents)
	return err
}
