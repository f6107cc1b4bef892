package manual

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
)

func TestTroubleshootingQuotesRealMessages(t *testing.T) {
	said, p := literals(t), readPage(t, "docs/troubleshooting.md")
	rows := descendants[*tables.TableRow](p.root)
	if len(rows) == 0 {
		t.Fatal("the page has no table")
	}
	for _, row := range rows {
		for _, span := range descendants[*ast.CodeSpan](row.FirstChild()) {
			message := p.words(span)
			for part := range strings.SplitSeq(message.text, "…") {
				if !strings.Contains(said, part) {
					t.Errorf("%s: vrb never says %q", message.place, part)
				}
			}
		}
	}
}

// literals joins the strings in vrb's source, so that a message written over two lines is whole.
func literals(t *testing.T) string {
	var all strings.Builder
	files := os.DirFS(repository)
	for _, folder := range []string{"cmd", "engine", "lang", "plan", "providers", "state"} {
		err := fs.WalkDir(files, folder, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
				return err
			}
			source, err := fs.ReadFile(files, name)
			writeLiterals(&all, source)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return all.String()
}

func writeLiterals(out *strings.Builder, source []byte) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		if kind == token.STRING {
			value, _ := strconv.Unquote(text) // it has compiled
			out.WriteString(value)
		}
	}
}
