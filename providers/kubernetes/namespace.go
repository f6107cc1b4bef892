package kubernetes

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/kubernetes/internal/api"
)

// watchLasts bounds how long a watch that has silently stalled is believed.
const watchLasts = 5 * time.Minute

// namespace is the pods of one, kept up to date by a watch. Once that has ended
// it is stale for good, and the next reader lists the pods afresh.
type namespace struct {
	watch context.Context
	drop  context.CancelFunc

	mu      sync.Mutex
	pods    map[string]*api.Pod        // by name; a pod is replaced, never changed
	index   map[string]map[string]bool // names, by each of [marks]
	changed chan struct{}              // closed at the next change
}

func (c *cluster) namespace(ctx context.Context, name string) (*namespace, error) {
	return c.namespaces.at(name).get(ctx, func() (*namespace, func() bool, error) {
		n, err := c.follow(ctx, api.Ref{Resource: "pods", Namespace: name})
		if err != nil {
			return nil, lasting(failureLasts), err
		}
		return n, func() bool { return n.watch.Err() == nil }, nil
	})
}

// listPods gives a namespace that is not watched yet, and the version to watch it from.
func (c *cluster) listPods(ctx context.Context, ref api.Ref) (n *namespace, version string, err error) {
	n = &namespace{pods: map[string]*api.Pod{}, index: map[string]map[string]bool{}, changed: make(chan struct{})}
	version, err = api.List(ctx, c.client, ref, func(pod *api.Pod) { n.update(pod, false) })
	return n, version, err
}

func (c *cluster) follow(ctx context.Context, ref api.Ref) (*namespace, error) {
	n, version, err := c.listPods(ctx, ref)
	if err != nil {
		return nil, err
	}
	n.watch, n.drop = context.WithTimeout(c.life, watchLasts)
	defer context.AfterFunc(ctx, n.drop)() // the caller's deadline is for opening the watch alone
	changes, err := api.Watch[api.Pod](n.watch, c.client, ref, version, watchLasts)
	if err != nil {
		n.drop()
		return nil, err
	}
	c.watching.Go(func() {
		defer changes.Close()
		defer n.drop()
		for pod, deleted := changes.Next(); pod != nil; pod, deleted = changes.Next() {
			n.update(pod, deleted)
		}
	})
	return n, nil
}

func (n *namespace) update(pod *api.Pod, deleted bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	name := pod.Metadata.Name
	if old := n.pods[name]; old != nil {
		delete(n.pods, name)
		for _, mark := range marks(old) {
			if delete(n.index[mark], name); len(n.index[mark]) == 0 {
				delete(n.index, mark)
			}
		}
	}
	if !deleted && !isEnding(pod) {
		n.pods[name] = pod
		for _, mark := range marks(pod) {
			if n.index[mark] == nil {
				n.index[mark] = map[string]bool{}
			}
			n.index[mark][name] = true
		}
	}
	close(n.changed)
	n.changed = make(chan struct{})
}

func isEnding(pod *api.Pod) bool {
	return pod.Metadata.DeletionTimestamp != nil || pod.Status.Phase == "Succeeded" || pod.Status.Phase == "Failed"
}

// marks are what a pod is found by: each "label=value", and its "kind/name".
func marks(pod *api.Pod) []string {
	var all []string
	for key, value := range pod.Metadata.Labels {
		all = append(all, key+"="+value)
	}
	for _, owner := range pod.Metadata.OwnerReferences {
		if owner.Kind == "Deployment" {
			continue // no replica: Flink has its JobManager's Deployment own the TaskManagers
		}
		if deployment, is := deploymentOf(pod, owner.Name); is && owner.Kind == "ReplicaSet" {
			owner.Kind, owner.Name = string(lang.Deployment), deployment
		}
		all = append(all, workloadMark(lang.WorkloadKind(owner.Kind), owner.Name))
	}
	return all
}

// deploymentOf needs no request and no permission, since a Deployment names its
// ReplicaSets after itself and their pods' hash.
func deploymentOf(pod *api.Pod, replicaSet string) (name string, found bool) {
	return strings.CutSuffix(replicaSet, "-"+pod.Metadata.Labels["pod-template-hash"])
}

func workloadMark(kind lang.WorkloadKind, name string) string {
	return strings.ToLower(string(kind)) + "/" + name
}

// members gives a target's pods, sorted by name.
func (n *namespace) members(target lang.Pods) []*api.Pod {
	wanted := target.Labels
	if target.Kind != "" {
		wanted = []string{workloadMark(target.Kind, target.Name)}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	rarest := slices.MinFunc(wanted, func(a, b string) int { return len(n.index[a]) - len(n.index[b]) })
	var pods []*api.Pod
	for _, name := range slices.Sorted(maps.Keys(n.index[rarest])) {
		if !slices.ContainsFunc(wanted, func(mark string) bool { return !n.index[mark][name] }) {
			pods = append(pods, n.pods[name])
		}
	}
	return pods
}

// pod gives one by name, or nil, and a channel that is closed when it may have changed.
func (n *namespace) pod(name string) (*api.Pod, <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.pods[name], n.changed
}

// workloads lists each "kind/name" that has a pod.
func (n *namespace) workloads() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(n.index)), func(mark string) bool { return strings.Contains(mark, "=") })
}
