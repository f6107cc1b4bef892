// Package bound keeps what a configuration can cost within stated limits.
//
// HCL's parser recurses without end and its evaluator counts nothing, so source
// is checked before it is parsed, and every expression is metered. The limits
// count and never time, so a configuration passes or fails alike on any machine.
package bound

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/hashicorp/hcl/v2"
)

// docs/size-limits.md states each of these.
const (
	maxDepth       = 200
	maxStringParts = 20_000
	maxDigits      = 1000
	maxExponent    = 1000 // of ten
	maxElements    = 100_000
	maxSize        = 1_000_000
	maxSteps       = 20_000_000
	maxBlocks      = 50_000
)

// What counts as one step or more, so that steps take about the same time.
const (
	bytesPerStep       = 16
	stepsPerSetEntry   = 8 // each reading of a set sorts it
	stepsPerExpression = 5
	stepsPerCall       = 10
	stepsPerMistake    = 20
	stepsPerBlock      = 20
)

// excess is a limit that was passed.
type excess struct{ summary, advice string }

func (e *excess) Error() string { return e.advice }

func isExcess(err error) bool {
	_, is := errors.AsType[*excess](err)
	return is
}

func (e *excess) at(place hcl.Range) *hcl.Diagnostic {
	diag := &hcl.Diagnostic{Severity: hcl.DiagError, Summary: e.summary, Detail: e.advice, Extra: e}
	if place.Filename != "" {
		diag.Subject = &place
	}
	return diag
}

func newExcess(summary, advice string, limit int64) *excess {
	return &excess{summary, fmt.Sprintf(advice, humanize.Comma(limit))}
}

var (
	errTooDeep    = newExcess("Nested too deeply", "Blocks, brackets, templates and chains of operators may nest at most %s deep. Move a part into a local.", maxDepth)
	errLongString = newExcess("String is too long", "A string or heredoc may have at most %s lines and interpolations. Split it.", maxStringParts)
	errLongNumber = newExcess("Number is too long", "A number may have at most %s digits.", maxDigits)
	errHugeNumber = newExcess("Number is out of range", "A number's exponent may be at most %s, up or down.", maxExponent)
	errTooWide    = newExcess("Collection is too large", "A list, set or map may have at most %s elements.", maxElements)
	errTooLarge   = newExcess("Value is too large", "A value may hold at most %s elements in all, counting each 16 bytes of text as one.", maxSize)
	errTooCostly  = newExcess("Configuration takes too much work", "Its expressions may take at most %s steps in all, and pass that here. "+
		"If a loop or a repeated block reads a large value whole, work the result out once in a local, or pick one element with [key].", maxSteps)
)

// Budget is what one run has spent. The zero Budget is ready.
//
// Once a limit is passed, every expression is unknown, so the run ends quickly.
// Neither try nor can hides that.
type Budget struct {
	steps   int
	blocks  map[string]int // by type
	refusal *hcl.Diagnostic
}

// Refusal is the first limit that was passed, or nil.
func (b *Budget) Refusal() *hcl.Diagnostic { return b.refusal }

func (b *Budget) spent() bool { return b.refusal != nil }

// Refusef ends the run at a limit that the caller keeps.
func (b *Budget) Refusef(at hcl.Range, summary, advice string, limit int64) {
	b.refuse(at, newExcess(summary, advice, limit))
}

func (b *Budget) refuse(at hcl.Range, e *excess) {
	if !b.spent() {
		b.refusal = e.at(at)
	}
}

func (b *Budget) spend(at hcl.Range, steps int) {
	if b.steps += steps; b.steps > maxSteps {
		b.refuse(at, errTooCostly)
	}
}

// CountBlocks adds to the blocks of a type, and reports whether the run goes on.
func (b *Budget) CountBlocks(at hcl.Range, blockType string, more int) bool {
	if b.blocks == nil {
		b.blocks = map[string]int{}
	}
	if b.blocks[blockType] += more; b.blocks[blockType] > maxBlocks {
		b.Refusef(at, "Too many "+blockType+" blocks", "A configuration may have at most %s blocks of one type, "+
			"with for_each and dynamic expanded. Split it between directories.", maxBlocks)
	}
	return !b.spent()
}

// Expand pays for dynamic blocks before they are made, and reports whether the run goes on.
func (b *Budget) Expand(at hcl.Range, blocks int) bool {
	b.spend(at, blocks*stepsPerBlock)
	return !b.spent()
}
