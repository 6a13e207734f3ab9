package yamltree

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Edit returns a text as a change to its tree leaves it, with its comments and order.
// The tree must have passed [Measure].
func Edit(text string, change func(root Place)) (string, error) {
	document := &yaml.Node{}
	if err := yaml.Unmarshal([]byte(text), document); err != nil {
		return "", err
	}
	document = withoutAliases(document)
	change(Place{Node: document.Content[0]})

	var changed strings.Builder
	encoder := yaml.NewEncoder(&changed)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err := encoder.Encode(document)
	return changed.String(), err
}

// withoutAliases copies a tree with its aliases written out, so that an edit
// changes one place only.
func withoutAliases(node *yaml.Node) *yaml.Node {
	copied := *At(node).Node
	copied.Anchor, copied.Content = "", slices.Clone(copied.Content)
	if copied.Tag == "!!merge" {
		copied.Tag = ""
	}
	for i, child := range copied.Content {
		copied.Content[i] = withoutAliases(child)
	}
	return &copied
}

// Set replaces a key's value, keeping the comments around it, or adds the key last.
func (p Place) Set(key string, value any) {
	node, old := valueNode(value), p.Get(key).Node
	if old == nil {
		p.Node.Content = append(p.Node.Content, valueNode(key), node)
		return
	}
	node.HeadComment, node.LineComment, node.FootComment = old.HeadComment, old.LineComment, old.FootComment
	*old = *node
}

// Ensure returns a key's mapping or list, and first sets an empty one if there is none.
func (p Place) Ensure(key string, kind yaml.Kind) Place {
	if !p.Get(key).Is(kind) {
		p.Set(key, nil)
		node := p.Get(key).Node
		node.Kind, node.Tag, node.Value = kind, "", ""
	}
	return p.Get(key)
}

// Append adds a value to a list, and returns its place.
func (p Place) Append(value any) Place {
	p.Node.Content = append(p.Node.Content, valueNode(value))
	return p.Item(len(p.Node.Content) - 1)
}

func valueNode(value any) *yaml.Node {
	var node yaml.Node
	_ = node.Encode(value) // The value came from YAML.
	return &node
}
