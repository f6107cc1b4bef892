package running

import (
	"path"
	"regexp"
	"strings"
)

// infrastructure matches the words that databases, brokers and monitoring go by.
// Others depend on them too, so one pipeline's latency must not size them.
var infrastructure = regexp.MustCompile(`^(cp-)?(` +
	`db|database|postgres(ql)?|postgis|timescaledb|mysql|mariadb|mssql|mongo(db)?|redis|valkey|memcached|influxdb|questdb|clickhouse|` +
	`cassandra|scylla|couchdb|elasticsearch|opensearch|minio|etcd|zookeeper|` +
	`broker|kafka|redpanda|pulsar|rabbitmq|activemq|nats|(eclipse-)?mosquitto|emqx|hivemq|vernemq|nanomq|mqtt|` +
	`prometheus|grafana|cadvisor|loki|vrb)` + editions + `$`)

const editions = `([_-](server|ce|oss|ha|native|stack|stack-server)|[_-]?[0-9]+)?`

// isInfrastructure guesses by a container's name, and by that of its image.
func isInfrastructure(name, image string) bool {
	return infrastructure.MatchString(strings.ToLower(name)) || infrastructure.MatchString(imageName(image))
}

// imageName leaves out the registry, the tag and the digest.
func imageName(image string) string {
	image, _, _ = strings.Cut(image, "@")
	image, _, _ = strings.Cut(path.Base(image), ":")
	return image
}
