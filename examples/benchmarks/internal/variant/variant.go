// Package variant changes the planner's tuning, a rule at a time.
package variant

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/vrebalance/vrb/plan"
)

// setting gives one field of [plan.Tuning] another value.
type setting struct {
	field string // such as "Risk.Leeway"
	value string // as JSON
}

// Variant is the settings of one row.
type Variant []setting

// ablations lists the settings that put each field of a group to the test, as
// package tuning describes them.
func ablations(prefix string, group reflect.Value) (all []setting) {
	for field, value := range group.Fields() {
		name := prefix + field.Name
		switch off := field.Tag.Get("off"); {
		case off == "-":
		case off != "":
			all = append(all, setting{name, off})
		case value.Kind() == reflect.Struct:
			all = append(all, ablations(name+".", value)...)
		case value.Kind() == reflect.Bool:
			all = append(all, setting{name, fmt.Sprint(!value.Bool())})
		case value.CanInt():
			all = append(all, setting{name, fmt.Sprint(value.Int() / 2)}, setting{name, fmt.Sprint(value.Int() * 2)})
		default:
			all = append(all, setting{name, fmt.Sprint(value.Float() / 2)}, setting{name, fmt.Sprint(value.Float() * 2)})
		}
	}
	return all
}

// Named reads variants, split by commas, each of names joined by plus signs.
func Named(names string) (variants []Variant, err error) {
	for joined := range strings.SplitSeq(names, ",") {
		var all Variant
		for name := range strings.SplitSeq(joined, "+") {
			settings, err := settingsNamed(name)
			if err != nil {
				return nil, err
			}
			all = append(all, settings...)
		}
		if strings.Contains(joined, "+") {
			variants = append(variants, all)
			continue
		}
		for _, s := range all {
			variants = append(variants, Variant{s})
		}
	}
	return variants, nil
}

// OfReplay turns each rule of fixed plans off in turn.
func OfReplay() (variants []Variant) {
	for _, s := range ablations("Replay.", reflect.ValueOf(plan.DefaultTuning().Replay)) {
		variants = append(variants, Variant{s})
	}
	return variants
}

// settingsNamed reads a group, a field, or FIELD=VALUE. An empty name stands for every field.
func settingsNamed(name string) (found []setting, err error) {
	if field, value, given := strings.Cut(name, "="); given {
		_, err := Variant{{field, value}}.Tuning()
		return []setting{{field, value}}, err
	}
	for _, s := range ablations("", reflect.ValueOf(plan.DefaultTuning())) {
		if name == "" || strings.HasPrefix(s.field+".", name+".") {
			found = append(found, s)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%q is no group or field of plan.Tuning that can be turned off; see plan/internal/tuning, or give FIELD=VALUE", name)
	}
	return found, nil
}

// Tuning is the default, with the settings made.
func (v Variant) Tuning() (*plan.Tuning, error) {
	tuning := plan.DefaultTuning()
	for _, s := range v {
		field, err := fieldOf(&tuning, s.field)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal([]byte(s.value), field.Addr().Interface()); err != nil {
			return nil, fmt.Errorf("set %s to %q: %w", s.field, s.value, err)
		}
	}
	return &tuning, nil
}

func fieldOf(tuning *plan.Tuning, path string) (reflect.Value, error) {
	field := reflect.ValueOf(tuning).Elem()
	for name := range strings.SplitSeq(path, ".") {
		if field.Kind() != reflect.Struct || !field.FieldByName(name).IsValid() {
			return field, fmt.Errorf("plan.Tuning has no field %s", path)
		}
		field = field.FieldByName(name)
	}
	return field, nil
}

// String is such as "`Risk.Leeway` 2 → 1".
func (v Variant) String() string {
	if len(v) > 1 {
		return fmt.Sprintf("%d together", len(v))
	}
	usual, _ := fieldOf(new(plan.DefaultTuning()), v[0].field)
	return fmt.Sprintf("`%s` %v → %s", v[0].field, usual, v[0].value)
}
