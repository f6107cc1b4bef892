package storm

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/thrift/lib/go/thrift"
)

const (
	maxReplyBytes  = 16 << 20
	maxReplyValues = 1_000_000 // one byte can stand for a map
	maxReplyDepth  = 32
)

// message is a Thrift struct by field number. init needs a dozen fields of
// Storm's interface, and the code generated for all of it is far larger than this.
//
// A value is a string, a float64, a message, a []any or an [entries].
type message map[int16]any

// entries are a Thrift map, whose keys may be structs.
type entries []entry

type entry struct{ key, value any }

// as gives the zero value for what is missing, or of another type.
func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func (e entries) at(key string) any {
	for _, entry := range e {
		if as[string](entry.key) == key {
			return entry.value
		}
	}
	return nil
}

// arguments are those of a call, which are all strings.
type arguments []string

func (a arguments) Write(ctx context.Context, p thrift.TProtocol) error {
	err := p.WriteStructBegin(ctx, "arguments")
	for i, text := range a {
		err = errors.Join(err, p.WriteFieldBegin(ctx, "", thrift.STRING, int16(i+1)), p.WriteString(ctx, text), p.WriteFieldEnd(ctx))
	}
	return errors.Join(err, p.WriteFieldStop(ctx), p.WriteStructEnd(ctx))
}

// decoder reads one reply in the binary protocol, where nothing marks an end but that of a struct.
type decoder struct {
	*thrift.TBinaryProtocol
	values int
}

func (d *decoder) value(ctx context.Context, kind thrift.TType, depth int) (any, error) {
	if d.values++; d.values > maxReplyValues {
		return nil, errors.New("the reply has more than 1,000,000 values")
	}
	if depth > maxReplyDepth {
		return nil, fmt.Errorf("the reply is nested more than %d deep", maxReplyDepth)
	}
	switch kind {
	case thrift.STRING:
		return d.ReadString(ctx)
	case thrift.DOUBLE:
		return d.ReadDouble(ctx)
	case thrift.I32:
		n, err := d.ReadI32(ctx)
		return float64(n), err
	case thrift.I64:
		n, err := d.ReadI64(ctx)
		return float64(n), err
	case thrift.STRUCT:
		return d.message(ctx, depth+1)
	case thrift.LIST, thrift.SET:
		return d.list(ctx, depth+1)
	case thrift.MAP:
		return d.entries(ctx, depth+1)
	default:
		return nil, d.Skip(ctx, kind)
	}
}

func (d *decoder) message(ctx context.Context, depth int) (message, error) {
	m := message{}
	for {
		_, kind, field, err := d.ReadFieldBegin(ctx)
		if err != nil || kind == thrift.STOP {
			return m, err
		}
		if m[field], err = d.value(ctx, kind, depth); err != nil {
			return nil, err
		}
	}
}

func (d *decoder) list(ctx context.Context, depth int) (list []any, err error) {
	kind, size, err := d.ReadListBegin(ctx)
	for err == nil && len(list) < size {
		var element any
		element, err = d.value(ctx, kind, depth)
		list = append(list, element)
	}
	return list, err
}

func (d *decoder) entries(ctx context.Context, depth int) (all entries, err error) {
	keyKind, valueKind, size, err := d.ReadMapBegin(ctx)
	for err == nil && len(all) < size {
		var e entry
		if e.key, err = d.value(ctx, keyKind, depth); err == nil {
			e.value, err = d.value(ctx, valueKind, depth)
		}
		all = append(all, e)
	}
	return all, err
}
