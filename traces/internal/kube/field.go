package kube

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/traces/internal/input"
)

// A fieldError says which field of an object an error is about. An object's JSON
// has its line breaks where the file had them, so the field's line follows from it.
type fieldError struct {
	error
	// path is such as "spec.tasks[0].name". Those of errors within it go on from it.
	path string
	// offset, if not 0, is where the field is in the JSON, in place of a path.
	offset int
}

func (e fieldError) Unwrap() error { return e.error }

// in says that an error is about the field with the given path. It returns nil for nil.
func in(path string, err error) error {
	if err == nil {
		return nil
	}
	return fieldError{error: err, path: path}
}

func item(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index) }

func annotation(key string) string { return "metadata.annotations." + key }

// placeOf returns the place of the field that an error is about, or else the object's.
func (o *object) placeOf(err error) input.Place {
	var path []string
	for field, ok := errors.AsType[fieldError](err); ok; field, ok = errors.AsType[fieldError](field.error) {
		if field.offset > 0 {
			return o.placeAt(field.offset)
		}
		path = append(path, field.path)
	}
	return o.field(strings.Join(path, "."))
}

// field returns the place of a field or, if it is left out, of what would hold it.
func (o *object) field(path string) input.Place {
	offset, matched := 0, 0
	for v := range values(o.json) {
		rest, leads := strings.CutPrefix(path, string(v.path))
		if leads && len(v.path) > matched && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			if offset, matched = v.end, len(v.path); rest == "" {
				break
			}
		}
	}
	return o.placeAt(offset)
}

func (o *object) placeAt(offset int) input.Place {
	return o.at.File.At(o.at.Line + bytes.Count(o.json[:offset], []byte{'\n'}))
}

// A value is the first token of a JSON value: a scalar, or an opening bracket.
type value struct {
	path []byte
	end  int
	// closers are the brackets that would close those that are open, outermost first.
	closers []byte
}

// values goes through the values in a JSON text. It reuses their slices.
func values(text []byte) iter.Seq[value] {
	return func(yield func(value) bool) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		var walk func(path, closers []byte) bool
		walk = func(path, closers []byte) bool {
			token, err := decoder.Token()
			bracket, opens := token.(json.Delim)
			if opens {
				closers = append(closers, map[json.Delim]byte{'{': '}', '[': ']'}[bracket])
			}
			if err != nil || !yield(value{bytes.TrimPrefix(path, []byte{'.'}), int(decoder.InputOffset()), closers}) {
				return false
			}
			for i := 0; opens && decoder.More(); i++ {
				step := "[" + strconv.Itoa(i) + "]"
				if bracket == '{' {
					key, _ := decoder.Token() // the next token fails too, if this does
					step = fmt.Sprint(".", key)
				}
				if !walk(append(path, step...), closers) {
					return false
				}
			}
			if opens {
				_, err = decoder.Token()
			}
			return err == nil
		}
		walk(nil, nil)
	}
}

// firstFault returns the offset of the value from which on a JSON text is faulty.
// Kubernetes' types do not say on which value their decoding failed.
func firstFault(text []byte, faulty func(start []byte) bool) int {
	var ends []int // of the last value of each line
	previous := 0
	for v := range values(text) {
		if len(ends) == 0 || bytes.Contains(text[previous:v.end], []byte{'\n'}) {
			ends = append(ends, 0)
		}
		ends[len(ends)-1], previous = v.end, v.end
	}
	if len(ends) == 0 {
		return 0
	}
	return ends[sort.Search(len(ends)-1, func(i int) bool { return faulty(cutAt(text, ends[i])) })]
}

// cutAt returns a JSON text up to the end of one of its values, with its brackets closed.
func cutAt(text []byte, end int) []byte {
	start := slices.Clone(text[:end])
	for v := range values(text[:end]) {
		if v.end == end {
			start = append(start, v.closers...)
			slices.Reverse(start[end:])
		}
	}
	return start
}
