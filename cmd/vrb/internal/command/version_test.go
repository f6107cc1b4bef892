package command

import (
	"runtime/debug"
	"testing"
)

func TestCommitOf(t *testing.T) {
	const full = "0123456789abcdef0123456789abcdef01234567"
	for _, c := range []struct{ version, revision, want string }{
		{"v1.2.0", full, full},
		{"v0.0.0-20260102030405-0123456789ab+dirty", full, full},
		{"v0.0.0-20260102030405-0123456789ab", "", "0123456789ab"},
		{"v1.2.1-0.20260102030405-0123456789ab", "", "0123456789ab"},
		{"v1.2.0", "", ""},
		{"(devel)", "", ""},
	} {
		info := debug.BuildInfo{Main: debug.Module{Version: c.version}}
		if c.revision != "" {
			info.Settings = []debug.BuildSetting{{Key: "vcs.revision", Value: c.revision}}
		}
		if got := commitOf(&info); got != c.want {
			t.Errorf("%s with the revision %q: got %q, want %q", c.version, c.revision, got, c.want)
		}
	}
}
