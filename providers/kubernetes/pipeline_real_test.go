//go:build kubernetes

package kubernetes_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/state/record"
)

const (
	prometheus = "127.0.0.1:9090"
	// The nodes share the test's network, so nothing need be discovered.
	scrapeConfig = `
global: {scrape_interval: 5s}
scrape_configs:
  - job_name: pipeline
    static_configs: [{targets: ["127.0.0.1:9101", "127.0.0.1:9102"]}]
  - job_name: cadvisor
    scheme: https
    metrics_path: /metrics/cadvisor
    tls_config: {insecure_skip_verify: true}
    static_configs: [{targets: ["10.99.0.1:10250", "10.99.0.1:10251"]}]`
	variables = "prometheus = \"http://" + prometheus + "\"\ninterval = \"30s\"\nwarm_up = \"5s\"\n"
	past      = 150 * time.Second
	horizon   = "-horizon=150s"
)

// onHostNetwork stands in for the pod network and the Services that the testbed lacks.
func onHostNetwork(manifests string) string {
	return strings.NewReplacer(
		"    spec:\n      containers:", "    spec:\n      hostNetwork: true\n      hostAliases: [{ip: 127.0.0.1, hostnames: [nats]}]\n      containers:",
		"      serviceAccountName:", "      hostNetwork: true\n      serviceAccountName:",
		"[{ name: VRB_STATE", `[{name: KUBERNETES_SERVICE_HOST, value: 10.99.0.1}, {name: KUBERNETES_SERVICE_PORT, value: "6443"}, { name: VRB_STATE`,
	).Replace(manifests)
}

// The example, under the one role that is not optional: use comes from Prometheus.
func TestRealThePipelineIsSizedFromItsPast(t *testing.T) {
	t.Parallel()
	b := newBed(t, "resize")
	dir := t.TempDir()
	b.start(exec.Command("prometheus", "--config.file", write(t, dir, "prometheus.yaml", scrapeConfig),
		"--storage.tsdb.path", dir+"/data", "--web.listen-address", prometheus))
	b.apply(onHostNetwork(b.shipped("pipeline.yaml")))
	b.kubectl("wait", "deployments", "--all", "--for=condition=Available", "--timeout=3m")
	time.Sleep(past + 30*time.Second)

	w := b.workspace(b.shipped("main.vrb.hcl"))
	write(t, w.dir, "test.auto.vrbvars", variables)
	const everyRun = "jsonpath={.items[*]" + containerID + "}"
	runs := b.kubectl("get", "pods", "-o", everyRun)
	t.Log(w.vrb("observe", "-since", past.String()))
	t.Log(w.vrb("plan", horizon, "-out", "first.plan"))
	w.vrb("apply", "first.plan")
	planned := w.limits("show", "-json", "first.plan")
	for _, worker := range []string{"parse", "enrich", "publish"} {
		if b.wantQuota(worker, planned[worker]); planned[worker] >= 1000 {
			t.Errorf("%s is not cut, but gets %s", worker, planned[worker])
		}
	}
	if now := b.kubectl("get", "pods", "-o", everyRun); now != runs {
		t.Errorf("the containers were %s, and are %s", runs, now)
	}
	w.vrb("plan", horizon, "-detailed-exitcode")

	watch := b.start(w.command("watch"))
	holder := func() string {
		return b.kubectl("get", "leases", "-o", "jsonpath={.items[*].spec.holderIdentity}")
	}
	eventually(t, "watch leads", func() bool { return holder() != "" })
	first := holder()
	w.watchInCluster()
	eventually(t, "the watch in the cluster stands by", func() bool { return strings.Contains(b.kubectl("logs", "vrb-0"), "held by "+first) })

	b.kubectl("delete", "pods", "-l", "app=parse")
	eventually(t, "the successor is cut as the old pod was", func() bool { return strings.HasSuffix(b.ofPods("parse", limitInForce), "m") })
	t.Logf("parse had %s, and its successor has %s", planned["parse"], b.ofPods("parse", limitInForce))

	check(t, watch.stop(os.Interrupt))
	wantText(t, watch.log(), "parse 1000m ->")
	eventually(t, "the watch in the cluster leads", func() bool { return holder() != "" && holder() != first })
}

// limits runs a command that prints a plan as JSON.
func (w workspace) limits(args ...string) map[string]record.Limit {
	var document struct {
		Changes []struct {
			Worker string
			Change struct {
				After struct {
					CPU record.Limit `json:"cpu_millicores"`
				}
			}
		} `json:"resource_changes"`
	}
	check(w, json.Unmarshal([]byte(w.vrb(args...)), &document))
	limits := map[string]record.Limit{}
	for _, c := range document.Changes {
		limits[c.Worker] = c.Change.After.CPU
	}
	return limits
}

// watchInCluster deploys the example's watch, with a volume for it to claim.
func (w workspace) watchInCluster() {
	w.apply(fmt.Sprintf(`
apiVersion: v1
kind: PersistentVolume
metadata: {name: %s}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  local: {path: %q}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [vrb-a]}]}]}}`,
		w.namespace, w.TempDir()))
	w.kubectl("create", "configmap", "vrb", "--from-file", w.dir+"/main.vrb.hcl", "--from-file", w.dir+"/test.auto.vrbvars")
	w.apply(onHostNetwork(w.shipped("watch.yaml")))
	w.Cleanup(func() { w.kubectl("delete", "statefulset", "vrb", "--cascade=foreground") }) // before its volume goes
	w.kubectl("rollout", "status", "statefulset/vrb", "--timeout=3m")
}
