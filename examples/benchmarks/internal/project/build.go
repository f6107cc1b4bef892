package project

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Build compiles this repository's vrb into a directory, and gives its path.
func Build(ctx context.Context, dir string) (string, error) {
	_, file, _, _ := runtime.Caller(0)
	vrb := filepath.Join(dir, "vrb")
	build := exec.CommandContext(ctx, "go", "build", "-o", vrb, "./cmd/vrb")
	build.Dir = filepath.Join(filepath.Dir(file), "../../../..")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build vrb: %w\n%s", err, output)
	}
	return vrb, nil
}
