package config

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
)

// Setting finds an argument by its owner and name, as in
// "nodeorder.mostrequested.weight", or by its name alone if only one owner has it.
func (c *Config) Setting(key string) (Setting, error) {
	o, argument, err := c.find(key)
	if err != nil {
		return Setting{}, err
	}
	return o.setting(argument), nil
}

func (c *Config) find(key string) (owner, string, error) {
	for _, qualified := range []bool{true, false} {
		var matches []string
		var found owner
		var name string
		for _, o := range c.owners() {
			argument, ok := key, true
			if qualified {
				argument, ok = strings.CutPrefix(key, o.name+".")
			}
			if d, declared := o.declaration(argument); ok && declared && !d.Unmodelled {
				found, name, matches = o, argument, append(matches, o.name+"."+argument)
			}
		}
		if len(matches) == 1 {
			return found, name, nil
		} else if len(matches) > 1 {
			return owner{}, "", fmt.Errorf("%q is ambiguous in %s: it could be %s", key, c.Name, strings.Join(matches, " or "))
		}
	}
	return owner{}, "", fmt.Errorf("configuration %s has no argument %q%s", c.Name, key, c.settingHint(key))
}

func (c *Config) settingHint(key string) string {
	prefix, rest, _ := strings.Cut(key, ".")
	for _, name := range []string{c.ownerOf(key), c.ownerOf(rest), prefix} {
		if _, registered := c.registry.Plugin(name); registered && c.plugin(name) == nil {
			return fmt.Sprintf("; add the plugin %s to it first", name)
		}
	}
	var known []string
	for _, s := range c.Settings() {
		known = append(known, s.Key(), s.Argument)
	}
	return text.DidYouMean(key, known)
}

// With returns a copy in which an argument, named as for [Config.Setting], has a
// value, given in YAML. The copy's Text keeps the comments and the order, and
// its findings cite the lines of that text.
func (c *Config) With(key, value string) (*Config, error) {
	if err := c.err(); err != nil {
		return nil, err
	}
	o, argument, err := c.find(key)
	if err != nil {
		return nil, err
	}
	d, _ := o.declaration(argument)
	parsed, ok := parseValue(d.Kind, value)
	if !ok {
		return nil, fmt.Errorf("%s must be %s, not %q", key, kindName(d.Kind), value)
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(c.Text), &document); err != nil {
		return nil, err
	}
	document = *withoutAliases(&document)
	arguments := c.argumentsNode(document.Content[0], o)
	if list, member, ok := o.unlisted(d, argument); ok {
		setField(arguments, list, valueNode(strings.Join(append(o.listed(list), member), ", ")))
	}
	setField(arguments, argument, valueNode(parsed))

	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(&document); err != nil {
		return nil, err
	}
	changed := Parse(c.Name+" (changed)", []byte(text.String()), c.registry)
	changed.Name, changed.Path = c.Name, c.Path
	if err := changed.err(); err != nil {
		return nil, err
	}
	return changed, nil
}

// unlisted reports whether a key, such as binpack.resources.X, would be ignored
// because its family's list lacks it.
func (a *arguments) unlisted(d policies.Argument, key string) (list, member string, ok bool) {
	list, family := strings.CutSuffix(d.Name, ".*")
	member = strings.TrimPrefix(key, list+".")
	declared, hasList := a.declaration(list)
	return list, member, family && hasList && declared.Kind == policies.String && !slices.Contains(a.listed(list), member)
}

// withoutAliases copies a tree with its aliases written out, so that an edit
// changes one place only.
func withoutAliases(node *yaml.Node) *yaml.Node {
	copied := *placeOf(node, 0).node
	copied.Anchor, copied.Content = "", slices.Clone(copied.Content)
	if copied.Tag == "!!merge" {
		copied.Tag = ""
	}
	for i, child := range copied.Content {
		copied.Content[i] = withoutAliases(child)
	}
	return &copied
}

// argumentsNode returns the mapping of an owner's arguments, and adds it if need be.
func (c *Config) argumentsNode(root *yaml.Node, o owner) *yaml.Node {
	var entry *yaml.Node
	for i, tier := range c.tiers {
		if j := slices.Index(tier, o.plugin); j >= 0 {
			entry = place{node: root}.get("tiers").item(i).get("plugins").item(j).node
		}
	}
	if o.plugin == nil {
		list := ensureField(root, "configurations", yaml.SequenceNode)
		if i := c.configurationOf(o.name); i >= 0 {
			entry = list.Content[i]
		} else {
			entry = &yaml.Node{Kind: yaml.MappingNode}
			setField(entry, "name", valueNode(o.name))
			list.Content = append(list.Content, entry)
		}
	}
	return ensureField(entry, "arguments", yaml.MappingNode)
}

func ensureField(mapping *yaml.Node, key string, kind yaml.Kind) *yaml.Node {
	if !(place{node: mapping}).get(key).is(kind) {
		setField(mapping, key, &yaml.Node{Kind: kind})
	}
	return place{node: mapping}.get(key).node
}

// setField replaces a value, keeping the comments around it, or adds the key last.
func setField(mapping *yaml.Node, key string, value *yaml.Node) {
	old := place{node: mapping}.get(key).node
	if old == nil {
		mapping.Content = append(mapping.Content, valueNode(key), value)
		return
	}
	value.HeadComment, value.LineComment, value.FootComment = old.HeadComment, old.LineComment, old.FootComment
	*old = *value
}

func valueNode(value any) *yaml.Node {
	var node yaml.Node
	_ = node.Encode(value) // The value came from YAML.
	return &node
}
