package docker

import (
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"pgregory.net/rapid"

	"github.com/vrebalance/vrb/state/record"
)

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got error %v, want one with %q", err, phrase)
		}
	}
}

func TestLimitsAreRoundedUp(t *testing.T) {
	for _, resources := range []settings{
		{NanoCPUs: 333_300_000},
		{NanoCPUs: 334_000_032}, // the next float32 after 334m
		{CPUQuota: 33_301},
		{CPUQuota: 10_000, CPUPeriod: 30_000},
	} {
		if limit, _ := limitOf(resources, false); limit != 334 {
			t.Errorf("%+v reads as %s, want 334m", resources, limit)
		}
	}
}

func TestAQuotaReadsBackExactlyAtAnyPeriod(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		period := rapid.Int64Range(1_000, 1_000_000).Draw(t, "period")
		limit := record.Limit(rapid.Int64Range((1_000_000+period-1)/period, 256_000).Draw(t, "limit"))
		quota, err := quotaFor(limit, bandwidthOf(settings{CPUPeriod: period}))
		if got, _ := limitOf(settings{CPUQuota: quota, CPUPeriod: period}, false); err != nil || got != limit {
			t.Fatalf("%s reads back as %s, %v", limit, got, err)
		}
	})
}

func TestPodmanGetsAQuotaAndItsRestartPolicy(t *testing.T) {
	current := settings{
		NanoCPUs: 1e9, CPUQuota: 100_000, CPUPeriod: 100_000,
		RestartPolicy: container.RestartPolicy{Name: container.RestartPolicyAlways},
	}
	update, err := updateFor(current, 500, true)
	if err != nil || update.NanoCPUs != 0 || update.CPUQuota != 50_000 || update.RestartPolicy != current.RestartPolicy {
		t.Errorf("got %+v, %v", update, err)
	}
}
