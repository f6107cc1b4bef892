package schema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/vrebalance/vrb/lang/internal/report"
)

// Block is a block of source. Its methods tell what [Block.Decode] found.
type Block struct {
	Type    string
	Label   string
	Range   hcl.Range // of its header
	Body    hcl.Body
	Context *hcl.EvalContext // nested blocks take it when they are asked for
	Log     *report.Log

	source  hcl.Body // of the outermost block, before dynamic blocks are expanded
	written map[string]hcl.Range
	doubted map[string]bool
	marked  []string // the fields that hold a sensitive value
	nested  hcl.Blocks
}

// ByLabel orders blocks.
func ByLabel(a, b *Block) int { return strings.Compare(a.Label, b.Label) }

// Empty reports whether no field was written.
func (b *Block) Empty() bool { return len(b.written) == 0 }

// Has reports whether a field was written, rightly or not.
func (b *Block) Has(name string) bool {
	_, written := b.written[name]
	return written
}

// Sure reports whether no mistake touches the fields: each holds what was
// written, or its default.
func (b *Block) Sure(names ...string) bool {
	for _, name := range names {
		if b.doubted[name] {
			return false
		}
	}
	return true
}

// Valid reports whether a field was written, and rightly.
func (b *Block) Valid(name string) bool { return b.Has(name) && b.Sure(name) }

// Lacks reports whether a field was left out, and not just misspelt.
func (b *Block) Lacks(name string) bool { return !b.Has(name) && b.Sure(name) }

// Sensitive reports whether a field holds a sensitive value.
func (b *Block) Sensitive(name string) bool { return slices.Contains(b.marked, name) }

// Doubt silences later checks that depend on a field.
func (b *Block) Doubt(name string) {
	if b.doubted == nil {
		b.doubted = map[string]bool{}
	}
	b.doubted[name] = true
}

// DoubtBlocks puts every type of nested block in doubt.
func (b *Block) DoubtBlocks(fields []Field) {
	for _, f := range fields {
		if f.isBlock {
			b.Doubt(f.name)
		}
	}
}

// At gives the range of a field's value, or else of the block's header.
func (b *Block) At(name string) hcl.Range {
	if at, written := b.written[name]; written {
		return at
	}
	return b.Range
}

// Reject logs a mistake in a field, and puts the field in doubt.
func (b *Block) Reject(name, summary, advice string, args ...any) {
	b.Doubt(name)
	b.Log.Errorf(b.At(name), summary, advice, args...)
}

// Exclusive rejects the second of two fields if both are set.
func (b *Block) Exclusive(first, second string) {
	if b.Has(first) && b.Has(second) {
		b.Reject(second, "Conflicting arguments", "Set %s or %s, but not both.", first, second)
	}
}

// Needs rejects a field that is set without another.
func (b *Block) Needs(name, other string) {
	if b.Has(name) && b.Lacks(other) {
		b.Reject(name, "Missing required argument", "Set %s too, or remove %s.", other, name)
	}
}

// All gives the nested blocks of a type.
func (b *Block) All(blockType string) []*Block {
	var blocks []*Block
	for _, nested := range b.nested.OfType(blockType) {
		block := &Block{Type: blockType, Range: nested.DefRange, Body: nested.Body, Context: b.Context, Log: b.Log, source: b.source}
		if len(nested.Labels) > 0 {
			block.Label = nested.Labels[0]
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// One gives the nested block of a type that may appear once, or nil.
func (b *Block) One(blockType string) *Block {
	blocks := b.All(blockType)
	if len(blocks) == 0 {
		return nil
	}
	for _, extra := range blocks[1:] {
		b.Doubt(blockType)
		b.Log.Errorf(extra.Range, "Duplicate "+blockType+" block",
			"There may be only one, and the first is at %s. Merge them, or remove one.", report.Place(blocks[0].Range))
	}
	return blocks[0]
}

var validName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_-]*$`)

// Named gives the nested blocks of a type whose labels are names, less those
// that repeat one.
func (b *Block) Named(blockType string) []*Block {
	var blocks []*Block
	first := map[string]hcl.Range{}
	for _, block := range b.All(blockType) {
		if at, taken := first[block.Label]; taken {
			b.Log.Errorf(block.Range, "Duplicate "+blockType,
				"The name %q is taken by the %s at %s. Rename or remove one.", block.Label, blockType, report.Place(at))
			continue
		}
		if !validName.MatchString(block.Label) {
			b.Log.Errorf(block.Range, "Invalid "+blockType+" name",
				"%q cannot be a name. Use letters, digits, underscores and dashes, with no dash first.", block.Label)
		}
		first[block.Label] = block.Range
		blocks = append(blocks, block)
	}
	return blocks
}
