package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

//go:embed main.vrb.hcl
var configuration []byte

// writeConfiguration fills a directory in which vrb can run.
func writeConfiguration(dir string, pipelines []pipeline) error {
	ports := map[string]int{}
	for _, p := range pipelines {
		ports[p.name] = p.port
	}
	literal, err := json.Marshal(ports) // which is HCL too
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "main.vrb.hcl"), configuration, 0o600); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "bench.auto.vrbvars"), fmt.Appendf(nil, "pipelines = %s\n", literal), 0o600)
}
