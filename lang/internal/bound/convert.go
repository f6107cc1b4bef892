package bound

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Convert is cty's, which compares the types of a collection's elements pair by
// pair. This one takes linear time where they come out all alike.
func Convert(value cty.Value, want cty.Type) (cty.Value, error) {
	if want == cty.Number {
		if e := checkOperand(value); e != nil {
			return cty.NilVal, e
		}
	}
	plain, marks := value.Unmark()
	if plain.IsKnown() && !plain.IsNull() && plain.CanIterateElements() && plain.LengthInt() > 0 {
		collected, err := collect(plain, want)
		if err != nil {
			return cty.NilVal, err
		}
		value = collected.WithMarks(marks)
	}
	return convert.Convert(value, want)
}

// collect converts the elements, and makes a list or a map of them if it can.
// It leaves any mismatch for cty to describe.
func collect(value cty.Value, want cty.Type) (cty.Value, error) {
	var refusal error
	element := func(element cty.Value, want cty.Type) cty.Value {
		converted, err := Convert(element, want)
		if isExcess(err) {
			refusal = err
		}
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
			return cty.ListVal(elements), refusal
		}
	case have.IsObjectType() && want.IsMapType():
		elements := value.AsValueMap()
		for key := range elements {
			elements[key] = element(elements[key], want.ElementType())
		}
		if alike(slices.Collect(maps.Values(elements)), want.ElementType()) {
			return cty.MapVal(elements), refusal
		}
	case have.IsObjectType() && want.IsObjectType():
		attributes := value.AsValueMap()
		for name := range attributes {
			if want.HasAttribute(name) {
				attributes[name] = element(attributes[name], want.AttributeType(name))
			}
		}
		return cty.ObjectVal(attributes), refusal
	}
	return value, refusal
}

func alike(elements []cty.Value, want cty.Type) bool {
	t := elements[0].Type()
	return !t.HasDynamicTypes() && t.TestConformance(want.WithoutOptionalAttributesDeep()) == nil &&
		!slices.ContainsFunc(elements, func(element cty.Value) bool { return !element.Type().Equals(t) })
}
