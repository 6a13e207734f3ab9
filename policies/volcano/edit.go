package volcano

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/yamltree"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/config"
)

// Find takes "OWNER.ARGUMENT" or, if no owner has that, an argument's name alone.
func (c *document) Find(key string) (matches []config.Setting, hint string) {
	var byName []config.Setting
	for _, o := range c.owners() {
		if argument, ok := strings.CutPrefix(key, o.name+"."); ok && o.takes(argument) {
			matches = append(matches, o.setting(argument))
		}
		if o.takes(key) {
			byName = append(byName, o.setting(key))
		}
	}
	if matches == nil {
		matches = byName
	}
	if matches == nil {
		hint = c.settingHint(key)
	}
	return matches, hint
}

func (o owner) takes(argument string) bool {
	d, declared := o.Declaration(argument)
	_, inside := o.inner(argument)
	return inside || declared && !d.Unmodelled
}

func (c *document) settingHint(key string) string {
	prefix, rest, _ := strings.Cut(key, ".")
	for _, name := range []string{c.ownerOf(key), c.ownerOf(rest), prefix} {
		if _, registered := c.Registry.Plugin(name); registered && c.plugin(name) == nil {
			return fmt.Sprintf("; add the plugin %s to it first", name)
		}
	}
	for _, name := range sortedKeys(scarceSections) {
		p := c.running(strategyPlugin)
		if p != nil && strings.HasPrefix(strings.TrimPrefix(key, strategyPlugin+"."), name+".") && recordOf(p.arguments.Set[name])["enable"] != true {
			return fmt.Sprintf("; give %s of %s enable: true first", name, strategyPlugin)
		}
	}
	return ""
}

// Edit refuses a value that Volcano would replace, and adds all that the value needs to count.
func (c *document) Edit(s config.Setting, value any) (string, error) {
	owners := c.owners()
	o := owners[slices.IndexFunc(owners, func(o owner) bool { return o.name == s.Owner && o.takes(s.Argument) })]
	in, isInner := o.inner(s.Argument)
	ofResource := isInner && in.path[0] == "resources"
	switch {
	case ofResource && s.Kind == policies.Int && config.NumberOf(value) < 1:
		return "", fmt.Errorf("must be at least 1, since Volcano reads %v as 1", value)
	case ofResource && s.Kind == policies.String && !slices.Contains(strategyTypes, value.(string)):
		return "", fmt.Errorf("must be %s, not %q", strings.Join(strategyTypes, " or "), value)
	}
	return yamltree.Edit(c.Text, func(root place) {
		mapping := c.entryOf(root, o).Ensure("arguments", yaml.MappingNode)
		if isInner {
			o.writeInner(mapping, in.path, value)
			return
		}
		o.enlist(mapping, s.Argument)
		mapping.Set(s.Argument, value)
	})
}

// entryOf returns an owner's entry, and adds one for an action that has none.
func (c *document) entryOf(root place, o owner) place {
	for i, tier := range c.tiers {
		if j := slices.Index(tier, o.plugin); j >= 0 {
			return root.Get("tiers").Item(i).Get("plugins").Item(j)
		}
	}
	list := root.Ensure("configurations", yaml.SequenceNode)
	if i := c.configurationOf(o.name); i >= 0 {
		return list.Item(i)
	}
	return list.Append(rawConfiguration{Name: o.name})
}

// enlist adds the X of a key such as binpack.resources.X to its family's list, without
// which Volcano ignores it.
func (o owner) enlist(mapping place, key string) {
	d, _ := o.Declaration(key)
	list, family := strings.CutSuffix(d.Name, ".*")
	member := strings.TrimPrefix(key, list+".")
	if d, hasList := o.Declaration(list); family && hasList && d.Kind == policies.String && !slices.Contains(o.Listed(list), member) {
		mapping.Set(list, strings.Join(append(o.Listed(list), member), ", "))
	}
}

func (o owner) writeInner(mapping place, path []string, value any) {
	mapping = mapping.Ensure(path[0], yaml.MappingNode)
	switch {
	case path[0] == "resources":
		// One entry displaces the default ones, and a resource's own a pattern's.
		resources := []string{path[1]}
		if len(entriesOf(o.Set["resources"])) == 0 {
			resources = []string{"cpu", "memory", path[1]}
		}
		for _, resource := range resources {
			if !mapping.Get(resource).Is(yaml.MappingNode) {
				s, _ := strategyFor(o.arguments, resource)
				entry := record{"type": strategyTypes[0], "weight": 1}
				maps.Copy(entry, s.fields)
				mapping.Set(resource, entry)
			}
		}
		mapping = mapping.Get(path[1])
	case len(path) == 3:
		mapping.Ensure(mapping.Spelling(path[1]), yaml.MappingNode).Set(path[2], value)
		return
	}
	mapping.Set(mapping.Spelling(path[len(path)-1]), value)
}
