// Package cache keeps slow results on disk, each in a file named for all that it
// depends on: its inputs, the code that makes it, the compiler and the kind of
// processor.
//
// Deleting the cache changes no result.
package cache

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/singleflight"
)

// Cache is safe for concurrent use.
type Cache struct {
	dir     string
	sources *sources
	making  singleflight.Group
}

// DefaultDir is in the user's cache directory.
func DefaultDir() string {
	root, err := os.UserCacheDir()
	if err != nil {
		root = os.TempDir()
	}
	return filepath.Join(root, "vrb", "benchmarks")
}

// Open makes the directory if it is missing. It reads the repository's source
// now, so that an edit during a run is not taken for the code that is running.
func Open(dir string) (*Cache, error) {
	_, file, _, _ := runtime.Caller(0)
	return open(dir, filepath.Join(filepath.Dir(file), "../../../.."))
}

func open(dir, repository string) (*Cache, error) {
	sources, err := readSources(repository)
	if err != nil {
		return nil, fmt.Errorf("read vrb's source, which a build with -trimpath cannot find: %w", err)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the cache, or name another with -cache: %w", err)
	}
	return &Cache{dir: dir, sources: sources}, nil
}

// Key names a result.
type Key[Inputs any] struct {
	Kind string
	// Code lists files and directories from the top of the repository. A leading
	// "!" leaves one out again.
	Code   []string
	Inputs Inputs // compared as JSON
}

// Get reads a result, or computes and keeps it. Callers that ask for the same
// one at once share the work, and so must not alter the result.
func Get[Inputs, Result any](c *Cache, key Key[Inputs], compute func() (Result, error)) (none Result, _ error) {
	code, err := c.sources.digest(key.Code)
	if err != nil {
		return none, err
	}
	inputs, err := json.Marshal(key.Inputs)
	if err != nil {
		return none, err
	}
	name := sha256.Sum256(fmt.Append(inputs, code, runtime.Version(), runtime.GOARCH))
	path := filepath.Join(c.dir, fmt.Sprintf("%s-%.16x.json", key.Kind, name))
	result, err, _ := c.making.Do(path, func() (any, error) { return readOr(path, compute) })
	return result.(Result), err
}

// readOr computes again where a file was cut short, since that is not JSON.
func readOr[Result any](path string, compute func() (Result, error)) (Result, error) {
	var kept Result
	if text, err := os.ReadFile(path); err == nil && json.Unmarshal(text, &kept) == nil {
		return kept, nil
	}
	result, err := compute()
	if err != nil {
		return result, err
	}
	text, err := json.Marshal(result)
	if err != nil {
		return result, err
	}
	return result, os.WriteFile(path, text, 0o600)
}
