package mqtt

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/providers/internal/credential"
)

// address is where a broker is, and what lets vrb in.
type address struct {
	host           string      // with its port
	tls            *tls.Config // nil for none
	user, password string
}

// addressOf reads the files of a login, which may have changed since the last connection.
func addressOf(config *lang.MQTT) (a address, err error) {
	u, err := url.Parse(config.URL)
	if err != nil {
		return a, errors.New("its URL cannot be read") // the error would quote it
	}
	port := "1883"
	if config.UsesTLS() {
		port = "8883"
		if a.tls, err = credential.TLS(config.TLS); err != nil {
			return a, err
		}
	}
	a.host = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
	inURL, _ := u.User.Password()
	password, err := credential.Reveal(config.Auth.Password, config.Auth.PasswordFile)
	a.user, a.password = cmp.Or(config.Auth.Username, u.User.Username()), cmp.Or(password, inURL)
	return a, err
}

func (a address) dial(ctx context.Context) (net.Conn, error) {
	if a.tls != nil {
		return (&tls.Dialer{Config: a.tls}).DialContext(ctx, "tcp", a.host)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", a.host)
}
