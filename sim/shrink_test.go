package sim_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// shrink makes a sketch as small as it can while fails stays true of it. It takes out one
// element of a list at a time, and makes each other value zero or smaller.
func shrink(k *sketch, fails func() bool) {
	for shrinkValue(reflect.ValueOf(k).Elem(), fails) {
	}
}

func shrinkValue(v reflect.Value, fails func() bool) (shrunk bool) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // so that unexported fields can be set
	try := func(smaller reflect.Value) bool {
		was := reflect.ValueOf(v.Interface())
		v.Set(smaller.Convert(v.Type()))
		if fails() {
			return true
		}
		v.Set(was)
		return false
	}
	if v.IsZero() {
		return false
	}
	if try(reflect.Zero(v.Type())) {
		return true
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			shrunk = shrinkValue(v.Field(i), fails) || shrunk
		}
	case reflect.Slice:
		for i := v.Len() - 1; i >= 0; i-- {
			before := reflect.AppendSlice(reflect.Zero(v.Type()), v.Slice(0, i))
			shrunk = try(reflect.AppendSlice(before, v.Slice(i+1, v.Len()))) || shrunk
		}
		for i := range v.Len() {
			shrunk = shrinkValue(v.Index(i), fails) || shrunk
		}
	case reflect.Int32:
		shrunk = v.Int() > 1 && try(reflect.ValueOf(v.Int()-1))
	case reflect.String:
		parts := strings.Split(v.String(), ", ")
		for i := 0; i < len(parts) && len(parts) > 1 && !shrunk; i++ {
			shrunk = try(reflect.ValueOf(strings.Join(slices.Concat(parts[:i], parts[i+1:]), ", ")))
		}
	}
	return shrunk
}

// literal returns a sketch as Go, without the fields that are zero.
func literal(k sketch) string { return literalOf(reflect.ValueOf(k), true) }

func literalOf(v reflect.Value, typed bool) string {
	var parts []string
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if !v.Field(i).IsZero() {
				parts = append(parts, v.Type().Field(i).Name+": "+literalOf(v.Field(i), true))
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, literalOf(v.Index(i), false))
		}
	default:
		return fmt.Sprintf("%#v", v)
	}
	text := "{" + strings.Join(parts, ", ") + "}"
	if typed {
		return strings.ReplaceAll(v.Type().String(), "sim_test.", "") + text
	}
	return text
}

func TestShrinkingLeavesOnlyWhatFails(t *testing.T) {
	k := kinds[2].sketch(1)
	shrink(&k, func() bool {
		wide := func(j job) bool { return slices.ContainsFunc(j.roles, func(r role) bool { return r.n >= 2 }) }
		return strings.Contains(k.actions, "allocate") && slices.ContainsFunc(k.jobs, wide)
	})
	if got, want := literal(k), `sketch{actions: "allocate", jobs: []job{{roles: []role{{n: 2}}}}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
