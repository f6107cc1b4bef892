package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// ListOffsets takes these in place of a time.
const (
	latest   = -1
	earliest = -2
)

// metadataAge is how long a new partition may go unnoticed.
const metadataAge = 30 * time.Second

var errNoOffsets = errors.New("it has committed no offsets; check its name, and that its consumers commit to Kafka")

type partition struct {
	topic string
	index int32
}

func (p partition) String() string { return fmt.Sprintf("partition %d of %q", p.index, p.topic) }

type offsets map[partition]int64

// snapshot is a group and the partitions of its topics.
type snapshot struct {
	state        string
	committed    offsets // lacks a partition in which the group has no offset
	starts, ends offsets

	committedAt, endsAt time.Time
}

// inspect reads the commits before the logs' ends, so that they never seem to have passed them.
func (s *source) inspect(ctx context.Context) (now snapshot, err error) {
	if s.client == nil {
		if s.client, err = s.connect(); err != nil {
			return now, err
		}
	}
	if now.committed, err = s.committed(ctx); err != nil {
		return now, fmt.Errorf("fetch its offsets: %w", err)
	}
	now.committedAt = time.Now()
	if len(now.committed) == 0 {
		return now, errNoOffsets
	}
	topics, err := s.topics(ctx, now.committed)
	if err != nil {
		return now, err
	}
	if now.ends, err = s.list(ctx, topics, latest); err != nil {
		return now, err
	}
	now.endsAt = time.Now()
	if now.starts, err = s.list(ctx, topics, earliest); err != nil {
		return now, err
	}
	if now.state, err = s.state(ctx); err != nil {
		return now, fmt.Errorf("describe it: %w", err)
	}
	return now, nil
}

func (s *source) committed(ctx context.Context) (offsets, error) {
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group = s.Group
	response, err := request.RequestWith(ctx, s.client)
	if err != nil {
		return nil, err
	}
	err = kerr.ErrorForCode(response.ErrorCode)
	found := offsets{}
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			if err = cmp.Or(err, kerr.ErrorForCode(p.ErrorCode)); p.Offset >= 0 {
				found[partition{topic.Topic, p.Partition}] = p.Offset
			}
		}
	}
	return found, err
}

// topics are those of the block, or else those in which the group has an offset.
func (s *source) topics(ctx context.Context, committed offsets) ([]kmsg.MetadataResponseTopic, error) {
	names := slices.Clone(s.Topics)
	if len(names) == 0 {
		for p := range committed {
			names = append(names, p.topic)
		}
	}
	slices.Sort(names)
	request := kmsg.NewPtrMetadataRequest()
	for _, name := range slices.Compact(names) {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	response, err := s.client.RequestCachedMetadata(ctx, request, metadataAge)
	if err != nil {
		return nil, fmt.Errorf("find its topics: %w", err)
	}
	for _, topic := range response.Topics {
		if topic.Topic == nil {
			return nil, errors.New("find its topics: one has no name")
		}
		if err := kerr.ErrorForCode(topic.ErrorCode); err != nil {
			return nil, fmt.Errorf("find topic %q: %w", *topic.Topic, err)
		}
	}
	return response.Topics, nil
}

func (s *source) list(ctx context.Context, topics []kmsg.MetadataResponseTopic, which int64) (offsets, error) {
	request := kmsg.NewPtrListOffsetsRequest()
	for _, topic := range topics {
		wanted := kmsg.ListOffsetsRequestTopic{Topic: *topic.Topic}
		for _, p := range topic.Partitions {
			at := kmsg.NewListOffsetsRequestTopicPartition()
			at.Partition, at.Timestamp = p.Partition, which
			wanted.Partitions = append(wanted.Partitions, at)
		}
		request.Topics = append(request.Topics, wanted)
	}
	response, err := request.RequestWith(ctx, s.client)
	if err != nil {
		return nil, fmt.Errorf("list offsets: %w", err)
	}
	found := offsets{}
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			name := partition{topic.Topic, p.Partition}
			if err := kerr.ErrorForCode(p.ErrorCode); err != nil {
				return nil, fmt.Errorf("list the offsets of %s: %w", name, err)
			}
			found[name] = p.Offset
		}
	}
	return found, nil
}

// state asks in the way of the classic protocol, which knows no group of Kafka 4's.
func (s *source) state(ctx context.Context) (string, error) {
	classic, err := (&kmsg.DescribeGroupsRequest{Groups: []string{s.Group}}).RequestWith(ctx, s.client)
	if err != nil || len(classic.Groups) == 0 {
		return "", err
	}
	group := classic.Groups[0]
	if group.State != dead && group.ErrorCode != kerr.GroupIDNotFound.Code {
		return group.State, kerr.ErrorForCode(group.ErrorCode)
	}
	modern, err := (&kmsg.ConsumerGroupDescribeRequest{Groups: []string{s.Group}}).RequestWith(ctx, s.client)
	if err != nil || len(modern.Groups) == 0 {
		return "", err
	}
	return modern.Groups[0].State, kerr.ErrorForCode(modern.Groups[0].ErrorCode)
}
