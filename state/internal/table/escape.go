package table

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// formulaLeads begin a formula in one spreadsheet or another, or in one locale or another.
const formulaLeads = `=+@|%＝＋－＠−-`

// A spreadsheet that splits at semicolons, tabs or line ends finds cells inside ours.
var (
	innerFormula        = regexp.MustCompile(`([;\t\r\n])(['" ]*[` + formulaLeads + `])`)
	escapedInnerFormula = regexp.MustCompile(`([;\t\r\n])'(['" ]*[` + formulaLeads + `])`)
)

const innerBreaks = ";\t\r\n"

// Escape keeps a spreadsheet from running a text, or a part of it, as a formula.
func Escape(text string) string {
	if strings.ContainsAny(text, innerBreaks) {
		text = innerFormula.ReplaceAllString(text, "$1'$2")
	}
	if first, _ := utf8.DecodeRuneInString(text); first == '\'' || isBlank(first) || strings.ContainsRune(formulaLeads, first) {
		return "'" + text
	}
	return text
}

// Unescape undoes [Escape].
func Unescape(cell string) string {
	if cell = strings.TrimPrefix(cell, "'"); strings.ContainsAny(cell, innerBreaks) {
		return escapedInnerFormula.ReplaceAllString(cell, "$1$2")
	}
	return cell
}
