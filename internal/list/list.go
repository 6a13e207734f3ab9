// Package list has what package slices lacks. No function changes its argument.
package list

import "slices"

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
