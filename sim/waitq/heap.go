package waitq

// These keep a slice as a binary heap, least first. container/heap would box
// every element. moved is told each element's new place.

func siftUp[T any](heap []T, i int, compare func(a, b T) int, moved func(T, int)) {
	element := heap[i]
	for parent := (i - 1) / 2; i > 0 && compare(element, heap[parent]) < 0; parent = (i - 1) / 2 {
		heap[i] = heap[parent]
		moved(heap[i], i)
		i = parent
	}
	heap[i] = element
	moved(element, i)
}

func siftDown[T any](heap []T, i int, compare func(a, b T) int, moved func(T, int)) {
	element := heap[i]
	for child := 2*i + 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) && compare(heap[child+1], heap[child]) < 0 {
			child++
		}
		if compare(heap[child], element) >= 0 {
			break
		}
		heap[i] = heap[child]
		moved(heap[i], i)
		i = child
	}
	heap[i] = element
	moved(element, i)
}

func heapify[T any](heap []T, compare func(a, b T) int) {
	for i := len(heap)/2 - 1; i >= 0; i-- {
		siftDown(heap, i, compare, unindexed)
	}
}

func heapPush[T any](heap []T, element T, compare func(a, b T) int, moved func(T, int)) []T {
	heap = append(heap, element)
	siftUp(heap, len(heap)-1, compare, moved)
	return heap
}

func heapRemove[T any](heap []T, i int, compare func(a, b T) int, moved func(T, int)) []T {
	last := len(heap) - 1
	heap[i] = heap[last]
	heap = heap[:last]
	switch {
	case i == last:
	case i > 0 && compare(heap[i], heap[(i-1)/2]) < 0:
		siftUp(heap, i, compare, moved)
	default:
		siftDown(heap, i, compare, moved)
	}
	return heap
}

func unindexed[T any](T, int) {}
