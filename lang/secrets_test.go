package lang_test

import (
	"testing"

	"github.com/vrebalance/vrb/lang"
)

func TestAnEchoOfAURLIsHidden(t *testing.T) {
	for _, test := range []struct{ text, words, want string }{
		{"http://bob:hunter2@gw/a@b", "bob sent hunter2 as Basic Ym9iOmh1bnRlcjI=", "bob sent (sensitive) as Basic (sensitive)"},
		{"http://bob:a%22b%2Fc@gw", `a%22b%2Fc, a"b/c, "a\"b/c"`, `(sensitive), (sensitive), "(sensitive)"`},
		{"http://bob:one/two@gw", "parse http://bob:one/two@gw", "parse http://bob:(sensitive)@gw"},
		{"-url=http://t0ken@gw", "bad user t0ken", "bad user (sensitive)"},
		{"http://gw?sig=1&key=a%2Fb%2B", "127.0.0.1 refuses a/b+, a%2Fb%2B", "127.0.0.1 refuses (sensitive), (sensitive)"},
		{"http://a?key=pass http://b?key=password", "bad password", "bad (sensitive)"},
		{"http://gw?format=text&t=0123456789abcdef", "no text for 0123456789abcdef", "no text for (sensitive)"},
		{"http://gw?t=abcd", "GET /?t=abcd", "GET /?(sensitive)"},
		{"http://gw:9090/metrics", "gw:9090/metrics refuses", "gw:9090/metrics refuses"},
	} {
		if got := lang.SecretsInURLs(test.text).Hide(test.words); got != test.want {
			t.Errorf("%s: got %q, want %q", test.text, got, test.want)
		}
	}
}
