// Package pages spares a busy goroutine the page faults of memory that it is about to fill. They take
// a third of the time of reading a large trace.
package pages

import "unsafe"

// Prepare has the system back a slice's memory with pages, if it can. It neither reads nor writes
// the slice, so another goroutine may be doing so.
func Prepare[T any](items []T) {
	if len(items) > 0 {
		populate(unsafe.Pointer(&items[0]), uintptr(len(items))*unsafe.Sizeof(items[0]))
	}
}
