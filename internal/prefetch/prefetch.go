// Package prefetch asks the processor to load memory that will soon be used. It changes no
// result, and does nothing but on amd64.
package prefetch

import "unsafe"

// Of loads a value.
func Of[T any](value *T) { lines(unsafe.Pointer(value), unsafe.Sizeof(*value)) }

// Each loads some values.
func Each[T any](values []T) {
	lines(unsafe.Pointer(unsafe.SliceData(values)), uintptr(len(values))*unsafe.Sizeof(values[0]))
}
