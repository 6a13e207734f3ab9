package preemptive

import "container/heap"

// A heapOf has on top the item that goes before all others.
type heapOf[T any] struct {
	items  []T
	before func(a, b T) bool
}

func (h *heapOf[T]) Len() int           { return len(h.items) }
func (h *heapOf[T]) Less(i, j int) bool { return h.before(h.items[i], h.items[j]) }
func (h *heapOf[T]) Swap(i, j int)      { h.items[i], h.items[j] = h.items[j], h.items[i] }
func (h *heapOf[T]) Push(any)           {}
func (h *heapOf[T]) Pop() any           { h.items = h.items[:len(h.items)-1]; return nil }

func (h *heapOf[T]) add(item T) {
	h.items = append(h.items, item)
	heap.Fix(h, len(h.items)-1)
}
