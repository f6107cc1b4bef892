package docker

import (
	"os"
	"testing"
	"testing/fstest"
	"time"

	"github.com/vrebalance/vrb/state/record"
)

// These are the layouts that the real tests' engine does not have.
func TestCgroupLayouts(t *testing.T) {
	const (
		scope = "/system.slice/docker-c0ffee.scope"
		stat  = "usage_usec 7000\nuser_usec 1\nnr_periods 9\nnr_throttled 4\n"
	)
	type files = map[string]string
	unified := files{scope + "/cpu.stat": stat, scope + "/cpu.max": "25000 100000\n"}
	for name, c := range map[string]struct {
		membership string
		files      files
		limit      record.Limit
		unseen     bool
	}{
		"v2":                 {membership: "0::" + scope, files: unified, limit: 250},
		"v2 with a subgroup": {membership: "0::" + scope + "/init.scope", files: unified, limit: 250},
		"v2 with no limit":   {membership: "0::" + scope, files: files{scope + "/cpu.stat": stat, scope + "/cpu.max": "max 100000\n"}},
		"v1 mounted together": {membership: "4:cpu,cpuacct:" + scope + "\n0::" + scope, limit: 500, files: files{
			"/cpu" + scope + "/cpu.stat": "nr_periods 9\nnr_throttled 4\n", "/cpuacct" + scope + "/cpuacct.usage": "7000000\n",
			"/cpu" + scope + "/cpu.cfs_quota_us": "10000\n", "/cpu" + scope + "/cpu.cfs_period_us": "20000\n",
		}},
		"no cpu controller": {membership: "0::" + scope, files: files{scope + "/cpu.stat": "usage_usec 7000\n"}, unseen: true},
		"no throttling":     {membership: "0::" + scope, files: files{scope + "/cpu.stat": "usage_usec 7000\n", scope + "/cpu.max": "max 100000\n"}, unseen: true},
		"another's process": {membership: "0::/other", files: files{"/other/cpu.stat": stat, "/other/cpu.max": "max 100000\n"}, unseen: true},
		"another namespace": {membership: "0::/../cgroup" + scope, files: unified, unseen: true},
	} {
		tree := fstest.MapFS{"proc/42/cgroup": {Data: []byte(c.membership + "\n")}}
		for path, text := range c.files {
			tree["sys/fs/cgroup"+path] = &fstest.MapFile{Data: []byte(text)}
		}
		l := local{root: t.TempDir()}
		if err := os.CopyFS(l.root, tree); err != nil {
			t.Fatal(err)
		}
		learnt := l.learn(record.Instance{ID: "c0ffee", Limit: c.limit}, 42)
		reading, current := l.recall(listed{id: "c0ffee"})
		l.keepOnly(nil)
		got := reading.Counters.Value
		if learnt.Counters.Known == c.unseen || current == c.unseen || current && (got.Used != 7*time.Millisecond || got.Periods != 9 || got.ThrottledPeriods != 4) {
			t.Errorf("%s: learnt %+v, and recalled %+v, %v", name, learnt, reading, current)
		}
	}
}
