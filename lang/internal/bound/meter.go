package bound

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// metered is an expression that pays for its value. It passes for parentheses,
// since only HCL's own types can stand in its syntax tree.
type metered struct {
	hclsyntax.ParenthesesExpr
	budget  *Budget
	operand bool // its value is to be read as a number
}

func (m *metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if m.budget.spent() {
		return cty.DynamicVal, nil
	}
	if _, isCall := m.Expression.(*hclsyntax.FunctionCallExpr); isCall {
		m.budget.spend(m.SrcRange, stepsPerCall)
	}
	value, diags := m.Expression.Value(ctx)
	if m.operand {
		if e := checkOperand(value); e != nil {
			m.budget.refuse(m.SrcRange, e)
		}
	}
	return m.budget.pay(m.SrcRange, value, diags)
}

// UnwrapExpression lets HCL read a type or a list of labels without evaluating it.
func (m *metered) UnwrapExpression() hcl.Expression { return m.Expression }

func (b *Budget) pay(at hcl.Range, value cty.Value, diags hcl.Diagnostics) (cty.Value, hcl.Diagnostics) {
	for _, diag := range diags {
		if call, failed := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diag); failed {
			if e, refused := errors.AsType[*excess](call.FunctionCallError()); refused {
				b.refuse(at, e)
			}
		}
	}
	if !b.spent() {
		weight := weigh(value)
		if weight.excess != nil {
			b.refuse(at, weight.excess)
		}
		b.spend(at, stepsPerExpression+weight.size+len(diags)*stepsPerMistake)
	}
	if b.spent() {
		return cty.DynamicVal, nil
	}
	return value, diags
}

func (b *Budget) meter(expr hclsyntax.Expression) *metered {
	return &metered{ParenthesesExpr: hclsyntax.ParenthesesExpr{Expression: expr, SrcRange: expr.Range()}, budget: b}
}

// meterParts meters every expression under a node, in place.
func (b *Budget) meterParts(root hclsyntax.Node) {
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		operands, others := partsOf(node)
		for _, part := range operands {
			operand := b.meter(*part)
			operand.operand, *part = true, operand
		}
		for _, part := range others {
			if *part != nil {
				*part = b.meter(*part)
			}
		}
		return nil
	})
}

type part = *hclsyntax.Expression

// partsOf gives the expressions that a node evaluates.
func partsOf(node hclsyntax.Node) (operands, others []part) {
	switch n := node.(type) {
	case *hclsyntax.Attribute:
		return nil, []part{&n.Expr}
	case *hclsyntax.ParenthesesExpr:
		return nil, []part{&n.Expression}
	case *hclsyntax.UnaryOpExpr:
		return []part{&n.Val}, nil
	case *hclsyntax.BinaryOpExpr:
		if n.Op == hclsyntax.OpEqual || n.Op == hclsyntax.OpNotEqual {
			return nil, []part{&n.LHS, &n.RHS}
		}
		return []part{&n.LHS, &n.RHS}, nil
	case *hclsyntax.ConditionalExpr:
		return nil, []part{&n.Condition, &n.TrueResult, &n.FalseResult}
	case *hclsyntax.ForExpr:
		return nil, []part{&n.CollExpr, &n.KeyExpr, &n.ValExpr, &n.CondExpr}
	case *hclsyntax.FunctionCallExpr:
		return nil, each(n.Args)
	case *hclsyntax.TupleConsExpr:
		return nil, each(n.Exprs)
	case *hclsyntax.ObjectConsExpr:
		for i := range n.Items {
			others = append(others, &n.Items[i].KeyExpr, &n.Items[i].ValueExpr)
		}
	case *hclsyntax.TemplateExpr:
		if !n.IsStringLiteral() {
			return nil, each(n.Parts)
		}
	case *hclsyntax.TemplateJoinExpr:
		return nil, []part{&n.Tuple}
	case *hclsyntax.TemplateWrapExpr:
		return nil, []part{&n.Wrapped}
	case *hclsyntax.SplatExpr:
		return nil, []part{&n.Source, &n.Each}
	case *hclsyntax.IndexExpr:
		return nil, append(unlessReference(&n.Collection), &n.Key)
	case *hclsyntax.RelativeTraversalExpr:
		return nil, unlessReference(&n.Source)
	}
	return nil, others
}

func each(exprs []hclsyntax.Expression) []part {
	parts := make([]part, len(exprs))
	for i := range exprs {
		parts[i] = &exprs[i]
	}
	return parts
}

// unlessReference lets node.gw[each.key] pay for one node, and not for them all.
func unlessReference(collection part) []part {
	switch (*collection).(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.IndexExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.AnonSymbolExpr:
		return nil
	default:
		return []part{collection}
	}
}
