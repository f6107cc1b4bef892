package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/kubernetes/internal/api"
)

// Running is some pods that could be one worker.
type Running struct {
	Name string
	// Pods has neither a Kind nor Labels if nothing tells them from other pods.
	// It names a Container only if they have several and none is the default.
	Pods     lang.Pods
	Obstacle string // to resizing them, if any
}

var namespaceName = regexp.MustCompile(`^[a-z0-9](?:[a-z0-9-]*[a-z0-9])?$`)

// Discover groups the pods of a namespace, less those of Jobs. It only lists pods.
func (r *Runtime) Discover(ctx context.Context, name string) ([]Running, error) {
	if !namespaceName.MatchString(name) {
		return nil, fmt.Errorf("%q is no namespace's name, which holds lower-case letters, digits and dashes", name)
	}
	n, _, err := r.cluster.listPods(ctx, api.Ref{Resource: "pods", Namespace: name})
	if err != nil {
		return nil, err
	}
	groups := map[string][]*api.Pod{}
	for _, podName := range slices.Sorted(maps.Keys(n.pods)) {
		if pod := n.pods[podName]; ownerOf(pod).Kind != "Job" {
			groups[groupOf(pod)] = append(groups[groupOf(pod)], pod)
		}
	}
	var found []Running
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		found = append(found, n.describe(name, groups[key]))
	}
	return found, nil
}

func ownerOf(pod *api.Pod) (owner struct{ Kind, Name string }) {
	if len(pod.Metadata.OwnerReferences) > 0 {
		owner = pod.Metadata.OwnerReferences[0]
	}
	return owner
}

// workloadOf has no Kind for a pod that no workload's template made, such as
// one that Flink starts and gives to the Deployment of its JobManager.
func workloadOf(pod *api.Pod) lang.Pods {
	switch owner := ownerOf(pod); owner.Kind {
	case "ReplicaSet":
		if name, is := deploymentOf(pod, owner.Name); is {
			return lang.Pods{Kind: lang.Deployment, Name: name}
		}
	case string(lang.StatefulSet), string(lang.DaemonSet):
		return lang.Pods{Kind: lang.WorkloadKind(owner.Kind), Name: owner.Name}
	}
	return lang.Pods{}
}

func groupOf(pod *api.Pod) string {
	if workload := workloadOf(pod); workload.Kind != "" {
		return workload.Name + " " + string(workload.Kind)
	}
	return nameOf(pod) + " " + strings.Join(roleLabels(pod), ",")
}

// roleKeys are the labels that say what a pod is for, and so outlast a rollout.
var roleKeys = []string{"app", "app.kubernetes.io/name", "app.kubernetes.io/instance", "strimzi.io/name", "name", "run", "component", "app.kubernetes.io/component", "role"}

func roleLabels(pod *api.Pod) (labels []string) {
	for _, key := range roleKeys {
		if value := pod.Metadata.Labels[key]; value != "" {
			labels = append(labels, key+"="+value)
		}
	}
	return labels
}

func nameOf(pod *api.Pod) string {
	var words []string
	for _, key := range roleKeys {
		if value := pod.Metadata.Labels[key]; value != "" && !slices.Contains(words, value) {
			words = append(words, value)
		}
	}
	return cmp.Or(strings.Join(words, "-"), pod.Metadata.Name)
}

// describe takes the first way of finding a group that finds nothing else.
func (n *namespace) describe(namespace string, group []*api.Pod) Running {
	pod := group[0]
	workload := workloadOf(pod)
	found := Running{Name: cmp.Or(workload.Name, nameOf(pod))}
	if workload.Kind != "" && slices.Equal(n.members(workload), group) {
		found.Pods = workload
	} else if selector := (lang.Pods{Labels: roleLabels(pod)}); len(selector.Labels) > 0 && slices.Equal(n.members(selector), group) {
		found.Pods, found.Name = selector, nameOf(pod)
	}
	found.Pods.Namespace = namespace
	c, err := containerIn(pod, found.Pods)
	if err != nil && len(pod.Spec.Containers) > 0 {
		found.Pods.Container = slices.MaxFunc(pod.Spec.Containers, func(a, b api.Container) int {
			return cmp.Compare(cpuOf(a.Resources).request, cpuOf(b.Resources).request)
		}).Name
		c, err = containerIn(pod, found.Pods)
	}
	if err == nil {
		found.Obstacle = c.obstacle()
	}
	return found
}
