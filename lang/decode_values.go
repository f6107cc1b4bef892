package lang

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/vrebalance/vrb/lang/internal/report"
	"github.com/vrebalance/vrb/lang/internal/schema"
	"github.com/vrebalance/vrb/lang/internal/scope"
)

// leastLimit is the kernel's smallest quota: 1 ms in a period of 100 ms.
const leastLimit Millicores = 10

// The kinds of value that several blocks take.
var (
	asCPU        = schema.Parsed(parseCPU)
	asDuration   = schema.Parsed(parseDuration)
	asBytes      = schema.Parsed(parseBytes)
	asShare      = schema.Parsed(parseShare)
	asPercentile = schema.Parsed(parsePercentile)
	asNumber     = schema.Converter[float64](schema.Number)
	asInt        = schema.Converter[int](schema.Whole[int])

	asLimit            = asCPU.Where(func(m Millicores) bool { return m >= leastLimit }, `the kernel's smallest limit is "10m"`)
	asPositiveDuration = asDuration.Where(positive[time.Duration], "it must be above 0")
	asPositiveNumber   = asNumber.Where(positive[float64], "it must be above 0")
	asBandwidth        = schema.Parsed(parseBandwidth).Where(positive[Bandwidth], "it must be above 0")
	asFactor           = asNumber.Where(func(n float64) bool { return n >= 0 }, "it cannot be negative")
)

func positive[T ~int | ~int64 | ~float64](n T) bool { return n > 0 }

func distinct[T comparable](items []T) bool {
	seen := make(map[T]bool, len(items))
	for _, item := range items {
		seen[item] = true
	}
	return len(seen) == len(items)
}

// asNonNegative takes a number small enough that sums of it stay finite.
func asNonNegative[T ~float64](advice string) schema.Converter[T] {
	asBounded := asNumber.Where(func(n float64) bool { return n >= 0 }, advice).Where(func(n float64) bool { return n <= 1e15 }, errTooLarge.Error())
	return func(value cty.Value) (T, error) {
		number, err := asBounded(value)
		return T(number), err
	}
}

// asPath takes a file's name, relative to the configuration.
func (d *decoder) asPath(value cty.Value) (string, error) {
	path, _ := schema.String[string](value)
	switch {
	case path == "":
		return "", errors.New("expected a file's path")
	case strings.HasPrefix(path, "~/"):
		return "", errors.New("vrb does not expand ~, so write the path in full")
	}
	return d.dir.resolve(path), nil
}

// decodeWithTLS decodes a block that takes TLS files beside its own fields.
func (d *decoder) decodeWithTLS(b *schema.Block, tls *TLS, fields ...schema.Field) {
	b.Decode(append(fields,
		schema.Attr("ca_file", &tls.CAFile, d.asPath),
		schema.Attr("cert_file", &tls.CertFile, d.asPath),
		schema.Attr("key_file", &tls.KeyFile, d.asPath),
	)...)
	b.Needs("cert_file", "key_file")
	b.Needs("key_file", "cert_file")
}

// names are the blocks of one type that can be referred to.
type names struct {
	kind     string
	sorted   []string
	complete bool              // false if a mistake may have hidden one
	advice   map[string]string // by a wrong name, which every instance of a block may repeat
}

func namesOf(kind string, complete bool, blocks []*schema.Block) names {
	labels := make([]string, len(blocks))
	for i, b := range blocks {
		labels[i] = b.Label
	}
	slices.Sort(labels)
	return names{kind, slices.Compact(labels), complete, map[string]string{}}
}

func (n names) namespace() cty.Value {
	members := make(map[string]cty.Value, len(n.sorted))
	for _, name := range n.sorted {
		members[name] = scope.Reference{Kind: n.kind, Name: name}.Value()
	}
	return scope.Namespace(members, n.complete)
}

// asName takes a reference to one of the blocks, or its name as a string.
func (n names) asName(value cty.Value) (string, error) {
	ref, isReference := scope.AsReference(value)
	if value.Type() == cty.String {
		ref, isReference = scope.Reference{Kind: n.kind, Name: value.AsString()}, true
	}
	_, declared := slices.BinarySearch(n.sorted, ref.Name)
	switch {
	case !isReference || ref.Kind != n.kind:
		return "", fmt.Errorf(`expected one %[1]s, as in %[1]s.NAME, or %[1]s.NAME["KEY"] where it has for_each`, n.kind)
	case declared:
		return ref.Name, nil
	case !n.complete:
		return "", schema.ErrInDoubt
	}
	if n.advice[ref.Name] == "" {
		n.advice[ref.Name] = report.Suggest(strings.TrimPrefix(ref.Name, n.kind+"."), n.sorted)
	}
	return "", fmt.Errorf("there is no such %s. %s", n.kind, n.advice[ref.Name])
}
