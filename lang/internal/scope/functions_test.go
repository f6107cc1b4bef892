package scope

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/vrebalance/vrb/lang/internal/bound"
)

// withinLimits are expressions that no limit may refuse.
var withinLimits = []string{
	`[for k, v in {a = 1, "b" = "2", (var.text) = null} : "${k}=${v}" if v != null]`,
	`{for v in ["a", "b", "a"] : v => upper(v)...}`,
	`[{a = [1]}, {a = [2]}][*].a[0]`,
	`"%{for n in range(3)}%{if n > 0}${-n * 2}%{else}!%{endif}%{endfor} $${x}"`,
	`[toset(["b", 1, "b"]), toset([]), toset(null), tolist([[1], ["a"]]), tolist([null, 1]), tomap({a = {b = 1}}), tomap({a = 1, b = true})]`,
	`[toset([var.secret]), tolist([var.unknown, 1]), toset(var.unknown), join("-", [var.secret, 1])]`,
	`[distinct([2, 1, 2]), distinct([]), distinct([{a = 1}, {a = 1}, {a = 2}]), sort([10, "9"]), setunion([1], ["a"])]`,
	`[format("%5.2f%%%[1]v %s", 1, "1e600000000"), formatlist("%s-%03d", ["a", "b"], 7), setproduct(["a"], [1, 2])]`,
	`[regexall("(a)(b)?", "aab"), regexreplace("ab", "(a)", "$1$1"), indent(2, "a\nb"), jsondecode("[[1]]"), csvdecode("a\n1")]`,
	`[try(var.none, 1), can(tonumber("x")), true ? [1] : [], false || true, {"1e600000000" = 1}["1e600000000"], max([1, 2]...)]`,
	`sort([{}])`, `toset(1)`,
	strings.Repeat("[", 190) + strings.Repeat("]", 190),
	"[" + strings.Repeat("-1,", 500) + "]",
	"{\n" + strings.Repeat("a : -1 # "+strings.Repeat("(", 300)+"\n", 300) + "}",
	`"` + strings.Repeat("%{if true}-(%{endif}", 300) + `"`,
}

// Some of cty's functions have quicker stand-ins.
func FuzzStandInsChangeNoValue(f *testing.F) {
	variables := map[string]cty.Value{"var": cty.ObjectVal(map[string]cty.Value{
		"text": cty.StringVal("x"), "secret": cty.StringVal("s").Mark(sensitive{}), "unknown": cty.DynamicVal,
	})}
	ours, theirs := &hcl.EvalContext{Variables: variables, Functions: functions}, &hcl.EvalContext{Variables: variables, Functions: maps.Clone(library)}
	theirs.Functions["distinct"] = stdlib.DistinctFunc
	theirs.Functions["tolist"] = stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType))
	theirs.Functions["tomap"] = stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType))
	theirs.Functions["toset"] = stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType))
	for _, text := range withinLimits {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, diags := bound.ParseConfig([]byte("a = "+text), "a")
		if diags.HasErrors() && slices.Contains(withinLimits, text) {
			t.Fatalf("%s: %v", text, diags)
		}
		got, gotDiags := valueOf(file, diags, ours)
		want, wantDiags := valueOf(file, diags, theirs)
		if gotDiags.HasErrors() != wantDiags.HasErrors() || (!gotDiags.HasErrors() && !isSame(got, want)) {
			t.Errorf("%s:\ngot  %#v, %v\nwant %#v, %v", text, got, gotDiags, want, wantDiags)
		}
	})
}

func valueOf(file *hcl.File, diags hcl.Diagnostics, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	attrs, _ := file.Body.JustAttributes()
	return attrs["a"].Expr.Value(ctx)
}

// isSame takes all unknowns for one, since only a mistake makes them.
func isSame(a, b cty.Value) bool {
	if !a.IsWhollyKnown() {
		return !b.IsWhollyKnown()
	}
	return a.RawEquals(b)
}
