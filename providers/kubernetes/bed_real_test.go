//go:build kubernetes

package kubernetes_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/vrebalance/vrb/state/record"
)

const example = "../../examples/kubernetes"

// bed is a namespace of the cluster that `make test-kubernetes` starts.
type bed struct {
	testing.TB
	namespace string
	// kubeconfig is that of the shipped service account, with the shipped roles alone.
	kubeconfig string
}

func fromEnvironment(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("%s is not set: run make test-kubernetes", name)
	}
	return value
}

// newBed applies some of the example's rbac files.
func newBed(t testing.TB, roles ...string) *bed {
	b := &bed{TB: t, namespace: "t-" + strings.ToLower(rand.Text()[:8])}
	b.kubectl("create", "namespace", b.namespace)
	t.Cleanup(func() { b.kubectl("delete", "namespace", b.namespace, "--wait=false") })
	for _, role := range roles {
		b.grant(role)
	}
	admin, err := os.ReadFile(fromEnvironment(t, "VRB_KUBECONFIG"))
	check(t, err)
	own := regexp.MustCompile(`token: "\w+"`).ReplaceAllLiteralString(string(admin), "token: "+b.kubectl("create", "token", "vrb"))
	b.kubeconfig = write(t, t.TempDir(), "kubeconfig", own)
	return b
}

// granting keeps two tests from creating one ClusterRole at once.
var granting sync.Mutex

func (b *bed) grant(role string) {
	granting.Lock()
	defer granting.Unlock()
	b.apply(b.shipped("rbac/" + role + ".yaml"))
}

// shipped gives a file of the example, moved to the bed's namespace.
func (b *bed) shipped(name string) string {
	text, err := os.ReadFile(filepath.Join(example, name))
	check(b, err)
	return strings.ReplaceAll(string(text), "streams", b.namespace)
}

// admin is kubectl with every permission.
func (b *bed) admin(args ...string) *exec.Cmd {
	admin := fromEnvironment(b, "VRB_KUBECONFIG")
	return exec.Command("kubectl", append([]string{"--kubeconfig", admin, "--cache-dir", admin + ".cache", "-n", b.namespace}, args...)...)
}

func (b *bed) succeed(cmd *exec.Cmd) string {
	b.Helper()
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		b.Fatalf("%s: %v\n%s%s", cmd, err, out, &complaints)
	}
	return strings.TrimSpace(string(out))
}

func (b *bed) kubectl(args ...string) string {
	b.Helper()
	return b.succeed(b.admin(args...))
}

func (b *bed) apply(manifests string) {
	b.Helper()
	cmd := b.admin("apply", "--server-side", "-f", "-")
	cmd.Stdin = strings.NewReader(manifests)
	b.succeed(cmd)
}

// app is a workload of busybox. Its fields are YAML in flow style.
type app struct {
	kind, name string
	spec       string // of the workload
	pod        string
	container  string
}

const burstable = `resources: {requests: {cpu: 20m}, limits: {cpu: 500m}}`

func (b *bed) deploy(apps ...app) {
	b.Helper()
	b.apply(b.manifests(apps...))
	for _, a := range apps {
		b.kubectl("rollout", "status", a.kind+"/"+a.name, "--timeout=3m")
	}
}

func (b *bed) manifests(apps ...app) string {
	var manifests []string
	for _, a := range apps {
		manifests = append(manifests, fmt.Sprintf(`
apiVersion: apps/v1
kind: %s
metadata: {name: %s, namespace: %[6]s}
spec:
  %[3]s
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}}
    spec:
      hostNetwork: true
      terminationGracePeriodSeconds: 1
      %[4]s
      containers: [{name: main, image: vrb-busybox, imagePullPolicy: Never, %[5]s}]`, a.kind, a.name, a.spec, a.pod, a.container, b.namespace))
	}
	return strings.Join(manifests, "\n---")
}

// ofPods gives a JSONPath of each of an app's pods, with spaces between.
func (b *bed) ofPods(app, path string) string {
	b.Helper()
	return b.kubectl("get", "pods", "-l", "app="+app, "-o", "jsonpath={.items[*]"+path+"}")
}

const (
	limitInForce   = ".status.containerStatuses[0].resources.limits.cpu"
	requestInForce = ".status.containerStatuses[0].resources.requests.cpu"
	containerID    = ".status.containerStatuses[0].containerID"
)

func (b *bed) wantPods(app, path, want string) {
	b.Helper()
	if got := b.ofPods(app, path); got != want {
		b.Errorf("%s of %s is %q, want %q", path, app, got, want)
	}
}

// awaitPods waits out the old pods, which linger as they end.
func (b *bed) awaitPods(app, path, want string) {
	b.Helper()
	eventually(b, fmt.Sprintf("%s of %s is %q", path, app, want), func() bool { return b.ofPods(app, path) == want })
}

// quotas asks the kernel for the limit of each of an app's containers.
func (b *bed) quotas(app string) (limits []record.Limit) {
	b.Helper()
	cgroup := "/sys/fs/cgroup/cpu" + fromEnvironment(b, "VRB_CGROUP")
	for id := range strings.FieldsSeq(b.ofPods(app, containerID)) {
		files, _ := filepath.Glob(cgroup + "/*/kubepods/*/*/" + strings.TrimPrefix(id, "containerd://") + "/cpu.cfs_quota_us")
		guaranteed, _ := filepath.Glob(cgroup + "/*/kubepods/*/" + strings.TrimPrefix(id, "containerd://") + "/cpu.cfs_quota_us")
		for _, file := range append(files, guaranteed...) {
			text, err := os.ReadFile(file)
			check(b, err)
			quota, err := strconv.Atoi(strings.TrimSpace(string(text)))
			check(b, err)
			limits = append(limits, record.Limit(max(quota, 0)/100))
		}
	}
	return limits
}

func (b *bed) wantQuota(app string, want record.Limit) {
	b.Helper()
	if got := slices.Compact(b.quotas(app)); !slices.Equal(got, []record.Limit{want}) {
		b.Errorf("the kernel gives %s the limits %v, want %s", app, got, want)
	}
}

// workspace is a directory with a configuration and a state.
type workspace struct {
	*bed
	dir string
	env []string
}

// workspace takes NS in the configuration for the bed's namespace.
func (b *bed) workspace(config string) workspace {
	w := workspace{bed: b, dir: b.TempDir(), env: []string{"KUBECONFIG=" + b.kubeconfig, "PATH=" + os.Getenv("PATH")}}
	w.configure(config)
	return w
}

func (w workspace) configure(config string) {
	write(w, w.dir, "main.vrb.hcl", strings.ReplaceAll(config, "NS/", w.namespace+"/"))
}

func (w workspace) command(args ...string) *exec.Cmd {
	cmd := exec.Command(fromEnvironment(w, "VRB"), args...)
	cmd.Dir, cmd.Env = w.dir, w.env
	return cmd
}

func (w workspace) vrb(args ...string) string {
	w.Helper()
	return w.succeed(w.command(args...))
}

// fail runs vrb, expects it to fail, and gives all that it printed.
func (w workspace) fail(args ...string) string {
	w.Helper()
	out, err := w.command(args...).CombinedOutput()
	if err == nil {
		w.Fatalf("vrb %s succeeded:\n%s", args, out)
	}
	return string(out)
}

// daemon is a process that runs until it is stopped or its test ends.
type daemon struct {
	*exec.Cmd
	logFile string
}

func (b *bed) start(cmd *exec.Cmd) daemon {
	b.Helper()
	log, err := os.Create(filepath.Join(b.TempDir(), "log"))
	check(b, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	check(b, cmd.Start())
	d := daemon{cmd, log.Name()}
	b.Cleanup(func() {
		if _ = d.stop(os.Kill); b.Failed() {
			b.Logf("%s printed:\n%s", cmd, d.log())
		}
	})
	return d
}

func (d daemon) log() string {
	text, _ := os.ReadFile(d.logFile)
	return string(text)
}

func (d daemon) stop(signal os.Signal) error {
	_ = d.Process.Signal(signal) // if it has ended, Wait says how
	return d.Wait()
}
