//go:build real

package lagtest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	slo      = "1500ms"
	interval = 3 * time.Second
)

// run takes some time over each event, until it is stopped.
func (consume consumer) run(t *testing.T, url string, each time.Duration, tr *truth) (stop func()) {
	return repeat(t, func(ctx context.Context) {
		if err := consume(ctx, url, func(stamp string) { time.Sleep(each); tr.finished(stamp) }); err != nil {
			t.Error(err)
			<-ctx.Done()
		}
	})
}

// followsAConsumer takes one from bursts that it keeps up with, through its death, to recovery.
func followsAConsumer(t *testing.T, m meter, consume consumer, url string, send func(string)) {
	var tr truth
	stop := consume.run(t, url, 5*time.Millisecond, &tr)
	m.agrees(&tr, interval, func() { inBursts(t, 80, time.Second, send) })
	m.misses(interval+time.Second, stop)
	m.agrees(&tr, interval, func() { consume.run(t, url, time.Millisecond, &tr) })
	m.recovers(interval / 2)
}

func TestRealRedisWaits(t *testing.T) {
	t.Parallel()
	url := startRedis(t)
	do := redisClient(t, url)
	followsAConsumer(t, open(t, slo, redisBlock(url, "")), consumeRedis, url, func(stamp string) { do("XADD", "in", "*", "sent", stamp) })
}

func TestRealNATSWaitsBehindAFilter(t *testing.T) {
	t.Parallel()
	url := "nats://" + startNATS(t)
	js := jetStream(t, url, -1, "in.ours")
	followsAConsumer(t, open(t, slo, natsBlock(url, "")), consumeNATS, url, publisher(t, js, "in.ours", "in.theirs"))
}

// In these two the stream is so short that what is left of it never waits as long as the SLO.

func TestRealRedisTrimmingAndResets(t *testing.T) {
	t.Parallel()
	url := startRedis(t)
	add, do, m := redisClient(t, url), redisClient(t, url), open(t, slo, redisBlock(url, ""))
	inBursts(t, 10, 50*time.Millisecond, func(stamp string) { add("XADD", "in", "MAXLEN", 80, "*", "sent", stamp) })
	stop := consumer(consumeRedis).run(t, url, 20*time.Millisecond, &truth{})
	m.doubts("trimmed before the group has read them", interval/2)
	stop()
	consumer(consumeRedis).run(t, url, 0, &truth{})
	m.recovers(interval / 3)
	stop = repeat(t, func(context.Context) { do("XGROUP", "SETID", "in", "etl", "0") })
	m.doubts(`Redis stream "in"`, interval/3)
	stop()
	m.recovers(interval / 3)
}

func TestRealNATSLimitsAndANewConsumer(t *testing.T) {
	t.Parallel()
	for name, filter := range map[string]string{"whole": "", "filtered": "in.ours"} {
		url := "nats://" + startNATS(t)
		js := jetStream(t, url, 80, filter)
		t.Run(name, func(t *testing.T) {
			m := open(t, slo, natsBlock(url, ""))
			inBursts(t, 10, 50*time.Millisecond, publisher(t, js, "in.ours"))
			stop := consumer(consumeNATS).run(t, url, 20*time.Millisecond, &truth{})
			m.doubts("drops messages before they are delivered", interval/2)
			stop()
			stop = consumer(consumeNATS).run(t, url, 0, &truth{})
			m.recovers(interval / 3)
			m.doubts("made anew", interval/6, stop, func() { check(t, js.DeleteConsumer("in", "etl")); addConsumer(t, js, filter) })
		})
	}
}

func TestRealRedisBehindTLSAndAPassword(t *testing.T) {
	t.Parallel()
	cert, key := certificate(t)
	certFile, keyFile, port := write(t, "cert.pem", cert), write(t, "key.pem", key), freePort(t)
	plain := startRedis(t, "--tls-port", port, "--tls-cert-file", certFile, "--tls-key-file", keyFile, "--tls-auth-clients", "no")
	do := redisClient(t, plain)
	do("ACL", "SETUSER", "vrb", "on", ">"+password, "%R~in", "+xinfo", "+multi", "+exec")
	do("ACL", "SETUSER", "nobody", "on", ">"+password)
	do("SET", "text", "")
	secure, trust := "rediss://127.0.0.1:"+port, fmt.Sprintf("ca_file = %q\n", certFile)
	login := func(user, password string) string {
		return fmt.Sprintf("username = %q\npassword_file = %q", user, write(t, "password", password+"\n"))
	}
	refuses(t, map[string]string{
		redisBlock(secure, trust+login("vrb", password)):                       "",
		redisBlock(strings.Replace(plain, "//", "//vrb:"+password+"@", 1), ""): "",
		redisBlock(secure, login("vrb", password)):                             "certificate",
		redisBlock(secure, trust+login("vrb", "not-"+password)):                "WRONGPASS",
		redisBlock(plain, login("nobody", password)):                           "needs +xinfo",
		redisBlock(plain+"/1", ""):                                             "no such stream",
		strings.Replace(redisBlock(plain, ""), `"in"`, `"text"`, 1):            "not a stream",
		strings.Replace(redisBlock(plain, ""), `"etl"`, `"elt"`, 1):            "on offer: etl",
	})
	do("CONFIG", "SET", "requirepass", password)
	refuses(t, map[string]string{redisBlock(plain, ""): "set password", redisBlock(plain, fmt.Sprintf("password = %q", password)): ""})
}

func TestRealNATSBehindTLSAndAPassword(t *testing.T) {
	t.Parallel()
	cert, key := certificate(t)
	certFile, roots := write(t, "cert.pem", cert), x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(cert))
	secure := "tls://" + startNATS(t, "--tls", "--tlscert", certFile, "--tlskey", write(t, "key.pem", key), "--user", "vrb", "--pass", password)
	jetStream(t, secure, -1, "", nats.Secure(&tls.Config{RootCAs: roots}), nats.UserInfo("vrb", password))
	address := startNATS(t, "--auth", password)
	jetStream(t, address, -1, "", nats.Token(password))
	trust, token := fmt.Sprintf("ca_file = %q\n", certFile), fmt.Sprintf("token_file = %q", write(t, "token", password+"\n"))
	login := func(password string) string { return fmt.Sprintf("username = \"vrb\"\npassword = %q", password) }
	refuses(t, map[string]string{
		natsBlock(secure, trust+login(password)):                                                            "",
		natsBlock("nats://"+address, token):                                                                 "",
		natsBlock("nats://"+password+"@"+address, ""):                                                       "",
		natsBlock(secure, login(password)):                                                                  "certificate",
		natsBlock(secure, trust+login("not-"+password)):                                                     "Authorization Violation",
		natsBlock("nats://"+address, fmt.Sprintf("credentials_file = %q", write(t, "bad.creds", password))): "connect",
		strings.Replace(natsBlock("nats://"+address, token), `"etl"`, `"elt"`, 1):                           "consumer not found",
	})
}
