package export

import (
	"strings"
	"testing"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

// The commands' stories have no cluster, and so no live request or node_name.
func TestAPatchTakesTheRequestAndNodeNameOfACluster(t *testing.T) {
	id := lang.WorkerID{Topology: "etl", Worker: "parse"}
	config := &lang.Config{
		Nodes: []lang.Node{{Name: "edge", Runtime: &lang.Runtime{Kind: lang.Kubernetes, NodeName: "ip-10-0-0-1"}}},
		Topologies: []lang.Topology{{Name: id.Topology, Workers: []lang.Worker{
			{ID: id, Candidates: []string{"edge"}, Target: lang.Target{Kind: lang.Workload, Name: "streams/deployment/parse:main"}},
		}}},
	}
	after := plan.Values{Node: record.Some("edge"), CPU: 480, Request: record.Some[lang.Millicores](479)}
	exported, err := New(kustomize, config, plan.Plan{Changes: []plan.ResourceChange{
		{Topology: id.Topology, Worker: id.Worker, Move: &plan.Move{}, Change: plan.Change{After: after}},
	}}, false)
	if err != nil {
		t.Fatal(err)
	}
	content, err := exported.Whole()
	const want = "limits: cpu: 480m requests: cpu: 479m nodeSelector: kubernetes.io/hostname: ip-10-0-0-1"
	if err != nil || !strings.HasSuffix(strings.Join(strings.Fields(string(content)), " "), want) {
		t.Errorf("got %v and:\n%s", err, content)
	}
}
