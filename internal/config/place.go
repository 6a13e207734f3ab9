package config

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// The limits on a file. A ConfigMap holds 1 MiB at most, and real
// configurations have about a hundred values, nested eight deep.
const (
	maxBytes   = 2 << 20
	maxDepth   = 64
	maxValues  = 10_000
	maxLength  = 16 << 10
	maxEntries = 200
)

// A place is a value in the YAML tree. Volcano's own YAML library gives the
// values; the tree only says where they are. A value that is missing has no
// node, and the line of its parent.
type place struct {
	node *yaml.Node
	line int
}

// A field is one key of a mapping, at the key's line.
type field struct {
	key string
	place
}

func placeOf(node *yaml.Node, line int) place {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return place{node, line}
}

func (p place) is(kind yaml.Kind) bool { return p.node != nil && p.node.Kind == kind }

// own returns a mapping's fields as written, with repeats and merge keys.
func (p place) own() []field {
	var fields []field
	for i := 0; p.is(yaml.MappingNode) && i+1 < len(p.node.Content); i += 2 {
		key := p.node.Content[i]
		fields = append(fields, field{key.Value, placeOf(p.node.Content[i+1], key.Line)})
	}
	return fields
}

// fields returns a mapping's fields with those that "<<" merges in. The tree
// must have passed checkLimits, which rules out cycles.
func (p place) fields() []field {
	var fields []field
	for _, f := range p.own() {
		if f.key != "<<" {
			fields = append(fields, f)
			continue
		}
		fields = append(fields, f.fields()...)
		for _, merged := range slices.Backward(f.items()) {
			fields = append(fields, merged.fields()...)
		}
	}
	return fields
}

// get returns the last field of the given key, which is the one that counts.
func (p place) get(key string) place { return p.last(p.fields(), key) }

func (p place) last(fields []field, key string) place {
	for _, f := range slices.Backward(fields) {
		if f.key == key {
			return f.place
		}
	}
	return place{line: p.line}
}

func (p place) items() []place {
	var items []place
	for i := range p.length() {
		items = append(items, p.item(i))
	}
	return items
}

func (p place) length() int {
	if !p.is(yaml.SequenceNode) {
		return 0
	}
	return len(p.node.Content)
}

func (p place) item(i int) place {
	if i >= p.length() {
		return place{line: p.line}
	}
	return placeOf(p.node.Content[i], p.node.Content[i].Line)
}

// checkLimits walks a tree as if its aliases were written out, and returns the
// line at which it passes a limit.
func checkLimits(root *yaml.Node) (line int, err error) {
	values, size := 0, 0
	var walk func(node *yaml.Node, depth int) bool
	walk = func(node *yaml.Node, depth int) bool {
		line = node.Line
		node = placeOf(node, 0).node
		values, size = values+1, size+len(node.Value)
		switch {
		case depth > maxDepth:
			err = fmt.Errorf("the YAML is nested more than %d deep", maxDepth)
		case values > maxValues:
			err = fmt.Errorf("the configuration has more than %d values, counting each use of an alias", maxValues)
		case len(node.Value) > maxLength:
			err = fmt.Errorf("a key or a value is longer than %d KiB", maxLength>>10)
		case size > maxBytes:
			err = fmt.Errorf("the configuration is larger than %d MiB, counting each use of an alias", maxBytes>>20)
		}
		return err == nil && !slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return !walk(child, depth+1) })
	}
	walk(root, 1)
	return line, err
}
