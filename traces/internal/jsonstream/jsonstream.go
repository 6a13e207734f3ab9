// Package jsonstream walks a JSON file that is too long to hold, and knows on
// which line it is.
package jsonstream

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// A Stream keeps its first error, after which its loops end and nothing is decoded.
type Stream struct {
	decoder *json.Decoder
	source  lineCounter
	err     error
}

// New returns a stream at the start of a file.
func New(file *input.File) *Stream {
	s := &Stream{source: lineCounter{Place: file.At(1)}}
	s.decoder = json.NewDecoder(&s.source)
	return s
}

// A lineCounter keeps what the decoder has read ahead, until that is passed.
type lineCounter struct {
	input.Place
	ahead  []byte
	passed int64
}

func (c *lineCounter) Read(p []byte) (int, error) {
	if len(c.ahead) > limit.ObjectBytes {
		return 0, fmt.Errorf("a value may have at most %d bytes", limit.ObjectBytes)
	}
	n, err := c.File.Read(p[:min(len(p), 64<<10)])
	c.ahead = append(c.ahead, p[:n]...)
	return n, err
}

// Place returns the place that the stream has reached.
func (s *Stream) Place() input.Place {
	c, offset := &s.source, s.decoder.InputOffset()
	c.Line += bytes.Count(c.ahead[:offset-c.passed], []byte{'\n'})
	c.ahead, c.passed = c.ahead[offset-c.passed:], offset
	return c.Place
}

// next returns the place of the next value. The decoder stops before a comma,
// which may be on an earlier line.
func (s *Stream) next() input.Place {
	at := s.Place()
	gap := len(s.source.ahead) - len(bytes.TrimLeft(s.source.ahead, ",: \t\r\n"))
	at.Line += bytes.Count(s.source.ahead[:gap], []byte{'\n'})
	return at
}

// Err returns the first error, with its place.
func (s *Stream) Err() error { return s.err }

func (s *Stream) check(err error) {
	at := s.Place()
	_, invalid := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		s.err = at.Errorf("the JSON is cut off")
	case invalid:
		s.err = s.next().Errorf("invalid JSON in the value that starts here: %w", err)
	default:
		s.err = at.Wrap(err)
	}
}

// More reports whether there is a further value in the array, the object or the file.
func (s *Stream) More() bool { return s.err == nil && s.decoder.More() }

func (s *Stream) token() (token json.Token) {
	if s.err == nil {
		var err error
		token, err = s.decoder.Token()
		s.check(err)
	}
	return token
}

// open enters an array or an object. It takes null for an empty one.
func (s *Stream) open(bracket json.Delim) bool {
	token := s.token()
	if token != nil && token != bracket {
		s.check(fmt.Errorf("expected %v in the JSON", bracket))
	}
	return token == bracket
}

// Fields yields the keys of an object. The caller reads or skips the value of each.
func (s *Stream) Fields() iter.Seq[string] {
	return func(yield func(string) bool) {
		if !s.open('{') {
			return
		}
		for s.More() {
			if key, _ := s.token().(string); !yield(key) {
				return
			}
		}
		s.token()
	}
}

// Items yields the place of each item of an array, which the caller reads or skips.
func (s *Stream) Items() iter.Seq[input.Place] {
	return func(yield func(input.Place) bool) {
		if !s.open('[') {
			return
		}
		for s.More() {
			if !yield(s.next()) {
				return
			}
		}
		s.token()
	}
}

// Decode reads the next value. If that is only of the wrong type, the stream goes
// on, and Decode returns the error, without a place.
func (s *Stream) Decode(value any) error {
	if s.err != nil {
		return nil //nolint:nilerr // [Stream.Err] has it
	}
	err := s.decoder.Decode(value)
	if wrong, isWrong := errors.AsType[*json.UnmarshalTypeError](err); isWrong {
		s.check(nil)
		if wrong.Field == "" {
			return fmt.Errorf("did not expect a JSON %.80s", wrong.Value)
		}
		return fmt.Errorf("did not expect a JSON %.80s for %s", wrong.Value, wrong.Field)
	}
	s.check(err)
	return nil
}

// Skip passes over the next value.
func (s *Stream) Skip() { _ = s.Decode(new(json.RawMessage)) } // any value is of that type
