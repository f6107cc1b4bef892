package redis

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gomodule/redigo/redis"

	"github.com/vrebalance/vrb/lang/similar"
	"github.com/vrebalance/vrb/state/record"
)

var (
	errTooOld   = errors.New("the server does not count a stream's entries; Redis 7 and later do")
	errNotRedis = errors.New("the reply is not that of XINFO")
)

// snapshot is a stream and one of its groups.
type snapshot struct {
	added, length int64
	first, last   entryID // that it holds, and that it was ever given
	deleted       entryID // the highest that XDEL has removed

	delivered entryID
	lag       record.Maybe[int64] // Redis's count of the entries not yet delivered
	pending   int64               // delivered but not acknowledged
}

// removed is how many entries were trimmed or deleted.
func (s snapshot) removed() int64 { return s.added - s.length }

// entryID is milliseconds and a sequence number.
type entryID [2]uint64

func (id entryID) before(other entryID) bool { return slices.Compare(id[:], other[:]) < 0 }

// fields is a reply of names and values. The first mistake in reading them is kept.
type fields struct {
	values map[string]any
	err    error
}

func fieldsOf(reply any) *fields {
	list, err := redis.Values(reply, nil)
	f := &fields{values: make(map[string]any, len(list)/2), err: err}
	for i := 0; i+1 < len(list); i += 2 {
		name, _ := list[i].([]byte)
		f.values[string(name)] = list[i+1]
	}
	return f
}

func (f *fields) text(name string) string {
	text, _ := f.values[name].([]byte)
	return string(text)
}

func (f *fields) count(name string) int64 {
	n, ok := f.values[name].(int64)
	if !ok {
		f.err = cmp.Or(f.err, errNotRedis)
	}
	return n
}

func (f *fields) id(name string) (id entryID) {
	milliseconds, sequence, _ := strings.Cut(f.text(name), "-")
	for i, part := range []string{milliseconds, sequence} {
		var err error
		if id[i], err = strconv.ParseUint(part, 10, 64); err != nil {
			f.err = cmp.Or(f.err, errNotRedis)
		}
	}
	return id
}

// parseSnapshot takes the replies to XINFO STREAM and XINFO GROUPS.
func parseSnapshot(replies []any, groupName string) (snapshot, error) {
	if len(replies) != 2 {
		return snapshot{}, errNotRedis
	}
	stream := fieldsOf(replies[0])
	if stream.values["entries-added"] == nil {
		return snapshot{}, cmp.Or(stream.err, errTooOld)
	}
	group, err := findGroup(replies[1], groupName)
	if err != nil {
		return snapshot{}, err
	}
	s := snapshot{
		added: stream.count("entries-added"), length: stream.count("length"),
		first: stream.id("recorded-first-entry-id"), last: stream.id("last-generated-id"), deleted: stream.id("max-deleted-entry-id"),
		delivered: group.id("last-delivered-id"), pending: group.count("pending"),
	}
	s.lag.Value, s.lag.Known = group.values["lag"].(int64)
	return s, cmp.Or(stream.err, group.err)
}

func findGroup(reply any, name string) (*fields, error) {
	groups, err := redis.Values(reply, nil)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range groups {
		group := fieldsOf(entry)
		if group.text("name") == name {
			return group, nil
		}
		names = append(names, group.text("name"))
	}
	return nil, fmt.Errorf("it has no group %q; on offer: %s", name, cmp.Or(strings.Join(similar.Closest(name, names), ", "), "none"))
}
