package manifest

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/scoria-sim/scoria/traces/internal/input"
)

// Skim finds the names of the objects of a kind without decoding them. It may miss some,
// such as those that are written with YAML's rarer forms.
func Skim(file *input.File, kind string, found input.Found) {
	s := skimmer{wanted: kind, found: found}
	if jsonStart().Match(file.Head) {
		j := &jsonStream{source: file, line: 1}
		j.Decoder = jsontext.NewDecoder(j, lenient)
		for !s.done && j.PeekKind() != 0 {
			s.listed = ""
			s.skimJSON(j, true)
		}
	} else {
		s.skimYAML(file)
	}
}

type skimmer struct {
	wanted string
	found  input.Found
	done   bool
	// listed is the kind that the list gives its items. The rest is the current object's.
	listed     string
	kind, name []byte
	line       int
}

// next reports the current object, and begins another.
func (s *skimmer) next(line int) {
	if len(s.name) > 0 && !s.done && (string(s.kind) == s.wanted || len(s.kind) == 0 && s.listed == s.wanted) {
		s.done = !s.found(s.name, s.line)
	}
	s.kind, s.name, s.line = s.kind[:0], s.name[:0], line
}

// beginList takes the current object for a list.
func (s *skimmer) beginList() { s.listed, s.name = strings.TrimSuffix(string(s.kind), "List"), nil }

// skimJSON passes over a value, which at the top may be a list.
func (s *skimmer) skimJSON(j *jsonStream, top bool) {
	token, err := j.ReadToken()
	s.next(j.currentLine())
	for err == nil && token.Kind() == '[' && top && !s.done && j.PeekKind() == '{' {
		s.skimJSON(j, false)
	}
	for err == nil && token.Kind() == '{' && !s.done && j.PeekKind() == '"' {
		value, _ := j.ReadValue() // if the key fails, so does its value
		switch string(value) {
		case `"items"`:
			if s.beginList(); j.PeekKind() == '[' {
				s.skimJSON(j, top)
				continue
			}
			err = j.SkipValue()
		case `"kind"`:
			value, err = j.ReadValue()
			s.kind = append(s.kind[:0], scalar(value)...)
		case `"metadata"`:
			value, err = j.ReadValue()
			s.name = append(s.name[:0], scalar(flowField(value, "name"))...)
		default:
			_, err = j.ReadValue()
		}
	}
	end, _ := j.ReadToken()
	s.done = s.done || end.Kind() != '}' && end.Kind() != ']'
	s.next(0)
}

// skimYAML goes by the indentation of lines.
func (s *skimmer) skimYAML(file *input.File) {
	// These are the indentations of the list's dashes, the object's keys and its metadata's keys.
	const unknown, outside = -1, -2
	dashes, keys, inner := unknown, unknown, outside
	for line, whole := range file.Lines() {
		text := bytes.TrimLeft(whole, " ")
		indent := len(whole) - len(text)
		switch {
		case s.done:
			return
		case len(text) == 0 || text[0] == '#' || text[0] == '\r':
			continue
		case bytes.HasPrefix(whole, []byte("---")):
			s.next(line)
			dashes, keys, inner, s.listed = unknown, unknown, outside, ""
			continue
		case bytes.HasPrefix(text, []byte("- ")) && (indent == dashes || keys == unknown):
			text, dashes = bytes.TrimLeft(text[1:], " "), indent
			indent, keys = len(whole)-len(text), unknown
		}
		if keys == unknown || indent < keys {
			s.next(line)
			keys = indent
		}
		if inner == unknown {
			inner = indent
		}
		switch key, value, _ := bytes.Cut(text, []byte(":")); {
		case indent > keys:
			if indent == inner && string(key) == "name" {
				s.name = append(s.name[:0], scalar(value)...)
			}
			continue
		case string(key) == "metadata":
			s.name, inner = append(s.name[:0], scalar(flowField(value, "name"))...), unknown
			continue
		case string(key) == "kind":
			s.kind = append(s.kind[:0], scalar(value)...)
		case string(key) == "items" && indent == 0:
			s.beginList()
			keys = unknown
		case bytes.HasPrefix(key, []byte("{")):
			s.kind = append(s.kind[:0], scalar(flowField(text, "kind"))...)
			s.name = append(s.name[:0], scalar(flowField(flowField(text, "metadata"), "name"))...)
		}
		inner = outside
	}
	s.next(0)
}

// NameIn returns the name of the object that is a field of some JSON, without decoding that.
func NameIn(text []byte, field string) []byte {
	return scalar(flowField(flowField(flowField(text, field), "metadata"), "name"))
}

// flowField returns the text from a key's value on, given text that starts with a mapping in braces.
func flowField(text []byte, key string) []byte {
	if text = bytes.TrimLeft(text, " "); !bytes.HasPrefix(text, []byte("{")) {
		return nil
	}
	for i, depth, from := 1, 1, 1; i < len(text) && depth > 0; i++ {
		switch mark := text[i]; mark {
		case '"', '\'':
			for i++; i < len(text) && text[i] != mark; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case ',':
			from = i + 1
		case ':':
			if depth == 1 && string(scalar(text[from:i])) == key {
				return text[i+1:]
			}
		}
	}
	return nil
}

// scalar returns the first word of some text, without its quotes.
func scalar(text []byte) []byte {
	ends := func(b byte) bool { return b <= ' ' || b == '"' || b == '\'' || b == ',' || b == '}' }
	for len(text) > 0 && ends(text[0]) && text[0] != ',' && text[0] != '}' {
		text = text[1:]
	}
	end := 0
	for end < len(text) && !ends(text[end]) {
		end++
	}
	return text[:end]
}
