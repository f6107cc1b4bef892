// Package credentials keeps what a provider sends to prove itself from other
// servers, and out of messages.
package credentials

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const maxRedirects = 5

// StayOnServer is the CheckRedirect of an [http.Client] that has credentials.
// Go's own lets them follow to another port, and cannot hold back a client
// certificate or a header that a transport adds.
func StayOnServer(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		return fmt.Errorf("it redirects to %s://%s; name that server directly", next.URL.Scheme, next.URL.Host)
	}
	if len(via) > maxRedirects {
		return errors.New("it redirects too many times")
	}
	return nil
}

// Secrets are texts that no message may hold.
type Secrets []string

// Basic gives a password, and the header that carries it. A user with no
// password is a token.
func Basic(user, password string) Secrets {
	if user+password == "" {
		return nil
	}
	return Secrets{cmp.Or(password, user), base64.StdEncoding.EncodeToString([]byte(user + ":" + password))}
}

// InURL gives the credentials and the query of a URL, as sent and as meant.
func InURL(address *url.URL) Secrets {
	password, _ := address.User.Password()
	secrets := append(Basic(address.User.Username(), password), address.RawQuery)
	for parameter := range strings.SplitSeq(address.RawQuery, "&") {
		_, sent, _ := strings.Cut(parameter, "=")
		meant, _ := url.QueryUnescape(sent) // empty where it has no other form
		secrets = append(secrets, sent, meant)
	}
	return secrets
}

// shortest spares the 1 of ?debug=1, which would be blotted out of every address.
const shortest = 4

// Hide takes the secrets out of a server's words, since some echo a request.
func (s Secrets) Hide(words string) string {
	var pairs []string
	// The longest go first, since one may hold another.
	for _, secret := range slices.SortedFunc(slices.Values(s), func(a, b string) int { return len(b) - len(a) }) {
		if len(secret) >= shortest {
			pairs = append(pairs, secret, "(sensitive)")
		}
	}
	return strings.NewReplacer(pairs...).Replace(words)
}
