package credentials_test

import (
	"net/url"
	"testing"

	"github.com/vrebalance/vrb/providers/internal/credentials"
)

func TestAnEchoOfAURLIsHidden(t *testing.T) {
	for address, words := range map[string][2]string{
		"http://bob:hunter2@gw":          {"bob sent hunter2 as Basic Ym9iOmh1bnRlcjI=", "bob sent (sensitive) as Basic (sensitive)"},
		"http://t0ken@gw":                {"bad user t0ken", "bad user (sensitive)"},
		"http://gw?debug=1&key=a%2Fb%2B": {"127.0.0.1 refuses a/b+, a%2Fb%2B", "127.0.0.1 refuses (sensitive), (sensitive)"},
		"http://gw?a=pass&b=password":    {"bad password", "bad (sensitive)"},
		"http://gw":                      {"refused", "refused"},
	} {
		parsed, err := url.Parse(address)
		if err != nil {
			t.Fatal(err)
		}
		if got := credentials.InURL(parsed).Hide(words[0]); got != words[1] {
			t.Errorf("%s: got %q, want %q", address, got, words[1])
		}
	}
}
