package lang_test

import (
	"testing"

	"github.com/vrebalance/vrb/lang"
)

func TestAnAddressWithNoKeyNamesEveryInstance(t *testing.T) {
	id := lang.WorkerID{Topology: "etl[a]", Worker: "parse"}
	for topology, want := range map[string]bool{"etl": true, "etl[a]": true, "etl[b]": false, "et": false} {
		if got := (lang.Address{Topology: topology}).Contains(id); got != want {
			t.Errorf("%s: got %t", topology, got)
		}
	}
}
