package bound

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const longestWord = 1000 // bytes

// jsonFile translates a JSON file's values to native syntax. HCL would parse
// the templates in them at each use, out of the meter's reach.
type jsonFile struct {
	budget *Budget
	native map[int]translation // by a value's first byte
}

type translation struct {
	expr  hclsyntax.Expression
	diags hcl.Diagnostics
}

func (f *jsonFile) translated(value hcl.Expression) translation {
	t, done := f.native[value.Range().Start.Byte]
	if !done {
		expr := t.translate(value)
		f.budget.meterParts(expr)
		t.expr = f.budget.meter(expr)
		f.native[value.Range().Start.Byte] = t
	}
	return t
}

func (t *translation) translate(value hcl.Expression) hclsyntax.Expression {
	at := value.Range()
	if elements, notList := hcl.ExprList(value); notList == nil {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at, OpenRange: value.StartRange()}
		for _, element := range elements {
			tuple.Exprs = append(tuple.Exprs, t.translate(element))
		}
		return tuple
	}
	if pairs, notMap := hcl.ExprMap(value); notMap == nil {
		return &hclsyntax.ObjectConsExpr{Items: t.items(pairs), SrcRange: at, OpenRange: value.StartRange()}
	}
	constant, _ := value.Value(nil) // with no context, a string is only text
	if text, _ := textOf(constant); strings.Contains(text, "${") || strings.Contains(text, "%{") {
		return t.template([]byte(text), at)
	}
	return &hclsyntax.LiteralValueExpr{Val: constant, SrcRange: at}
}

func (t *translation) items(pairs []hcl.KeyValuePair) (items []hclsyntax.ObjectConsItem) {
	first := make(map[string]hcl.Range, len(pairs))
	for _, pair := range pairs {
		key, _ := pair.Key.Value(nil)
		if at, taken := first[key.AsString()]; taken {
			t.diags = append(t.diags, &hcl.Diagnostic{
				Severity: hcl.DiagError, Summary: "Duplicate object attribute", Subject: pair.Key.Range().Ptr(),
				Detail: fmt.Sprintf("An attribute named %q was already defined at %s.", key.AsString(), at),
			})
		}
		first[key.AsString()] = pair.Key.Range()
		items = append(items, hclsyntax.ObjectConsItem{KeyExpr: t.translate(pair.Key), ValueExpr: t.translate(pair.Value)})
	}
	return items
}

func (t *translation) template(src []byte, at hcl.Range) (expr hclsyntax.Expression) {
	afterQuote := hcl.Pos{Line: at.Start.Line, Column: at.Start.Column + 1, Byte: at.Start.Byte + 1}
	diags := checkSource(hclsyntax.LexTemplate, src, at.Filename, afterQuote, expressionLevel)
	if diags == nil {
		expr, diags = hclsyntax.ParseTemplate(src, at.Filename, afterQuote)
	}
	if t.diags = append(t.diags, diags...); diags.HasErrors() {
		return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: at}
	}
	return expr
}

// jsonValue is a metered expression of a JSON file.
type jsonValue struct {
	hcl.Expression
	file *jsonFile
}

func (v jsonValue) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if ctx == nil {
		constant, diags := v.Expression.Value(nil)
		return v.file.budget.pay(v.Range(), constant, diags)
	}
	t := v.file.translated(v.Expression)
	if t.diags != nil {
		return cty.DynamicVal, t.diags
	}
	return t.expr.Value(ctx)
}

func (v jsonValue) Variables() []hcl.Traversal {
	return hclsyntax.Variables(v.file.translated(v.Expression).expr)
}

// ExprList gives the labels of a dynamic block.
func (v jsonValue) ExprList() []hcl.Expression {
	elements, _ := hcl.ExprList(v.Expression)
	for i, element := range elements {
		elements[i] = jsonValue{element, v.file}
	}
	return elements
}

// ExprCall reads a type such as "list(string)".
func (v jsonValue) ExprCall() *hcl.StaticCall {
	constant, _ := v.Expression.Value(nil)
	text, _ := textOf(constant)
	expr, diags := v.file.budget.ParseExpression([]byte(text), v.Range().Filename, v.Range().Start)
	if diags.HasErrors() {
		return nil
	}
	call, _ := hcl.ExprCall(expr)
	return call
}

// AsTraversal reads a word, such as a type or an iterator's name.
func (v jsonValue) AsTraversal() hcl.Traversal {
	if at := v.Range(); at.End.Byte-at.Start.Byte > longestWord {
		return nil
	}
	traversal, _ := hcl.AbsTraversalForExpr(v.Expression)
	return traversal
}

// jsonBody hands out metered expressions.
type jsonBody struct {
	hcl.Body
	file *jsonFile
}

func (b jsonBody) Content(schema *hcl.BodySchema) (*hcl.BodyContent, hcl.Diagnostics) {
	content, diags := b.Body.Content(schema)
	return b.content(content), diags
}

func (b jsonBody) PartialContent(schema *hcl.BodySchema) (*hcl.BodyContent, hcl.Body, hcl.Diagnostics) {
	content, rest, diags := b.Body.PartialContent(schema)
	return b.content(content), jsonBody{rest, b.file}, diags
}

func (b jsonBody) JustAttributes() (hcl.Attributes, hcl.Diagnostics) {
	attrs, diags := b.Body.JustAttributes()
	return b.attributes(attrs), diags
}

func (b jsonBody) content(content *hcl.BodyContent) *hcl.BodyContent {
	b.attributes(content.Attributes)
	for _, block := range content.Blocks {
		block.Body = jsonBody{block.Body, b.file}
	}
	return content
}

func (b jsonBody) attributes(attrs hcl.Attributes) hcl.Attributes {
	for _, attr := range attrs {
		attr.Expr = jsonValue{attr.Expr, b.file}
	}
	return attrs
}
