package program

import (
	"fmt"
	"runtime"

	"github.com/prometheus/procfs"
)

// Machine says what the figures were measured on, and how busy it was.
func Machine() (string, error) {
	system, err := procfs.NewDefaultFS()
	if err != nil {
		return "", err
	}
	processor := runtime.GOARCH
	if cores, err := system.CPUInfo(); err == nil && len(cores) > 0 && cores[0].ModelName != "" {
		processor = cores[0].ModelName
	}
	load, err := system.LoadAvg()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%d cores (%s), with a load average of %.0f over the last five minutes", runtime.NumCPU(), processor, load.Load5), nil
}
