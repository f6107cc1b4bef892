package bound

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

type lexer func(src []byte, name string, start hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// checkSource refuses what the parser could not survive. A token takes a
// hundred times its text's memory, so the start of a long file is tried first.
func checkSource(lex lexer, src []byte, name string, start hcl.Pos, outermost level) hcl.Diagnostics {
	const head = 64 << 10
	if len(src) > 4*head {
		// The cut may fall in a comment, whose text must not count.
		if diags := checkSource(lex, slices.Concat(src[:head], []byte(" */")), name, start, outermost); diags != nil {
			return diags
		}
	}
	tokens, mistakes := lex(src, name, start)
	n := nesting{levels: []level{outermost}}
	for _, token := range tokens {
		e := n.read(token)
		switch {
		case e == nil:
		case mistakes.HasErrors() && mistakes[0].Subject.Start.Byte < token.Range.Start.Byte:
			return mistakes[:1] // such as a missing quote, after which text counts as code
		default:
			return hcl.Diagnostics{e.at(token.Range)}
		}
	}
	return nil
}

// level is what lies between a pair of brackets or quotes.
type level struct {
	closer  hclsyntax.TokenType
	chain   int  // operators in the item so far; the parser nests for each
	parts   int  // of a string
	lines   bool // the end of a line ends an item
	body    bool // it holds attributes and blocks
	inValue bool // of an attribute of a body
	tall    bool // it is past its first line
}

var (
	bodyLevel       = level{lines: true, body: true}
	expressionLevel = level{}

	closers = map[hclsyntax.TokenType]hclsyntax.TokenType{
		hclsyntax.TokenOBrace:          hclsyntax.TokenCBrace,
		hclsyntax.TokenOBrack:          hclsyntax.TokenCBrack,
		hclsyntax.TokenOParen:          hclsyntax.TokenCParen,
		hclsyntax.TokenOQuote:          hclsyntax.TokenCQuote,
		hclsyntax.TokenOHeredoc:        hclsyntax.TokenCHeredoc,
		hclsyntax.TokenTemplateInterp:  hclsyntax.TokenTemplateSeqEnd,
		hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
	}
)

// nesting follows how deep the parser and the evaluator would go. Where syntax
// is broken it errs on the deep side.
type nesting struct {
	levels []level
	depth  int                 // the open levels and their chains
	last   hclsyntax.TokenType // less comments and the ends of lines
}

func (n *nesting) read(token hclsyntax.Token) *excess {
	top := &n.levels[len(n.levels)-1]
	switch token.Type {
	case hclsyntax.TokenComment, hclsyntax.TokenNewline:
		if top.lines && bytes.HasSuffix(token.Bytes, []byte("\n")) {
			n.lengthen(top, -top.chain)
			top.inValue, top.tall = false, true
		}
		return nil
	case hclsyntax.TokenNumberLit:
		if len(token.Bytes) > maxDigits {
			return errLongNumber
		}
	case hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit:
		if top.parts++; top.parts > maxStringParts {
			return errLongString
		}
	default:
		n.readSyntax(token, top)
	}
	if n.last = token.Type; n.depth > maxDepth {
		return errTooDeep
	}
	return nil
}

func (n *nesting) readSyntax(token hclsyntax.Token, top *level) {
	switch token.Type {
	case top.closer:
		// A brace in a block's attribute is a mistake, which the parser skips.
		if len(n.levels) > 1 && (!top.inValue || !top.tall) {
			n.depth -= 1 + top.chain
			n.levels = n.levels[:len(n.levels)-1]
		}
	case hclsyntax.TokenComma:
		n.lengthen(top, -top.chain)
	case hclsyntax.TokenEqual:
		top.inValue = top.body
	case hclsyntax.TokenIdent:
		n.readWord(string(token.Bytes), top)
	case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
		hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenQuestion, hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual,
		hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
		n.lengthen(top, 1)
	default:
		if closer, opens := closers[token.Type]; opens {
			n.open(token.Type, closer, top)
		}
	}
}

func (n *nesting) open(opener, closer hclsyntax.TokenType, outer *level) {
	if opener == hclsyntax.TokenOBrack && (n.last == hclsyntax.TokenCBrack || n.last == hclsyntax.TokenIdent || n.last == hclsyntax.TokenNumberLit) {
		n.lengthen(outer, 1) // as in a[b][c]
	}
	braces := opener == hclsyntax.TokenOBrace
	n.levels = append(n.levels, level{closer: closer, lines: braces, body: braces && outer.body && !outer.inValue})
	n.depth++
}

func (n *nesting) readWord(word string, top *level) {
	switch {
	case n.last == hclsyntax.TokenOBrace && word == "for" && !top.body:
		top.lines = false
	case n.last != hclsyntax.TokenTemplateControl || len(n.levels) < 2:
	case word == "if" || word == "for":
		n.lengthen(&n.levels[len(n.levels)-2], 1)
	case word == "endif" || word == "endfor":
		text := &n.levels[len(n.levels)-2]
		n.lengthen(text, -min(text.chain, 1))
	}
}

func (n *nesting) lengthen(l *level, by int) { l.chain, n.depth = l.chain+by, n.depth+by }

// checkJSON is [checkSource] for JSON, whose scanner HCL keeps to itself.
func checkJSON(src []byte) (hcl.Pos, *excess) {
	var open []byte
	digits := 0
	for i := 0; i < len(src); i++ {
		c := src[i]
		if digits++; c < '0' || c > '9' {
			digits = 0
		}
		switch {
		case c == '"':
			for i++; i < len(src) && src[i] != '"' && src[i] >= ' '; i++ {
				if src[i] == '\\' {
					i++
				}
			}
		case c == '[':
			open = append(open, ']')
		case c == '{':
			open = append(open, '}')
		case len(open) > 0 && c == open[len(open)-1]:
			open = open[:len(open)-1]
		}
		switch {
		case len(open) > maxDepth:
			return position(src, i), errTooDeep
		case digits > maxDigits:
			return position(src, i), errLongNumber
		}
	}
	return hcl.Pos{}, nil
}

func position(src []byte, offset int) hcl.Pos {
	before := src[:offset]
	return hcl.Pos{Byte: offset, Line: 1 + bytes.Count(before, []byte("\n")), Column: offset - bytes.LastIndexByte(before, '\n')}
}
