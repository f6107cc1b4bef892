//go:build real

package running

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/cmd/vrb/internal/starter/drafttest"
	"github.com/vrebalance/vrb/cmd/vrb/internal/wiring"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// project is a Compose project on the engine at DOCKER_HOST. Its images are
// empty, and borrow this machine's programs.
type project struct {
	*testing.T
	name, network string
}

func newProject(t *testing.T, bridged bool) *project {
	if os.Getenv("DOCKER_HOST") == "" {
		t.Fatal("set DOCKER_HOST to the engine to test against, or run make test-real")
	}
	t.Parallel()
	p := &project{T: t, name: "vrb-test-" + strings.ToLower(rand.Text()[:8]), network: "host"}
	if bridged {
		p.network = p.name
		p.docker("network", "create", p.network)
		t.Cleanup(func() { p.docker("network", "rm", p.network) })
	}
	return p
}

func (p *project) docker(args ...string) string {
	p.Helper()
	const emptyArchive = 1024
	command := exec.Command("docker", args...)
	command.Stdin = bytes.NewReader(make([]byte, emptyArchive))
	output, err := command.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v: %s", command, err, output)
	}
	return strings.TrimSpace(string(output))
}

// run starts a service, and gives its address on the bridge.
func (p *project) run(service, image, script string, flags ...string) (address string) {
	name := p.name + "-" + service
	image = name + "/" + image
	p.docker("import", "-", image)
	p.Cleanup(func() { p.docker("rm", "-f", name); p.docker("rmi", image) })
	for _, dir := range []string{"/bin", "/lib", "/lib64", "/usr"} {
		if _, err := os.Stat(dir); err == nil {
			flags = append(flags, "-v", dir+":"+dir+":ro")
		}
	}
	p.docker(slices.Concat([]string{
		"run", "-d", "--name", name, "--network", p.network, "-u", "65534", "--tmpfs", "/tmp",
		"-l", "com.docker.compose.project=" + p.name, "-l", "com.docker.compose.service=" + service,
	}, flags, []string{image, "/bin/bash", "-c", script})...)
	return p.docker("inspect", "-f", "{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}", name)
}

func (p *project) eventually(do func() error) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if err := do(); err == nil {
			return
		} else if time.Now().After(deadline) {
			p.Fatal(err)
		}
	}
}

func (p *project) await(host string) {
	p.eventually(func() error {
		conn, err := net.Dial("tcp", host)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

func (p *project) freePort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		p.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// worksUnedited checks what init writes, and that it measures an SLO that is met.
func (p *project) worksUnedited(want string, phrases ...string) {
	p.run("web", "app", "exec sleep 600")
	var topology lang.Topology
	p.eventually(func() error {
		d, err := FromDocker(p.Context(), p.name)
		if err != nil {
			return err
		}
		if got := topologiesOf(p.T, d); got != p.name+"="+want {
			return fmt.Errorf("got %s, want %s, from:\n%s", got, want, d.Source())
		}
		drafttest.WantText(p.T, d.Source(), append(phrases, `# worker "bus"`, `# worker "web"`)...)
		topology = drafttest.Load(p.T, d)
		p.Log("\n" + d.Source())
		return nil
	})
	providers, err := wiring.Open(&lang.Config{}, filepath.Join(p.TempDir(), "state"))
	if err != nil {
		p.Fatal(err)
	}
	meter, err := providers.OpenMeter(topology)
	if err != nil {
		p.Fatal(err)
	}
	defer meter.(interface{ Close() error }).Close()
	p.eventually(func() error {
		time.Sleep(time.Second)
		if traffic, err := meter.Measure(p.Context()); err != nil || traffic.Verdict(topology.SLO) != record.Met || traffic.Rate.Value <= 0 {
			return fmt.Errorf("it measures %+v: %w", traffic, err)
		}
		return nil
	})
}

func TestInitFindsRedisOnABridge(t *testing.T) {
	p := newProject(t, true)
	bus := p.run("bus", "redis", "exec redis-server --protected-mode no --save ''")
	p.await(bus + ":6379")
	cli := "redis-cli -h " + bus
	p.run("parse", "app", cli+" XGROUP CREATE readings etl $ MKSTREAM; exec "+cli+" -r -1 XREADGROUP GROUP etl one BLOCK 0 NOACK STREAMS readings '>'")
	p.run("feed", "app", "exec "+cli+" -r -1 -i 0.05 XADD readings '*' celsius 20")
	p.worksUnedited("readings/etl:parse", "may change when it restarts", `# worker "feed"`)
}

func TestInitFindsNATSOnAPublishedPort(t *testing.T) {
	p := newProject(t, true)
	port := p.freePort()
	bus := p.run("bus", "nats", "exec nats-server -js -sd /tmp", "-p", "127.0.0.1:"+port+":4222")
	p.await(bus + ":4222")
	p.run("parse", "app", `exec 3<>/dev/tcp/`+bus+`/4222
		send() { printf 'PUB %s _INBOX.1 %d\r\n%s\r\n' "$1" ${#2} "$2" >&3; }
		printf 'CONNECT {"verbose":false}\r\nSUB _INBOX.1 1\r\nSUB deliver 2\r\n' >&3
		send '$JS.API.STREAM.CREATE.READINGS' '{"name":"READINGS","subjects":["raw"]}'
		grep -m1 stream_create <&3
		send '$JS.API.CONSUMER.DURABLE.CREATE.READINGS.etl' '{"stream_name":"READINGS","config":{"durable_name":"etl","deliver_subject":"deliver","ack_policy":"none"}}'
		cat <&3 >/dev/null &
		while sleep 0.05; do send raw 20; printf 'PONG\r\n' >&3; done`)
	p.worksUnedited("READINGS/etl:parse", "nats://127.0.0.1:"+port)
}

func TestInitFindsMQTTOnTheHostsNetwork(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root sees which sockets are a container's")
	}
	p := newProject(t, false)
	port := p.freePort()
	p.run("bus", "eclipse-mosquitto", "exec mosquitto -p "+port)
	p.await("127.0.0.1:" + port)
	at := " -h 127.0.0.1 -p " + port
	p.run("parse", "app", "mosquitto_sub -t plant/raw"+at+" | mosquitto_pub -l -t plant/clean"+at)
	p.run("feed", "app", `while sleep 0.05; do echo "{\"celsius\":20,\"seq\":$((++n))}"; done | mosquitto_pub -l -t plant/raw`+at)
	p.worksUnedited("plant/raw>plant/clean:feed,parse", `id_field = "seq"`)
}
