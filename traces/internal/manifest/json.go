package manifest

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// lenient leaves repeated keys and invalid text to be judged with their object.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// A jsonStream decodes JSON piece by piece, and knows on which line it is.
type jsonStream struct {
	*jsontext.Decoder
	source   io.Reader
	unpassed []byte // read from the source, and past the offset
	offset   int64
	line     int
}

func (j *jsonStream) Read(p []byte) (int, error) {
	if len(j.unpassed) > limit.ObjectBytes {
		return 0, errTooLarge
	}
	n, err := j.source.Read(p[:min(len(p), 64<<10)])
	j.unpassed = append(j.unpassed, p[:n]...)
	return n, err
}

// currentLine returns the line that the decoder has reached.
func (j *jsonStream) currentLine() int {
	passed := j.InputOffset() - j.offset
	j.line += bytes.Count(j.unpassed[:passed], []byte{'\n'})
	j.unpassed, j.offset = j.unpassed[passed:], j.InputOffset()
	return j.line
}

// value returns the next value and the line on which it starts.
func (j *jsonStream) value() (raw []byte, line int, err error) {
	if raw, err = j.ReadValue(); err != nil {
		return nil, 0, err
	}
	return bytes.Clone(raw), j.currentLine() - bytes.Count(raw, []byte{'\n'}), nil
}

// scanJSON visits the objects of a stream of JSON objects, lists or arrays.
func (s *scanner) scanJSON() error {
	j := &jsonStream{source: s.file, line: 1}
	j.Decoder = jsontext.NewDecoder(j, lenient)
	for {
		s.itemKind = ""
		token, err := j.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			err = s.invalidJSON(j, err)
		case token.Kind() == '[':
			err = s.scanItems(j)
		case token.Kind() == '{':
			err = s.scanObject(j)
		default:
			err = s.invalidJSON(j, errors.New("expected an object"))
		}
		if err != nil {
			return err
		}
	}
}

// scanObject goes through an object field by field, since it may be a list
// that is too long to hold.
func (s *scanner) scanObject(j *jsonStream) error {
	line, isList := j.currentLine(), false
	fields, reached := []byte{'{'}, line
	for j.PeekKind() != '}' {
		token, err := j.ReadToken()
		if err != nil {
			return s.invalidJSON(j, err)
		}
		key := token.String()
		if key == "items" {
			isList = true
			if err := s.scanList(j); err != nil {
				return err
			}
			continue
		}
		value, valueLine, err := j.value()
		if err != nil {
			return s.invalidJSON(j, err)
		}
		if key == "kind" {
			s.setListKind(string(bytes.Trim(value, `"`)))
		}
		if isList {
			continue
		}
		fields = append(fields, bytes.Repeat([]byte{'\n'}, valueLine-reached)...)
		reached = j.currentLine()
		name, _ := jsontext.AppendQuote(nil, key) // it has replaced any invalid bytes already
		fields = append(append(append(append(fields, name...), ':'), value...), ',')
		if len(fields) > limit.ObjectBytes {
			return s.file.At(line).Wrap(errTooLarge)
		}
	}
	if _, err := j.ReadToken(); err != nil || isList {
		return s.invalidJSON(j, err)
	}
	return s.emit(append(bytes.TrimSuffix(fields, []byte{','}), '}'), line)
}

func (s *scanner) scanList(j *jsonStream) error {
	token, err := j.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return s.invalidJSON(j, err)
	}
	if token.Kind() != '[' {
		return s.invalidJSON(j, errors.New("expected items to be an array"))
	}
	return s.scanItems(j)
}

func (s *scanner) scanItems(j *jsonStream) error {
	for j.PeekKind() != ']' {
		item, line, err := j.value()
		if err != nil {
			return s.invalidJSON(j, err)
		}
		if err := s.emit(item, line); err != nil {
			return err
		}
	}
	_, err := j.ReadToken()
	return s.invalidJSON(j, err)
}

// invalidJSON says where an error of the stream is. It returns nil for nil.
func (s *scanner) invalidJSON(j *jsonStream, err error) error {
	line := j.currentLine()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return s.file.At(line + bytes.Count(j.unpassed, []byte{'\n'})).Errorf("the JSON is cut off")
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return s.file.At(line).Wrap(err)
	}
	fault := min(max(int(syntax.ByteOffset-j.offset), 0), len(j.unpassed))
	return s.file.At(line+bytes.Count(j.unpassed[:fault], []byte{'\n'})).Errorf("invalid JSON: %w", syntax.Err)
}
