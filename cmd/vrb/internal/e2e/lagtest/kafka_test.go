//go:build kafka

package lagtest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const brokerProperties = `process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://127.0.0.1:%[1]s,SASL_SSL://127.0.0.1:%[2]s,CONTROLLER://127.0.0.1:%[3]s
controller.listener.names=CONTROLLER
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
controller.quorum.voters=1@127.0.0.1:%[3]s
log.dirs=%[4]s
num.partitions=3
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
group.initial.rebalance.delay.ms=0
ssl.keystore.type=PEM
ssl.keystore.location=%[5]s
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_vrb="%[6]s";
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
`

func java(t *testing.T, class string, args ...string) *exec.Cmd {
	jars := os.Getenv("VRB_KAFKA_JARS")
	if jars == "" {
		t.Fatal("VRB_KAFKA_JARS is not set; run make test-kafka")
	}
	return exec.Command("java", append([]string{"-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", filepath.Join(jars, "*"), class}, args...)...)
}

func tool(t *testing.T, class string, args ...string) {
	t.Helper()
	if output, err := java(t, class, args...).CombinedOutput(); err != nil || strings.Contains(string(output), "Error:") {
		t.Fatalf("%s: %v\n%s", class, err, output)
	}
}

type cluster struct{ plain, secure, certFile string }

func startKafka(t *testing.T) cluster {
	cert, key := certificate(t)
	plain, secure := freePort(t), freePort(t)
	properties := write(t, "server.properties", fmt.Sprintf(brokerProperties, plain, secure, freePort(t), t.TempDir(), write(t, "store.pem", key+cert), password))
	tool(t, "kafka.tools.StorageTool", "format", "-t", "vrbvrbvrbvrbvrbvrbvrbg", "-c", properties, "--add-scram", "SCRAM-SHA-512=[name=vrb,password="+password+"]")
	serve(t, plain, "java", java(t, "kafka.Kafka", properties).Args[1:]...)
	return cluster{"127.0.0.1:" + plain, "127.0.0.1:" + secure, write(t, "cert.pem", cert)}
}

// consume starts Kafka's own console consumer, and returns once it has read a record.
func (c cluster) consume(t *testing.T, group string, tr *truth, args ...string) (signal func(syscall.Signal)) {
	process := java(t, "org.apache.kafka.tools.consumer.ConsoleConsumer", append(args, "--bootstrap-server", c.plain, "--topic", "in", "--group", group)...)
	output, err := process.StdoutPipe()
	check(t, err)
	start(t, process)
	lines := bufio.NewScanner(output)
	if !lines.Scan() {
		t.Fatal("the consumer ended before it read a record")
	}
	go func() {
		for lines.Scan() {
			tr.finished(lines.Text())
		}
	}()
	return func(signal syscall.Signal) { check(t, process.Process.Signal(signal)) }
}

func kafkaBlock(broker, group, more string) string {
	return fmt.Sprintf("kafka {\nbrokers = [%q]\ngroup = %q\n%s\n}", broker, group, more)
}

func TestRealKafka(t *testing.T) {
	const slo, interval = "12s", 12 * time.Second
	c := startKafka(t)
	client, err := kgo.NewClient(kgo.SeedBrokers(c.plain), kgo.AllowAutoTopicCreation(), kgo.DefaultProduceTopic("in"), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))
	check(t, err)
	t.Cleanup(client.Close)
	check(t, client.ProduceSync(t.Context(), kgo.StringRecord(stamp())).FirstErr())
	inBursts(t, 3, 30*time.Millisecond, func(stamp string) { client.Produce(t.Context(), kgo.StringRecord(stamp), nil) })

	var tr truth
	signal, m := c.consume(t, "etl", &tr), open(t, slo, kafkaBlock(c.plain, "etl", ""))
	m.recovers(interval / 2)
	t.Log("a consumer that keeps up, and then one that freezes")
	m.agrees(&tr, interval)
	m.misses(22*time.Second, func() { signal(syscall.SIGSTOP) })
	m.agrees(&tr, 7*time.Second, func() { signal(syscall.SIGCONT) })

	t.Log("logins")
	trust := fmt.Sprintf("ca_file = %q\n", c.certFile)
	login := func(sasl, password string) string {
		return fmt.Sprintf("sasl = %q\nusername = \"vrb\"\npassword_file = %q", sasl, write(t, "password", password+"\n"))
	}
	refuses(t, map[string]string{
		kafkaBlock(c.secure, "etl", trust+login("plain", password)):                "",
		kafkaBlock(c.secure, "etl", trust+login("scram-sha-512", password)):        "",
		kafkaBlock(c.secure, "etl", trust+login("scram-sha-512", "not-"+password)): "SASL_AUTHENTICATION_FAILED",
		kafkaBlock(c.secure, "etl", "tls = true\n"+login("plain", password)):       "certificate",
		kafkaBlock(c.plain, "elt", ""):                                             "no offsets",
		kafkaBlock(c.plain, "etl", `topics = ["ni"]`):                              `find topic "ni"`,
	})

	t.Log("a rebalance")
	m.recovers(interval / 2)
	var second func(syscall.Signal)
	m.doubts("rebalancing", time.Second, func() {
		// A member that is frozen keeps the rebalance open for longer than a poll.
		signal(syscall.SIGSTOP)
		time.AfterFunc(interval, func() { signal(syscall.SIGCONT) })
		second = c.consume(t, "etl", &tr)
	})

	t.Log("no members, and offsets that are reset")
	m.doubts(`group "etl"`, 3*time.Second, func() { signal(syscall.SIGTERM); second(syscall.SIGTERM) })
	m.doubts("no members", 2*time.Second, func() {
		tool(t, "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand",
			"--bootstrap-server", c.plain, "--group", "etl", "--topic", "in", "--reset-offsets", "--to-latest", "--execute")
	})

	t.Log("Kafka 4's protocol, with frequent commits")
	signal = c.consume(t, "quick", &tr, "--consumer-property", "group.protocol=consumer", "--consumer-property", "auto.commit.interval.ms=200")
	m = open(t, "2s", kafkaBlock(c.plain, "quick", `commit_interval = "200ms"`))
	m.recovers(2 * time.Second)
	m.agrees(&tr, 4*time.Second, func() { signal(syscall.SIGSTOP); time.Sleep(time.Second); signal(syscall.SIGCONT) })

	t.Log("records that are deleted unread")
	m.doubts("deleted before it committed them", time.Second, func() {
		signal(syscall.SIGSTOP)
		time.Sleep(time.Second / 2)
		everything := kmsg.DeleteRecordsRequestTopic{Topic: "in", Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: -1}}}
		_, err := (&kmsg.DeleteRecordsRequest{TimeoutMillis: 10_000, Topics: []kmsg.DeleteRecordsRequestTopic{everything}}).RequestWith(t.Context(), client)
		check(t, err)
	})
}
