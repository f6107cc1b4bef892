package manual

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/vrebalance/vrb/lang"
)

func TestHCLValidates(t *testing.T) {
	for _, p := range allPages(t) {
		for _, b := range p.blocks() {
			if b.language != "hcl" {
				continue
			}
			if err := checkHCL(t.TempDir(), b.text); err != nil {
				t.Errorf("%s: %v", b.place, err)
			}
		}
	}
}

func TestWrongHCLIsFound(t *testing.T) {
	for _, source := range []string{
		`node "gw" {`, `quotas { interval = 10 }`, `worker "a" { max_cpus = 1 }`, `warm_up = "soon"`, `metrics { scrape = [] }`,
		"node \"gw\" { cpu = 1 }\ntopology \"t\" {\n worker \"a\" {}\n}", // whole, so nothing gives it an SLO
	} {
		if checkHCL(t.TempDir(), source) == nil {
			t.Errorf("%q passes", source)
		}
	}
}

// host gives the configuration that a fragment is set into.
func host(runtime lang.RuntimeKind) string {
	graph := ""
	if runtime == lang.Simulator {
		graph = `
source "in" { rate = "1/s" }
operator "parse" {
  from = [source.in]
  cost = "1ms"
}
sink "out" { from = [operator.parse] }`
	}
	return node("gw", runtime) + `
topology "etl" {
  slo { latency = "200ms" }
  metrics {
    prometheus = "http://prometheus:9090"
  }
  worker "parse" {
  }
  simulation {
  }` + graph + "\n}\n"
}

func node(name string, runtime lang.RuntimeKind) string {
	engine := ""
	if runtime == lang.Docker {
		engine = fmt.Sprintf(`host = "ssh://%s"`, name)
	}
	return fmt.Sprintf("\nnode %q {\ncpu = 4\nruntime %q {\n%s\n}\n}\n", name, runtime, engine)
}

// places are the blocks of the host that a fragment may belong in.
var places = [][]string{
	{}, {"topology"}, {"node"}, {"topology", "worker"}, {"topology", "metrics"}, {"topology", "simulation"}, {"node", "runtime"},
}

var runtimes = []lang.RuntimeKind{lang.Docker, lang.Kubernetes, lang.Cgroup, lang.Simulator}

// checkHCL validates a block that has nodes and a topology as it stands. Any
// other must be valid somewhere in the host, and the nearest miss is reported.
func checkHCL(dir, source string) error {
	fragment, mistakes := hclwrite.ParseConfig([]byte(source), "block", hcl.InitialPos)
	if mistakes.HasErrors() {
		return mistakes
	}
	for _, trace := range traceFile.FindAllStringSubmatch(source, -1) {
		if err := os.WriteFile(filepath.Join(dir, filepath.Base(trace[1])), []byte("1\n2\n"), 0o600); err != nil {
			return err
		}
	}
	if first(fragment.Body(), "node") != nil && first(fragment.Body(), "topology") != nil {
		return validate(dir, source)
	}
	var misses []error
	for _, runtime := range runtimes {
		for _, place := range places {
			err := validate(dir, graft(fragment.Body(), place, runtime))
			if err == nil {
				return nil
			}
			misses = append(misses, err)
		}
	}
	return slices.MinFunc(misses, func(a, b error) int { return distance(a) - distance(b) })
}

var (
	traceFile = regexp.MustCompile(`\bfile\s*=\s*"(.+?)"`)
	reference = regexp.MustCompile(`\b(node|var)\.(\w+)`)
)

// graft sets a fragment in the place of the host's own blocks of its kinds, and declares what it refers to.
func graft(fragment *hclwrite.Body, place []string, runtime lang.RuntimeKind) string {
	file, _ := hclwrite.ParseConfig([]byte(host(runtime)), "host", hcl.InitialPos)
	body := file.Body()
	if topology := first(body, "topology").Body(); !slices.Contains(place, "metrics") {
		topology.RemoveBlock(first(topology, "metrics"))
	}
	for _, kind := range place {
		body = first(body, kind).Body()
	}
	for _, block := range fragment.Blocks() {
		body.RemoveBlock(first(body, block.Type()))
	}
	for name := range fragment.Attributes() {
		body.RemoveAttribute(name)
	}
	body.AppendNewline()
	body.AppendUnstructuredTokens(fragment.BuildTokens(nil))
	return declared(string(file.Bytes()), runtime)
}

func declared(source string, runtime lang.RuntimeKind) string {
	for _, match := range reference.FindAllStringSubmatch(source, -1) {
		switch kind, name := match[1], match[2]; {
		case kind == "node" && !strings.Contains(source, fmt.Sprintf("node %q", name)):
			source += node(name, runtime)
		case kind == "var" && !strings.Contains(source, fmt.Sprintf("variable %q", name)):
			source += fmt.Sprintf("\nvariable %q { default = 1 }\n", name)
		}
	}
	return source
}

func first(body *hclwrite.Body, kind string) *hclwrite.Block {
	for _, block := range body.Blocks() {
		if block.Type() == kind {
			return block
		}
	}
	return nil
}

func validate(dir, source string) error {
	if err := os.WriteFile(filepath.Join(dir, "main.vrb.hcl"), []byte(source), 0o600); err != nil {
		return err
	}
	_, err := lang.LoadDir(dir, lang.Inputs{})
	return err
}

// distance counts mistakes. One that says that something does not belong suggests the wrong place.
func distance(err error) int {
	total := 0
	if mistakes, is := errors.AsType[*lang.Diagnostics](err); is {
		for _, mistake := range mistakes.List {
			total += 1 + 10*strings.Count(mistake.Summary, "Unsupported")
		}
	}
	return total
}
