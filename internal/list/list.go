// Package list has what package slices lacks. No function changes its argument.
package list

import (
	"maps"
	"slices"
)

// First returns the first items, at most so many.
func First[S ~[]T, T any](items S, most int) S { return items[:min(len(items), most)] }

// Keep returns the items that pass a test.
func Keep[S ~[]T, T any](items S, test func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}

// Unique returns each item once, in order of first occurrence.
func Unique[T comparable](items []T) []T {
	seen := map[T]bool{}
	return Keep(items, func(item T) bool {
		isNew := !seen[item]
		seen[item] = true
		return isNew
	})
}

// Foresee is called before each key is added to a map. If the first of the items have each brought
// another key, it returns a copy with room for the rest to do so, which spares rehashing again and again.
func Foresee[K comparable, V any](m map[K]V, seen, items int) map[K]V {
	const sample = 1024
	if len(m) != sample || seen > 2*sample || items < 4*sample {
		return m
	}
	larger := make(map[K]V, min(items, 1<<17)) // they may yet begin to repeat
	maps.Copy(larger, m)
	return larger
}
