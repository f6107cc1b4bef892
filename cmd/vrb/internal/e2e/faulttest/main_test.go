//go:build real && linux

package faulttest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var (
	kills    = flag.Int("kills", 2, "how many kills each test lands")
	seed     = flag.Uint64("seed", 1, "chooses the moments, the limits and the damage")
	program  = flag.String("vrb", "", "the binary to test; by default it is built")
	thorough = flag.Bool("thorough", false, "try every command on every kind of damage, and not only on one")
)

const repository = "../../../../.."

var (
	// scratch has a short path, for sockets, and any user may enter it.
	scratch string
	// Tests share the engines, and so run one at a time.
	edge, cloud *engine
)

func TestMain(m *testing.M) {
	flag.Parse()
	if err := inBed(m.Run); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func inBed(run func() int) (err error) {
	if scratch, err = os.MkdirTemp("/tmp", "vrb-faults."); err != nil {
		return err
	}
	edge, cloud = newEngine("edge"), newEngine("cloud")
	defer func() { err = errors.Join(err, edge.control("down"), cloud.control("down"), os.RemoveAll(scratch)) }()
	programs := []string{"./providers/docker/testdata/burn"}
	if *program == "" {
		*program, programs = filepath.Join(scratch, "vrb"), append(programs, "./cmd/vrb")
	}
	build := exec.Command("go", append([]string{"-C", repository, "build", "-buildvcs=false", "-o", scratch}, programs...)...)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if err := errors.Join(os.Chmod(scratch, 0o755), succeed(build), edge.install(), cloud.install()); err != nil {
		return err
	}
	if run() != 0 {
		return fmt.Errorf("failed with -seed=%d", *seed)
	}
	return nil
}

func succeed(command *exec.Cmd) error {
	if printed, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", command, err, printed)
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain until", what)
		}
	}
}

// says looks for a phrase in a message that may have been wrapped.
func says(message, phrase string) bool {
	return strings.Contains(strings.Join(strings.Fields(message), " "), phrase)
}
