// Package schema decodes an HCL block from a list of its fields.
//
// A field is declared once, with where its value goes. Decoding never stops at
// a mistake: it logs it, and remembers what the mistake leaves in doubt, so
// that later checks can stay silent about it. It knows none of vrb's blocks.
package schema

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// Converter turns a known, unmarked value other than null into a Go value.
// Its error says what was expected, and does not quote the value.
type Converter[T any] func(cty.Value) (T, error)

// ErrInDoubt is a converter's answer when another mistake, already logged,
// keeps it from judging a value.
var ErrInDoubt = errors.New("in doubt")

// Field is an attribute or a type of nested block.
type Field struct {
	name    string
	isBlock bool
	labels  []string
	example string // of a required field
	secret  bool
	set     func(cty.Value) error
	expr    *hcl.Expression
	suspect func(text string) (advice string)
}

// Attr declares an attribute. Where it is absent, null or wrong, *to is left as it is.
func Attr[T any](name string, to *T, convert Converter[T]) Field {
	return Field{name: name, set: func(value cty.Value) error {
		converted, err := convert(value)
		if err == nil {
			*to = converted
		}
		return err
	}}
}

// Expr declares an attribute that the caller evaluates.
func Expr(name string, to *hcl.Expression) Field { return Field{name: name, expr: to} }

// Nested declares a type of block, with the names of its labels.
func Nested(name string, labels ...string) Field {
	return Field{name: name, isBlock: true, labels: labels}
}

// Required makes it a mistake to leave the field out. The example is the HCL
// of a value, or of a block's body.
func (f Field) Required(example string) Field {
	f.example = example
	return f
}

// Secret lets the attribute take a sensitive value, and keeps any value that
// it has out of messages.
func (f Field) Secret() Field {
	f.secret = true
	return f
}

// Suspect adds a warning for each valid value that the function has advice on.
func (f Field) Suspect(advise func(text string) string) Field {
	f.suspect = advise
	return f
}

func bodySchema(fields []Field) *hcl.BodySchema {
	var schema hcl.BodySchema
	for _, f := range fields {
		if f.isBlock {
			schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: f.name, LabelNames: f.labels})
		} else {
			schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: f.name})
		}
	}
	return &schema
}
