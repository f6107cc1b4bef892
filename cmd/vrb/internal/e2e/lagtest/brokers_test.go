//go:build real || lag

package lagtest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"
	"github.com/nats-io/nats.go"
)

// Both brokers have a stream "in", which is read by "etl".

func startRedis(t *testing.T, args ...string) (url string) {
	port := freePort(t)
	serve(t, port, "redis-server", append([]string{"--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", t.TempDir()}, args...)...)
	url = "redis://127.0.0.1:" + port
	redisClient(t, url)("XGROUP", "CREATE", "in", "etl", "$", "MKSTREAM")
	return url
}

func redisClient(t *testing.T, url string) (do func(command string, args ...any)) {
	conn, err := redis.DialURL(url)
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return func(command string, args ...any) {
		if _, err := conn.Do(command, args...); err != nil {
			t.Errorf("%s: %v", command, err)
		}
	}
}

func redisBlock(url, more string) string {
	return fmt.Sprintf("redis {\nurl = %q\nstream = \"in\"\ngroup = \"etl\"\n%s\n}", url, more)
}

// consumeRedis acknowledges each entry once it is handled, until the context ends.
func consumeRedis(ctx context.Context, url string, handle func(stamp string)) error {
	conn, err := redis.DialURL(url)
	if err != nil {
		return err
	}
	defer conn.Close()
	for ctx.Err() == nil {
		reply, err := conn.Do("XREADGROUP", "GROUP", "etl", "one", "COUNT", 10, "BLOCK", 100, "STREAMS", "in", ">")
		if err != nil {
			return err
		}
		streams, _ := reply.([]any)
		for _, stream := range streams {
			for _, entry := range stream.([]any)[1].([]any) {
				id, fields := entry.([]any)[0], entry.([]any)[1].([]any)
				handle(string(fields[1].([]byte)))
				if _, err := conn.Do("XACK", "in", "etl", id); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func startNATS(t *testing.T, args ...string) (address string) {
	port := freePort(t)
	serve(t, port, "nats-server", append([]string{"-a", "127.0.0.1", "-p", port, "-js", "-sd", t.TempDir()}, args...)...)
	return "127.0.0.1:" + port
}

// jetStream makes the stream, of the subjects in.*, and its consumer.
func jetStream(t *testing.T, url string, most int64, filter string, options ...nats.Option) nats.JetStreamContext {
	conn, err := nats.Connect(url, options...)
	check(t, err)
	t.Cleanup(conn.Close)
	js, err := conn.JetStream()
	check(t, err)
	_, err = js.AddStream(&nats.StreamConfig{Name: "in", Subjects: []string{"in.*"}, MaxMsgs: most, Storage: nats.MemoryStorage})
	check(t, err)
	addConsumer(t, js, filter)
	return js
}

func addConsumer(t *testing.T, js nats.JetStreamContext, filter string) {
	_, err := js.AddConsumer("in", &nats.ConsumerConfig{Durable: "etl", AckPolicy: nats.AckExplicitPolicy, FilterSubject: filter, DeliverPolicy: nats.DeliverNewPolicy})
	check(t, err)
}

func publisher(t *testing.T, js nats.JetStreamContext, subjects ...string) func(stamp string) {
	return func(stamp string) {
		for _, subject := range subjects {
			if _, err := js.Publish(subject, []byte(stamp)); err != nil {
				t.Error(err)
			}
		}
	}
}

func natsBlock(url, more string) string {
	return fmt.Sprintf("nats {\nurl = %q\nstream = \"in\"\nconsumer = \"etl\"\n%s\n}", url, more)
}

// consumeNATS acknowledges each message once it is handled, until the context ends.
func consumeNATS(ctx context.Context, url string, handle func(stamp string)) error {
	conn, err := nats.Connect(url)
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := conn.JetStream()
	if err != nil {
		return err
	}
	info, err := js.ConsumerInfo("in", "etl")
	if err != nil {
		return err
	}
	subscription, err := js.PullSubscribe(info.Config.FilterSubject, "etl", nats.Bind("in", "etl"))
	for err == nil && ctx.Err() == nil {
		messages, _ := subscription.Fetch(10, nats.MaxWait(time.Second)) // which times out while there are none
		for _, message := range messages {
			handle(string(message.Data))
			err = message.Ack()
		}
	}
	return err
}

type consumer func(ctx context.Context, url string, handle func(stamp string)) error
