//go:build lag

package lagtest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/vrebalance/vrb/cmd/vrb/internal/command"
	"github.com/vrebalance/vrb/state/record"
)

const (
	heldSLO       = 500 * time.Millisecond
	watchInterval = 5 * time.Second
	intervals     = 30
	cost          = 2 * time.Millisecond // of CPU, for each event
	firstRate     = 75                   // which doubles half-way
)

const watched = `node "gw" {
  runtime "cgroup" {}
}
quotas {
  interval = %q
}
topology "etl" {
  slo { latency = %q }
  metrics {
    %s
  }
  worker "consumer" {
    cgroup  = %q
    warm_up = "0s"
  }
}`

var consumers = map[string]consumer{"redis": consumeRedis, "nats": consumeNATS}

// TestMain makes this program vrb, or a consumer that writes out each event's stamp, where it is started as one.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "vrb" {
		os.Exit(command.Run(context.Background(), os.Args[2:], nil, os.Stdout, os.Stderr))
	}
	if len(os.Args) == 3 && consumers[os.Args[1]] != nil {
		fmt.Fprintln(os.Stderr, consumers[os.Args[1]](context.Background(), os.Args[2], func(stamp string) {
			for until := cpuTime() + cost; cpuTime() < until; { //nolint:revive // the loop is the work
			}
			fmt.Println(stamp)
		}))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// startConsumer puts one in a cgroup of its own, with a limit of one core.
func startConsumer(t *testing.T, kind, url string, tr *truth) (cgroup string) {
	cgroup = fmt.Sprintf("/vrb-lag-%d-%s", os.Getpid(), kind)
	dirs, limit, weight := []string{"/sys/fs/cgroup" + cgroup}, [2]string{"cpu.max", "100000 100000"}, [2]string{"cpu.weight", "10000"}
	if _, err := os.Stat("/sys/fs/cgroup/cgroup.controllers"); err != nil {
		dirs = []string{"/sys/fs/cgroup/cpu" + cgroup, "/sys/fs/cgroup/cpuacct" + cgroup}
		limit, weight = [2]string{"cpu.cfs_quota_us", "100000"}, [2]string{"cpu.shares", "262144"}
	}
	for _, dir := range dirs {
		check(t, os.MkdirAll(dir, 0o755))
		t.Cleanup(func() { os.Remove(dir) })
	}
	// With the highest weight, only its limit holds it back, whatever else the machine is doing.
	for _, setting := range [][2]string{limit, weight} {
		check(t, os.WriteFile(filepath.Join(dirs[0], setting[0]), []byte(setting[1]), 0))
	}
	process := exec.Command(os.Args[0], kind, url)
	output, err := process.StdoutPipe()
	check(t, err)
	process.Stderr = os.Stderr
	start(t, process)
	for _, dir := range dirs {
		check(t, os.WriteFile(filepath.Join(dir, "cgroup.procs"), []byte(strconv.Itoa(process.Process.Pid)), 0))
	}
	go func() {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			tr.finished(lines.Text())
		}
	}()
	return cgroup
}

func TestWatchHoldsTheSLOOfARedisConsumer(t *testing.T) {
	t.Parallel()
	url := startRedis(t)
	do := redisClient(t, url)
	holdsThroughADoubling(t, "redis", url, redisBlock(url, ""), func(stamp string) { do("XADD", "in", "MAXLEN", "~", 5000, "*", "sent", stamp) })
}

func TestWatchHoldsTheSLOOfANATSConsumer(t *testing.T) {
	t.Parallel()
	url := "nats://" + startNATS(t)
	holdsThroughADoubling(t, "nats", url, natsBlock(url, ""), publisher(t, jetStream(t, url, 5000, ""), "in.ours"))
}

func holdsThroughADoubling(t *testing.T, kind, url, block string, send func(string)) {
	var tr truth
	config := write(t, "main.vrb.hcl", fmt.Sprintf(watched, watchInterval, heldSLO, block, startConsumer(t, kind, url, &tr)))
	vrb := func(args ...string) *bytes.Buffer {
		var stdout, stderr bytes.Buffer
		process := exec.CommandContext(t.Context(), os.Args[0], append([]string{"vrb"}, args...)...)
		process.Dir, process.Stdout, process.Stderr = filepath.Dir(config), &stdout, &stderr
		if err := process.Run(); err != nil {
			t.Fatalf("vrb %s: %v\n%s", args, err, &stderr)
		}
		t.Logf("vrb %s\n%s", args, &stderr)
		return &stdout
	}
	var rate atomic.Int64
	rate.Store(firstRate)
	next := time.Now()
	repeat(t, func(context.Context) {
		next = next.Add(time.Duration(rand.ExpFloat64() * float64(time.Second) / float64(rate.Load())))
		time.Sleep(time.Until(next))
		send(stamp())
	})
	var truths []record.Milliseconds
	stop := repeat(t, func(context.Context) {
		time.Sleep(watchInterval)
		if truths = append(truths, tr.p95().Or(1e9)); len(truths) == intervals/2 {
			rate.Store(2 * firstRate)
		}
	})
	vrb("watch", "-for", (intervals * watchInterval).String())
	stop()

	rows, err := csv.NewReader(vrb("observations", "export")).ReadAll()
	check(t, err)
	cell := func(row []string, column string) float64 {
		value, _ := strconv.ParseFloat(row[slices.Index(rows[0], column)], 64) // 0 where it is unknown
		return value
	}
	var given, used float64
	var seen []float64
	for _, row := range rows[1:] {
		given += (cell(row, "cpu_limit_m") + cell(row, "lent_m")) / float64(len(rows)-1)
		used += cell(row, "cpu_usage_m") / float64(len(rows)-1)
		seen = append(seen, cell(row, "latency_ms"))
	}
	missed := len(slices.DeleteFunc(slices.Clone(truths), func(p95 record.Milliseconds) bool { return p95 <= record.MillisecondsOf(heldSLO) }))
	t.Logf("%d of %d intervals missed, with a mean of %.0fm given and %.0fm used\ntrue p95s: %.0f\nvrb's:     %.0f", missed, len(truths), given, used, truths, seen)
	if missed > 1 || given == 0 || given > 3*used {
		t.Error("want the SLO held, and the limit brought near the use")
	}
}
