package running

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vrebalance/vrb/cmd/vrb/internal/starter/draft"
	"github.com/vrebalance/vrb/cmd/vrb/internal/starter/drafttest"
	"github.com/vrebalance/vrb/providers/docker"
)

var containers = []docker.Running{
	{Name: "etl-parse-1", Service: "etl/parse"},
	{Name: "etl-parse-2", Service: "etl/parse"},
	{Name: "etl-sink.v2-1", Service: "etl/sink.v2"},
	{Name: "odd", Service: "${file(\"x\")}\n/y"},
	{Name: "parse"},
}

func wantWorkers(t *testing.T, d *draft.Draft, want string) {
	t.Helper()
	var got []string
	for _, w := range drafttest.Load(t, d).Workers {
		got = append(got, fmt.Sprintf("%s.%s=%s", w.ID.Topology, w.ID.Worker, w.Target.Name))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAServiceIsOneWorker(t *testing.T) {
	for project, want := range map[string]string{
		"etl":         "etl.parse=etl/parse etl.sink-v2=etl/sink.v2",
		AllContainers: "pipeline.odd=odd pipeline.parse=parse pipeline.parse-2=etl/parse pipeline.sink-v2=etl/sink.v2",
	} {
		d, err := ofContainers(t.Context(), containers, project, nil)
		if err != nil {
			t.Fatal(err)
		}
		wantWorkers(t, d, want)
		drafttest.WantText(t, d.Source(), `runtime "docker" {}`)
		if warned := len(d.Warnings) > 0; warned != (project == AllContainers) {
			t.Errorf("the warnings for %s are %q", project, d.Warnings)
		}
	}
}

func TestNothingToImport(t *testing.T) {
	_, err := ofContainers(t.Context(), nil, AllContainers, nil)
	drafttest.WantError(t, err, "no container is running")
	_, err = ofContainers(t.Context(), containers, "elt", nil)
	drafttest.WantError(t, err, `"elt"`, "containers of no project, project etl")
}

func TestDatabasesAndBrokersAreCommentedOut(t *testing.T) {
	d, err := ofContainers(t.Context(), []docker.Running{
		{Name: "parse", Image: "plant/kafka-parser:2"},
		{Name: "postgres", Image: "sha256:4f6c"},
		{Name: "store", Image: "mirror.test:5000/library/redis:7@sha256:4f6c"},
		{Name: "etl-bus-1", Service: "etl/bus", Image: "eclipse-mosquitto"},
	}, AllContainers, nil)
	if err != nil {
		t.Fatal(err)
	}
	wantWorkers(t, d, "pipeline.parse=parse")
	drafttest.WantText(t, d.Source(), `# worker "postgres" {`)
	drafttest.WantText(t, d.Source(), `service = "etl/bus"`)
}
