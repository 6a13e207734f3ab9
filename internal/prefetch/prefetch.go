// Package prefetch asks the processor to load memory that will soon be used. It changes no
// result, and does nothing but on amd64.
package prefetch

import "unsafe"

// Of loads a value.
func Of[T any](value *T) { lines(unsafe.Pointer(value), unsafe.Sizeof(*value)) }
