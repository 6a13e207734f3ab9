package kube

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/internal/yamltree"
	"github.com/scoria-sim/scoria/policies/config"
)

// configzKey is the one key of what /configz prints.
const configzKey = "componentconfig"

var (
	comments = lazy.Regexp(`(?m)(^|\s)#.*$`)
	signs    = lazy.Regexp(`(?m)kind\\?"?: *\\?["']?` + kind + `|apiVersion\\?"?: *\\?["']?kubescheduler\.config|"` + configzKey + `" *:|^profiles:`)
)

// recognizes leaves to Volcano a file that has its configuration too, as a list of ConfigMaps may.
func recognizes(text string) bool {
	text = comments().ReplaceAllString(text, "")
	return signs().MatchString(text) && !strings.Contains(text, "volcano-scheduler.conf")
}

var embedding = config.Embedding{BareKey: "profiles", Holds: func(key, value string) bool {
	return strings.Contains(value, kind) && strings.Contains(value, "apiVersion") && !strings.Contains(key, "/")
}}

// unwrap narrows Text to the configuration that the file holds.
func (c *document) unwrap() bool {
	documents, ok := c.Documents()
	if !ok || len(documents) == 0 {
		return ok
	}
	if c.TakeEmbedded(documents, embedding) != "" {
		if documents, ok = c.Documents(); !ok || len(documents) == 0 {
			return ok
		}
	}
	if printed := documents[0].OwnField(configzKey); printed.Is(yaml.MappingNode) {
		return c.takeConfigz(printed.Line)
	}
	for _, extra := range documents[1:] {
		c.Report(config.Warning, extra.Line, "kube-scheduler reads only the first YAML document, and ignores this one")
	}
	c.Dedent(documents[0])
	return true
}

// takeConfigz turns what /configz prints into a file. That has Go's names for the fields, and every zero.
func (c *document) takeConfigz(line int) bool {
	if _, ok := c.Root(); !ok {
		return false
	}
	text, err := yamltree.Edit(c.Text, func(root place) {
		*root.Node = *root.Get(configzKey).Node
		asFile(root, reflect.TypeFor[configv1.KubeSchedulerConfiguration]())
		for _, p := range root.Get("profiles").Items() {
			for _, item := range p.Get("pluginConfig").Items() {
				if name := item.Get("name").Node; name != nil && item.Get("args").Node != nil {
					t, _ := findInTree(name.Value)
					asFile(item.Get("args"), t.args)
				}
			}
		}
		root.Set("kind", kind)
		if root.Get("apiVersion").Node == nil {
			root.Set("apiVersion", group+"v1")
		}
	})
	if err != nil {
		c.InvalidYAML(err)
		return false
	}
	c.Substitute(line, text)
	return true
}

// asFile spells the keys as a file does, and drops what is empty. The type may be nil.
func asFile(at place, t reflect.Type) {
	at.Node.Style = 0
	t = pointee(t)
	for _, item := range at.Items() {
		if t != nil && t.Kind() == reflect.Slice {
			asFile(item, t.Elem())
		}
	}
	if !at.Is(yaml.MappingNode) || t == nil || isLeaf(t) {
		return
	}
	var kept []*yaml.Node
	for pair := range slices.Chunk(at.Node.Content, 2) {
		key, value := pair[0], pair[1]
		fields := fieldsOf(t)
		i := slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.key, key.Value) })
		if i < 0 {
			continue // Scoria's types are those of a file, which has no other fields.
		}
		key.Value, key.Style = fields[i].key, 0
		asFile(yamltree.At(value), fields[i].typ)
		empty := value.Tag == "!!null" || value.Value == "" && len(value.Content) == 0 || key.Value == "weight" && value.Value == "0"
		if !empty {
			kept = append(kept, key, value)
		}
	}
	at.Node.Content = kept
}
