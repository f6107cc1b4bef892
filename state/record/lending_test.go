package record

import (
	"encoding/hex"
	"reflect"
	"testing"

	"github.com/vrebalance/vrb/lang"
)

func TestWhatFormat4StoresOfLendingUnpacks(t *testing.T) {
	lending := Some(Lending{Headroom: 1.25, Lent: 80.5, Stalled: 0.02, Trough: 120, Peak: 610.2})
	want := []Observation{
		{End: noon, Workers: []WorkerSample{{Worker: "a", Lending: lending}, {Worker: "b"}, {Worker: "c", Lending: Some(Lending{})}}},
		{End: noon, Workers: []WorkerSample{{Worker: "a"}, {Worker: "b"}, {Worker: "c"}}},
	}
	const stored = "a0010080d8ee96ef66000003016100000001620000000163000000000000a60614b009d62fe209000000000000000100000000000000000000000000000000"
	if got := hex.EncodeToString(Pack(want)); got != stored {
		t.Errorf("it packs as %s", got)
	}
	if got := unpacked(Pack(want)); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestALoanIsChargedOrTheUseIfThatIsMore(t *testing.T) {
	for usage, want := range map[Usage]lang.Millicores{100: 2*350 + 200, 400: 2*400 + 200} {
		o := Observation{Workers: []WorkerSample{
			{Limit: Some[Limit](300), Usage: Some(usage), Replicas: Some(2), Lending: Some(Lending{Lent: 50})},
			{Limit: Some[Limit](200), Usage: Some(usage)},
		}}
		if got := o.TotalLimit(); got != Some(want) {
			t.Errorf("at a use of %v the charge is %v, not %v", usage, got, want)
		}
	}
}
