package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// namespaces gives the word for a member of each root of a reference.
var namespaces = map[string]string{
	"var":      "variable",
	"local":    "local value",
	"each":     "attribute of each",
	"site":     "site",
	"node":     "node",
	"worker":   "worker",
	"source":   "source",
	"operator": "operator",
}

// Closest gives the choice that a name is most likely a slip for, or "".
func Closest(name string, choices []string) string {
	const longest = 256 // a distance takes the product of two lengths
	best, least := "", min(3, len(name)/2+1)
	lower, length := strings.ToLower(name), utf8.RuneCountInString(name)
	for _, choice := range choices {
		if gap := utf8.RuneCountInString(choice) - length; max(gap, -gap) > least || length > longest {
			continue
		}
		if distance := levenshtein.Distance(lower, strings.ToLower(choice), nil); distance < least || distance == least && choice < best {
			best, least = choice, distance
		}
	}
	return best
}

// Suggest gives a sentence with the closest choice, or else with the choices.
func Suggest(name string, choices []string) string {
	const mostListed = 16
	if closest := Closest(name, choices); closest != "" {
		return fmt.Sprintf("Did you mean %q?", closest)
	}
	switch choices = slices.Sorted(slices.Values(choices)); {
	case len(choices) == 0:
		return "Declare it, or remove this."
	case len(choices) > mostListed:
		choices = append(choices[:mostListed], "and others")
	}
	return "The choices are: " + strings.Join(choices, ", ") + "."
}

// Step gives the name in a step of a reference, as in .gw or ["gw"].
func Step(step hcl.Traverser) (string, bool) {
	switch step := step.(type) {
	case hcl.TraverseAttr:
		return step.Name, true
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return step.Key.AsString(), true
		}
	}
	return "", false
}

// explainReference improves on HCL's "this object does not have an attribute".
func explainReference(diag *hcl.Diagnostic) (advice string, ok bool) {
	expr, ok := diag.Expression.(*hclsyntax.ScopeTraversalExpr)
	if !ok || diag.EvalContext == nil {
		return "", false
	}
	for i := 1; i < len(expr.Traversal); i++ {
		parent, diags := expr.Traversal[:i].TraverseAbs(diag.EvalContext)
		name, named := Step(expr.Traversal[i])
		if diags.HasErrors() || !named || parent.IsMarked() || !parent.Type().IsObjectType() {
			break
		}
		if !parent.Type().HasAttribute(name) {
			return explainMember(expr.Traversal[:i], name, slices.Sorted(maps.Keys(parent.Type().AttributeTypes()))), true
		}
	}
	return "", false
}

func explainMember(parent hcl.Traversal, name string, members []string) string {
	root := parent.RootName()
	noun, isNamespace := namespaces[root]
	switch {
	case !isNamespace || len(parent) > 1:
		noun = "element"
	case root != "each" && slices.Equal(members, []string{"key", "value"}):
		return fmt.Sprintf("Here %s is the iterator of a dynamic block, and has only a key and a value. "+
			"To refer to %s.%s, give the dynamic block another name for it: iterator = it.", root, root, name)
	}
	return fmt.Sprintf("There is no %s named %q. %s", noun, name, Suggest(name, members))
}
