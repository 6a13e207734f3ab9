package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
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

// In says that an error is about the field with the given path. It returns nil for nil.
func In(path string, err error) error {
	if err == nil {
		return nil
	}
	return fieldError{error: err, path: path}
}

// Item returns the path of a list's item.
func Item(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index) }

// Annotation returns the path of an annotation.
func Annotation(key string) string { return "metadata.annotations." + key }

// PlaceOf returns the place of the field that an error is about, or else the object's.
func (o *Object) PlaceOf(err error) input.Place {
	var path []string
	for field, ok := errors.AsType[fieldError](err); ok; field, ok = errors.AsType[fieldError](field.error) {
		if field.offset > 0 {
			return o.placeAt(field.offset)
		}
		path = append(path, field.path)
	}
	return o.Field(strings.Join(path, "."))
}

// Field returns the place of a field or, if it is left out, of what would hold it.
func (o *Object) Field(path string) input.Place {
	offset, matched := 0, 0
	for v := range values(o.JSON) {
		rest, leads := strings.CutPrefix(path, string(v.path))
		if leads && len(v.path) > matched && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			if offset, matched = v.end, len(v.path); rest == "" {
				break
			}
		}
	}
	return o.placeAt(offset)
}

func (o *Object) placeAt(offset int) input.Place {
	return o.At.File.At(o.At.Line + bytes.Count(o.JSON[:offset], []byte{'\n'}))
}

// A value is the first token of a JSON value: a scalar, or an opening bracket.
type value struct {
	token json.Token
	path  []byte
	// key is the value's own, and parent that of what holds it. An item of a list has none.
	key, parent string
	// keyEnd and end are offsets in the text.
	keyEnd, end int
}

func (v value) text() string { return strings.TrimSpace(fmt.Sprint(v.token)) }

// errorf returns an error about the value, or about the whole object if that is the zero value.
func (v value) errorf(format string, args ...any) error {
	return fieldError{error: fmt.Errorf(format, args...), offset: v.end}
}

// Blame says that an error is about the first field whose value matches, and names it.
func (o *Object) Blame(err error, matches func(text string) bool) error {
	v, _ := o.find(func(v value) bool { return matches(v.text()) })
	return v.errorf("%s: %w", v.path, err)
}

// find returns the object's first value that matches.
func (o *Object) find(matches func(value) bool) (value, bool) {
	for v := range values(o.JSON) {
		if matches(v) {
			return v, true
		}
	}
	return value{}, false
}

// values goes through the values in a valid JSON text. It reuses their paths.
func values(text []byte) iter.Seq[value] {
	return func(yield func(value) bool) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		var walk func(path []byte, key, parent string) bool
		walk = func(path []byte, key, parent string) bool {
			keyEnd := int(decoder.InputOffset())
			token, err := decoder.Token()
			if err != nil || !yield(value{token, bytes.TrimPrefix(path, []byte{'.'}), key, parent, keyEnd, int(decoder.InputOffset())}) {
				return false
			}
			bracket, opens := token.(json.Delim)
			for i := 0; opens && decoder.More(); i++ {
				name, step := "", "["+strconv.Itoa(i)+"]"
				if bracket == '{' {
					written, _ := decoder.Token() // the next token fails too, if this does
					name, _ = written.(string)
					step = "." + name
				}
				if !walk(append(path, step...), name, key) {
					return false
				}
			}
			if opens {
				_, err = decoder.Token()
			}
			return err == nil
		}
		walk(nil, "", "")
	}
}
