package schema

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/dynblock"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// errUnknownForEach stops the expansion of a dynamic block, and is never logged.
var errUnknownForEach = &hcl.Diagnostic{Severity: hcl.DiagError}

// Instance gives a copy of the block to decode in a context, with its dynamic
// blocks expanded.
func (b *Block) Instance(label string, ctx *hcl.EvalContext) *Block {
	body := dynblock.Expand(b.Body, ctx, dynblock.OptCheckForEach(b.checkForEach))
	return &Block{Type: b.Type, Label: label, Range: b.Range, Body: body, Context: ctx, Log: b.Log, source: b.Body}
}

func (b *Block) checkForEach(value cty.Value, expr hcl.Expression, _ *hcl.EvalContext) hcl.Diagnostics {
	switch {
	case !value.IsKnown():
		return hcl.Diagnostics{errUnknownForEach}
	case value.IsMarked():
		return hcl.Diagnostics{{
			Severity: hcl.DiagError,
			Summary:  "Sensitive value not allowed",
			Detail:   "The blocks that for_each makes show in plans. If the value is no secret, wrap it in nonsensitive().",
			Subject:  expr.Range().Ptr(),
		}}
	case b.Log.Stopped():
		return hcl.Diagnostics{errUnknownForEach}
	}
	return nil
}

// followsFromUnknown reports whether a dynamic block failed only because of a
// mistake elsewhere.
func followsFromUnknown(diag *hcl.Diagnostic) bool {
	if diag.Summary == "Invalid dynamic block label" {
		label, _ := diag.Expression.Value(diag.EvalContext)
		return !label.IsKnown()
	}
	return diag == errUnknownForEach
}

// inDynamicHeader reports whether a name stands in a dynamic block but outside
// its content, where the fields are HCL's and not ours.
func (b *Block) inDynamicHeader(name hcl.Range) bool {
	body, isNative := b.source.(*hclsyntax.Body)
	if !isNative {
		return false
	}
	inDynamic := false
	for _, block := range body.BlocksAtPos(name.Start) {
		if block.Body.(*hclsyntax.Body).SrcRange.ContainsPos(name.Start) {
			inDynamic = block.Type == "dynamic"
		}
	}
	return inDynamic
}
