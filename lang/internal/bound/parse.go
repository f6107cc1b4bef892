package bound

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
)

// ParseConfig is HCL's, within the limits. The file is never nil.
func ParseConfig(src []byte, name string) (*hcl.File, hcl.Diagnostics) {
	if diags := checkSource(hclsyntax.LexConfig, src, name, hcl.InitialPos, bodyLevel); diags != nil {
		return &hcl.File{}, diags
	}
	return hclsyntax.ParseConfig(src, name, hcl.InitialPos)
}

// ParseJSON is HCL's, within the limits. The file is never nil.
func ParseJSON(src []byte, name string) (*hcl.File, hcl.Diagnostics) {
	if pos, e := checkJSON(src); e != nil {
		return &hcl.File{}, hcl.Diagnostics{e.at(hcl.Range{Filename: name, Start: pos, End: pos})}
	}
	return json.Parse(src, name)
}

// ParseExpression is HCL's, within the limits.
func (b *Budget) ParseExpression(src []byte, name string, start hcl.Pos) (hcl.Expression, hcl.Diagnostics) {
	if diags := checkSource(hclsyntax.LexExpression, src, name, start, expressionLevel); diags != nil {
		if e, passed := diags[0].Extra.(*excess); passed { // its callers take any mistake for bad syntax
			b.refuse(*diags[0].Subject, e)
		}
		return nil, diags
	}
	return hclsyntax.ParseExpression(src, name, start)
}
