package manifest

import (
	corev1 "k8s.io/api/core/v1"
)

// Decoding pods is most of the time that a dump takes, so other goroutines do that
// for the next few batches, while the scanner visits the objects in their order.
const batchText, batchesAhead = 256 << 10, 4

// An item is an object's text, with what can be made of it without touching the file.
type item struct {
	text []byte
	line int
	// listed is the kind that its list gives it, if any.
	listed string

	header header
	err    error
	// pod is nil unless the object is one, and passes the quick decoder.
	pod *corev1.Pod
}

func (it *item) prepare() {
	it.header, it.err = readHeader(it.text)
	if it.header.python {
		it.text = fromPython(it.text)
		it.header, it.err = readHeader(it.text)
		it.header.python = true
	}
	if it.header.Kind == "Pod" || it.listed == "Pod" {
		if pod := new(corev1.Pod); !hasExponent(it.text) && decodeQuickly(it.text, pod) {
			it.pod = pod
		}
	}
}

// A queue has the items that are yet to be visited.
type queue struct {
	batch []item
	bytes int
	ahead []chan []item
}

func (s *scanner) emit(text []byte, line int) error {
	s.batch = append(s.batch, item{text: text, line: line, listed: s.itemKind})
	s.bytes += len(text)
	if s.bytes < batchText {
		return nil
	}
	return s.advance(batchesAhead)
}

// advance starts on the batch, and visits all but so many of those that are started.
func (s *scanner) advance(ahead int) error {
	batch, prepared := s.batch, make(chan []item, 1)
	s.batch, s.bytes, s.ahead = nil, 0, append(s.ahead, prepared)
	go func() {
		for i := range batch {
			batch[i].prepare()
		}
		prepared <- batch
	}()
	for ; len(s.ahead) > ahead; s.ahead = s.ahead[1:] {
		for _, it := range <-s.ahead[0] {
			if err := s.visitItem(it); err != nil {
				s.ahead = nil
				return err
			}
		}
	}
	return nil
}
