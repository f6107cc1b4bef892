package chain

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

const jobVariable = "VRB_BENCH_WORKER"

// job is a stage as its process is told it.
type job struct {
	Batch, Pause rounds
	PauseEvery   time.Duration
}

func workerCommand(stage Stage) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(job{roundsIn(stage.Cost), roundsIn(stage.Pause), stage.PauseEvery})
	if err != nil {
		return nil, err
	}
	command := exec.Command(self)
	command.Env = []string{jobVariable + "=" + string(text), "GOMAXPROCS=1", "GODEBUG=asyncpreemptoff=1"}
	return command, nil
}

// WorkIfAsked does not return in a process that [Start] made.
func WorkIfAsked() {
	text, asked := os.LookupEnv(jobVariable)
	if !asked {
		return
	}
	var j job
	err := json.Unmarshal([]byte(text), &j)
	if err == nil {
		err = j.work(workerQueues())
	}
	if !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, "worker:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// work times its pauses by the batches' stamps, so that the same arrivals meet the same pauses.
func (j job) work(in io.Reader, out io.Writer) error {
	for nextPause := j.PauseEvery; ; {
		due, err := receive(in)
		if err != nil {
			return err
		}
		if j.PauseEvery > 0 && due >= nextPause {
			compute(j.Pause)
			nextPause = due.Truncate(j.PauseEvery) + j.PauseEvery
		}
		compute(j.Batch)
		if err := send(out, due); err != nil {
			return err
		}
	}
}
