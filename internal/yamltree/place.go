// Package yamltree finds values, with their lines, in a parsed YAML document, edits
// them in Place, and puts the parser's errors into a user's words.
package yamltree

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Place is a value in the tree. One that is missing has no node, and the line of its parent.
type Place struct {
	Node *yaml.Node
	Line int
}

// A Field is one key of a mapping, at the key's line.
type Field struct {
	Key string
	Place
}

// At returns the place of a node or, at the same line, of what its alias stands for.
func At(node *yaml.Node) Place { return Place{cmp.Or(node.Alias, node), node.Line} }

// Is reports whether the value is there, and of the kind.
func (p Place) Is(kind yaml.Kind) bool { return p.Node != nil && p.Node.Kind == kind }

// Own returns a mapping's fields as written, with repeats and merge keys.
func (p Place) Own() []Field {
	var fields []Field
	for i := 0; p.Is(yaml.MappingNode) && i+1 < len(p.Node.Content); i += 2 {
		key := p.Node.Content[i]
		fields = append(fields, Field{key.Value, Place{At(p.Node.Content[i+1]).Node, key.Line}})
	}
	return fields
}

// Fields returns a mapping's fields with those that "<<" merges in. The tree
// must have passed [Measure], which rules out cycles.
func (p Place) Fields() []Field {
	var fields []Field
	for _, f := range p.Own() {
		if f.Key != "<<" {
			fields = append(fields, f)
			continue
		}
		for _, merged := range slices.Backward(f.Merged()) {
			fields = append(fields, merged.Fields()...)
		}
	}
	return fields
}

// Merged returns the mappings that the value of a "<<" names, the first of which wins.
func (p Place) Merged() []Place {
	if p.Is(yaml.SequenceNode) {
		return p.Items()
	}
	return []Place{p}
}

// Get returns the last field of the given key, which is the one that counts.
func (p Place) Get(key string) Place { return p.last(p.Fields(), key) }

// OwnField is Get without merges, for a tree that may have cycles.
func (p Place) OwnField(key string) Place { return p.last(p.Own(), key) }

// Has reports whether the mapping itself has the key.
func (p Place) Has(key string) bool { return p.OwnField(key).Node != nil }

func (p Place) last(fields []Field, key string) Place {
	for _, f := range slices.Backward(fields) {
		if f.Key == key {
			return f.Place
		}
	}
	return Place{Line: p.Line}
}

// Spelling returns a key that may be in any case as the mapping has it.
func (p Place) Spelling(key string) string {
	for _, f := range p.Fields() {
		if strings.EqualFold(f.Key, key) {
			return f.Key
		}
	}
	return key
}

// AnyCase is Get for a key that may be in any case.
func (p Place) AnyCase(key string) Place { return p.Get(p.Spelling(key)) }

// Items returns the entries of a list.
func (p Place) Items() (items []Place) {
	for i := 0; p.Item(i).Node != nil; i++ {
		items = append(items, p.Item(i))
	}
	return items
}

// Item returns one entry of a list.
func (p Place) Item(i int) Place {
	if !p.Is(yaml.SequenceNode) || i >= len(p.Node.Content) {
		return Place{Line: p.Line}
	}
	return At(p.Node.Content[i])
}
