package config

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/yamltree"
)

// A ConfigMap holds 1 MiB at most, and real configurations have about a hundred
// values, nested eight deep.
const (
	maxBytes  = 2 << 20
	maxDepth  = 64
	maxValues = 10_000
	maxLength = 16 << 10
)

func checkSize(size yamltree.Size) error {
	switch {
	case size.Depth > maxDepth:
		return fmt.Errorf("the YAML is nested more than %d deep", maxDepth)
	case size.Values > maxValues:
		return fmt.Errorf("the configuration has more than %d values, counting each use of an alias", maxValues)
	case size.Length > maxLength:
		return fmt.Errorf("a key or a value is longer than %d KiB", maxLength>>10)
	case size.Bytes > maxBytes:
		return fmt.Errorf("the configuration is larger than %d MiB, counting each use of an alias", maxBytes>>20)
	}
	return nil
}

// Documents parses Text as YAML, and reports a failure.
func (s *Source) Documents() (documents []yamltree.Place, ok bool) {
	documents, err := yamltree.Documents(s.Text)
	if err != nil {
		s.InvalidYAML(err)
	}
	return documents, err == nil
}

// InvalidYAML reports a YAML library's error in parsing Text.
func (s *Source) InvalidYAML(err error) {
	line, cause := yamltree.Explain(s.Text, err)
	s.Report(Error, line, "not valid YAML: %s", cause)
}

// Root returns the first of the Documents, if it is within the limits that make it safe to walk.
func (s *Source) Root() (root yamltree.Place, ok bool) {
	documents, ok := s.Documents()
	if len(documents) == 0 {
		return yamltree.Place{Line: 1}, ok
	}
	_, line, err := yamltree.Measure(documents[0].Node, checkSize)
	if err != nil {
		s.Report(Error, line, "%v", err)
	}
	return documents[0], err == nil
}

// An Embedding says how to find a configuration that is a string in another YAML
// file, such as a ConfigMap. It may be at any depth, as in a list of objects.
type Embedding struct {
	// Holds reports whether a string is a configuration.
	Holds func(key, value string) bool
	// UsualKey is the one to take if there are several.
	UsualKey string
	// BareKey marks a mapping as a configuration itself, whose strings are not searched.
	BareKey string
}

func (e Embedding) find(node *yaml.Node) (found []yamltree.Field) {
	for _, f := range (yamltree.Place{Node: node}).Own() {
		if f.Key == e.BareKey {
			return nil
		}
		if f.Node.Tag == "!!str" && f.Node.Value != "" && e.Holds(f.Key, f.Node.Value) {
			found = append(found, f)
		}
	}
	for _, child := range node.Content {
		found = append(found, e.find(child)...)
	}
	return found
}

// TakeEmbedded narrows Text to the configuration in its documents, and returns the
// key that held it, or "" if none does.
func (s *Source) TakeEmbedded(documents []yamltree.Place, e Embedding) (key string) {
	var found []yamltree.Field
	for _, document := range documents {
		found = append(found, e.find(document.Node)...)
	}
	if len(found) == 0 {
		return ""
	}
	chosen := found[max(0, slices.IndexFunc(found, func(f yamltree.Field) bool { return f.Key == e.UsualKey }))]
	for _, other := range found {
		if other != chosen {
			s.Report(Warning, other.Line, "the file holds several configurations: this one is left out for the one at line %d", chosen.Line)
		}
	}
	inner := strings.ReplaceAll(chosen.Node.Value, "\r\n", "\n")
	if chosen.Node.Style&yaml.LiteralStyle == 0 {
		s.Substitute(chosen.Node.Line, inner)
		return chosen.Key
	}
	outer := strings.Split(s.Text, "\n")
	s.Text, s.above = inner, chosen.Node.Line
	for i, line := range strings.Split(inner, "\n") {
		if at := s.above + i; line != "" && at < len(outer) {
			s.indent = len(outer[at]) - len(line)
			break
		}
	}
	return chosen.Key
}

// Dedent removes the margin of a configuration that was copied out of another file.
func (s *Source) Dedent(root yamltree.Place) {
	width := root.Node.Column - 1
	margin := strings.Repeat(" ", width)
	lines := strings.Split(s.Text, "\n")
	for i, line := range lines {
		if rest := strings.TrimLeft(line, " "); rest != "" && rest[0] != '#' && rest != "---" && !strings.HasPrefix(line, margin) {
			return
		}
		lines[i] = strings.TrimPrefix(line, margin)
	}
	s.Text = strings.Join(lines, "\n")
	s.indent += width
}
