//go:build real

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// These stories hand what vrb writes to the programs that read it. None needs an engine or a cluster.
func TestRealTools(t *testing.T) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	check(t, err)
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "real"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("DOCKER_HOST", "unix://"+filepath.Join(env.WorkDir, "none.sock"))
			env.Setenv("GITOPS", gitopsExample(t))
			env.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
			return nil
		},
	})
}

func gitopsExample(t *testing.T) string {
	t.Helper()
	dir, err := filepath.Abs(filepath.Join("..", "..", "examples", "gitops"))
	if err != nil {
		t.Fatal(err)
	}
	return dir
}
