package bound

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// Function makes a function refuse arguments that would pass a limit inside it,
// before the meter could see its result.
func Function(name string, f function.Function) function.Function {
	params, rest := f.Params(), f.VarParam()
	spec := &function.Spec{Type: function.StaticReturnType(cty.DynamicPseudoType)}
	for _, param := range params {
		spec.Params = append(spec.Params, anything(param))
	}
	if rest != nil {
		spec.VarParam, params = new(anything(*rest)), append(params, *rest)
	}
	if foresights[name] == nil && !slices.ContainsFunc(params, needsConvert) {
		return f // each call walks its arguments, so a wrapper is not free
	}
	spec.Impl = func(given []cty.Value, _ cty.Type) (cty.Value, error) {
		args := make([]cty.Value, len(given))
		for i, arg := range given {
			var err error
			if args[i], err = Convert(arg, params[min(i, len(params)-1)].Type); isExcess(err) {
				return cty.NilVal, err
			} else if err != nil {
				return cty.NilVal, function.NewArgError(i, err)
			}
		}
		if foresee := foresights[name]; foresee != nil {
			if e := foresee(args); e != nil {
				return cty.NilVal, e
			}
		}
		return f.Call(args)
	}
	return function.New(spec)
}

func needsConvert(p function.Parameter) bool {
	return p.Type == cty.Number || p.Type.IsCollectionType()
}

// anything leaves an argument as it is given, for [Convert] and then the function to judge.
func anything(p function.Parameter) function.Parameter {
	return function.Parameter{Name: p.Name, Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true, AllowMarked: true}
}

// foresights are for the functions that can cost far more than their arguments.
var foresights = map[string]func(args []cty.Value) *excess{
	"format":     func(args []cty.Value) *excess { return foreseeFormat(args, false) },
	"formatlist": func(args []cty.Value) *excess { return foreseeFormat(args, true) },
	"indent": func(args []cty.Value) *excess {
		return fitsText(number(args[0]) * float64(1+strings.Count(text(args[1]), "\n")))
	},
	"join": func(args []cty.Value) *excess {
		var elements float64
		for _, list := range args[1:] {
			elements += length(list)
		}
		return fitsText(float64(len(text(args[0]))) * (elements - 1))
	},
	"jsondecode": func(args []cty.Value) *excess {
		_, e := checkJSON([]byte(text(args[0])))
		return cmp.Or(e, fitsElements(strings.Count(text(args[0]), ",")))
	},
	"csvdecode": func(args []cty.Value) *excess {
		return fitsElements(strings.Count(text(args[0]), ",") + strings.Count(text(args[0]), "\n"))
	},
	"parseint": func(args []cty.Value) *excess { return checkLength(text(args[0])) },
	"tonumber": func(args []cty.Value) *excess { return checkOperand(args[0]) },
	"split":    func(args []cty.Value) *excess { return fitsElements(strings.Count(text(args[1]), text(args[0]))) },
	"replace": func(args []cty.Value) *excess {
		return fitsText(float64(strings.Count(text(args[0]), text(args[1]))) * float64(len(text(args[2]))))
	},
	"regexreplace": func(args []cty.Value) *excess {
		subject, replacement := text(args[0]), text(args[2])
		matches, _ := countMatches(text(args[1]), subject)
		return fitsText(matches*float64(len(replacement)) + float64(strings.Count(replacement, "$"))*float64(len(subject)))
	},
	"regexall": func(args []cty.Value) *excess {
		matches, groups := countMatches(text(args[0]), text(args[1]))
		return fits(matches * (1 + groups))
	},
	"setproduct": func(args []cty.Value) *excess {
		combinations := 1.0
		for _, set := range args {
			combinations *= length(set)
		}
		if combinations > maxElements {
			return errTooWide
		}
		return fits(combinations * float64(len(args)))
	},
}

var formatVerb = regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d+))?(?:\[(\d+)\])?(.)`)

func foreseeFormat(args []cty.Value, byElement bool) *excess {
	rows := 1.0
	columns := make([][]cty.Value, len(args)) // the values that each argument takes
	for i, arg := range args {
		columns[i] = []cty.Value{arg}
		if plain, _ := arg.Unmark(); byElement && length(arg) > 0 {
			rows, columns[i] = max(rows, length(arg)), plain.AsValueSlice()
		}
	}
	bytes, next := rows*float64(len(text(args[0]))), 1
	for _, verb := range formatVerb.FindAllStringSubmatch(text(args[0]), maxSize) {
		if index, err := strconv.Atoi(verb[3]); err == nil {
			next = index
		}
		if verb[4] == "%" || next >= len(args) {
			continue
		}
		width, _ := strconv.ParseFloat(verb[1], 64)
		precision, _ := strconv.ParseFloat(verb[2], 64)
		bytes += rows * (width + precision)
		for _, value := range columns[next] {
			if !strings.ContainsAny(verb[4], "svq") {
				if e := checkOperand(value); e != nil {
					return e
				}
			}
			bytes += rows / float64(len(columns[next])) * float64(weigh(value).size*bytesPerStep)
		}
		if next++; fitsText(bytes) != nil {
			break
		}
	}
	return fitsText(bytes)
}

func countMatches(pattern, subject string) (matches, groups float64) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return 0, 0
	}
	return float64(len(compiled.FindAllStringIndex(subject, maxSize+1))), float64(compiled.NumSubexp())
}

func fits(size float64) *excess {
	if size > maxSize {
		return errTooLarge
	}
	return nil
}

func fitsElements(count int) *excess { return fits(float64(count)) }

func fitsText(bytes float64) *excess { return fits(bytes / bytesPerStep) }

// These three give zero for a value of another kind, which the function will refuse.

func text(value cty.Value) string {
	text, _ := textOf(value)
	return text
}

func number(value cty.Value) float64 {
	if value, _ = value.Unmark(); value.Type() != cty.Number || !value.IsKnown() || value.IsNull() {
		return 0
	}
	number, _ := value.AsBigFloat().Float64()
	return number
}

func length(value cty.Value) float64 {
	if value, _ = value.Unmark(); !value.IsKnown() || value.IsNull() || !value.CanIterateElements() {
		return 0
	}
	return float64(value.LengthInt())
}
