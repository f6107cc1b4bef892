package scope

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

// convertQuickly is cty's, which compares the types of a collection's elements pair by
// pair. This one takes linear time where they come out all alike.
func convertQuickly(value cty.Value, want cty.Type) (cty.Value, error) {
	plain, marks := value.Unmark()
	if plain.IsKnown() && !plain.IsNull() && plain.CanIterateElements() && plain.LengthInt() > 0 {
		value = collect(plain, want).WithMarks(marks)
	}
	return convert.Convert(value, want)
}

// collect converts the elements, and makes a list or a map of them if it can.
// It leaves any mismatch for cty to describe.
func collect(value cty.Value, want cty.Type) cty.Value {
	element := func(element cty.Value, want cty.Type) cty.Value {
		converted, err := convertQuickly(element, want)
		if err != nil {
			return element
		}
		return converted
	}
	switch have := value.Type(); {
	case have.IsTupleType() && (want.IsListType() || want.IsSetType()):
		elements := value.AsValueSlice()
		for i := range elements {
			elements[i] = element(elements[i], want.ElementType())
		}
		if alike(elements, want.ElementType()) {
			return cty.ListVal(elements)
		}
	case have.IsObjectType() && want.IsMapType():
		elements := value.AsValueMap()
		for key := range elements {
			elements[key] = element(elements[key], want.ElementType())
		}
		if alike(slices.Collect(maps.Values(elements)), want.ElementType()) {
			return cty.MapVal(elements)
		}
	case have.IsObjectType() && want.IsObjectType():
		attributes := value.AsValueMap()
		for name := range attributes {
			if want.HasAttribute(name) {
				attributes[name] = element(attributes[name], want.AttributeType(name))
			}
		}
		return cty.ObjectVal(attributes)
	}
	return value
}

func alike(elements []cty.Value, want cty.Type) bool {
	t := elements[0].Type()
	return !t.HasDynamicTypes() && t.TestConformance(want.WithoutOptionalAttributesDeep()) == nil &&
		!slices.ContainsFunc(elements, func(element cty.Value) bool { return !element.Type().Equals(t) })
}

// convertingQuickly has each function's collections converted by [convertQuickly].
func convertingQuickly(plain map[string]function.Function) map[string]function.Function {
	all := maps.Clone(plain)
	for name, f := range plain {
		params, spec := f.Params(), function.Spec{Type: function.StaticReturnType(cty.DynamicPseudoType)}
		for _, param := range params {
			spec.Params = append(spec.Params, unconverted(param))
		}
		if rest := f.VarParam(); rest != nil {
			spec.VarParam, params = new(unconverted(*rest)), append(params, *rest)
		}
		if !slices.ContainsFunc(params, func(p function.Parameter) bool { return p.Type.IsCollectionType() }) {
			continue
		}
		spec.Impl = func(given []cty.Value, _ cty.Type) (_ cty.Value, err error) {
			args := make([]cty.Value, len(given))
			for i, arg := range given {
				if args[i], err = convertQuickly(arg, params[min(i, len(params)-1)].Type); err != nil {
					return cty.NilVal, function.NewArgError(i, err)
				}
			}
			return f.Call(args)
		}
		all[name] = function.New(&spec)
	}
	return all
}

func unconverted(p function.Parameter) function.Parameter {
	return function.Parameter{Name: p.Name, Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true, AllowMarked: true}
}
