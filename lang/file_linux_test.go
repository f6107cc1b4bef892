package lang_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/vrebalance/vrb/lang"
)

// This is how a shell passes -var-file <(sops -d secrets.vrbvars).
func TestVariablesMayComeThroughAPipe(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if _, err := writer.WriteString("cpu = 3"); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	dir := write(t, files{"main.vrb.hcl": "variable \"cpu\" { default = 1 }\nnode \"gw\" { cpu = var.cpu }"})
	inputs := lang.Inputs{Flags: []lang.VarFlag{{File: fmt.Sprint("/dev/fd/", reader.Fd())}}}
	for range 2 { // as watch does, whenever a file changes
		lang.Fingerprint(dir, inputs)
		if got := mustLoad(t, dir, inputs).Nodes[0].CPU; got != 3000 {
			t.Errorf("got %s", got)
		}
	}
}
