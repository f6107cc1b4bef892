// Package redirect keeps a provider's credentials from reaching another server.
package redirect

import (
	"errors"
	"fmt"
	"net/http"
)

const most = 5

// StayOnServer is the CheckRedirect of an [http.Client] that has credentials.
// Go's own lets them follow to another port, and cannot hold back a client
// certificate or a header that a transport adds.
func StayOnServer(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		return fmt.Errorf("it redirects to %s://%s; name that server directly", next.URL.Scheme, next.URL.Host)
	}
	if len(via) > most {
		return errors.New("it redirects too many times")
	}
	return nil
}
