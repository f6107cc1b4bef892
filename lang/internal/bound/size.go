package bound

import (
	"math"

	"github.com/zclconf/go-cty/cty"
)

// scale measures a value as if nothing in it were shared, since that is how cty
// walks it: [x, x] is twice x. It stops at the first limit that is passed.
type scale struct {
	size   int
	excess *excess
}

func weigh(value cty.Value) scale {
	var s scale
	s.value(value, 0)
	return s
}

func (s *scale) add(size, depth int) (within bool) {
	switch s.size += size; {
	case s.excess != nil:
	case s.size > maxSize:
		s.excess = errTooLarge
	case depth > maxDepth:
		s.excess = errTooDeep
	}
	return s.excess == nil
}

func (s *scale) value(value cty.Value, depth int) (within bool) {
	if !s.add(1, depth) {
		return false
	}
	value, _ = value.Unmark()
	switch t := value.Type(); {
	case !value.IsKnown() || value.IsNull():
		return s.shape(t, depth)
	case t == cty.String:
		return s.add(len(value.AsString())/bytesPerStep, depth)
	case t == cty.Number:
		s.excess = checkNumber(value)
	case value.CanIterateElements():
		return s.elements(value, depth+1)
	}
	return s.excess == nil
}

func (s *scale) elements(collection cty.Value, depth int) (within bool) {
	t, length := collection.Type(), collection.LengthInt()
	switch {
	case length > maxElements:
		s.excess = errTooWide
		return false
	case length == 0:
		return s.shape(t, depth)
	case t.IsSetType():
		s.add(length*(stepsPerSetEntry-1), depth)
	case t.IsObjectType(): // an iterator would sort the names
		for name := range t.AttributeTypes() {
			if !s.add(len(name)/bytesPerStep, depth) || !s.value(collection.GetAttr(name), depth) {
				return false
			}
		}
		return true
	}
	for key, element := range collection.Elements() {
		if t.IsMapType() {
			s.add(len(key.AsString())/bytesPerStep, depth)
		}
		if !s.value(element, depth) {
			return false
		}
	}
	return true
}

// shape measures the type of a value that holds nothing, which can double too.
func (s *scale) shape(t cty.Type, depth int) (within bool) {
	var parts []cty.Type
	switch {
	case t.IsCollectionType():
		parts = append(parts, t.ElementType())
	case t.IsTupleType():
		parts = t.TupleElementTypes()
	case t.IsObjectType():
		for _, part := range t.AttributeTypes() {
			parts = append(parts, part)
		}
	}
	for _, part := range parts {
		if !s.add(1, depth+1) || !s.shape(part, depth+1) {
			return false
		}
	}
	return true
}

// checkNumber refuses a number that would take gigabytes to print or to add 1 to.
func checkNumber(number cty.Value) *excess {
	const bitsPerDigit = math.Ln10 / math.Ln2
	if exponent := number.AsBigFloat().MantExp(nil); math.Abs(float64(exponent)) > maxExponent*bitsPerDigit+1 {
		return errHugeNumber
	}
	return nil
}

func checkLength(digits string) *excess {
	if len(digits) > maxDigits {
		return errLongNumber
	}
	return nil
}

// checkDigits is for text that is about to be read as a number.
func checkDigits(text string) *excess {
	if e := checkLength(text); e != nil {
		return e
	}
	if number, err := cty.ParseNumberVal(text); err == nil {
		return checkNumber(number)
	}
	return nil
}

// checkOperand is for a value that is about to be used as a number.
func checkOperand(value cty.Value) *excess {
	if text, isText := textOf(value); isText {
		return checkDigits(text)
	}
	return nil
}

func textOf(value cty.Value) (text string, ok bool) {
	if value, _ = value.Unmark(); value.Type() != cty.String || !value.IsKnown() || value.IsNull() {
		return "", false
	}
	return value.AsString(), true
}
