package mqtt

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestRoutesAreFoundByTheIDsThatTravelThem(t *testing.T) {
	for name, c := range map[string]struct {
		payload string   // of message %[1]d from device %[2]d
		topics  []string // in which D is the device
		passes  int      // one message in so many goes on
		want    []Route
	}{
		"a chain":         {`{"at":%[1]d.5,"meta":{"id":"m%[1]d"},"device":%d}`, []string{"raw", "parsed", "clean"}, 1, []Route{{"raw", "clean", "meta.id"}}},
		"many devices":    {`{"seq":%d,"id":%d}`, []string{"s/D/raw", "s/D/clean"}, 1, []Route{{"s/+/raw", "s/+/clean", "seq"}}},
		"many to one":     {`{"seq":%d,"id":%d}`, []string{"s/D", "clean"}, 1, []Route{{"s/+", "clean", "seq"}}},
		"a filter":        {`{"id":%d,"device":%d}`, []string{"raw", "alarms"}, 4, nil},
		"only a sensor's": {`{"id":%[2]d}`, []string{"raw", "clean"}, 1, nil},
		"no JSON":         {`%d,%d`, []string{"raw", "clean"}, 1, nil},
	} {
		heard := sightings{}
		for n := range 60 {
			for i, topic := range c.topics {
				if i == 0 || (n%c.passes == 0 && n+i < 60) { // the last are still on their way
					heard.add(strings.Replace(topic, "D", fmt.Sprint(n%3), 1), "", fmt.Appendf(nil, c.payload, n, n%3))
				}
			}
		}
		if got := heard.routes(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
