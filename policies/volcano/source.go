package volcano

import (
	"strings"

	yaml2 "go.yaml.in/yaml/v2"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/internal/yamltree"
	"github.com/scoria-sim/scoria/policies/config"
)

// configMapKey is the key under which a ConfigMap holds a configuration.
const configMapKey = "volcano-scheduler.conf"

var mentionsActions = lazy.Regexp(`(?m)(^\s*|")(actions|tiers)"?:`)

var embedding = config.Embedding{UsualKey: configMapKey, BareKey: "tiers", Holds: func(key, value string) bool {
	isFileName := strings.Contains(key, ".") && !strings.Contains(key, "/")
	return key == configMapKey || key == helmKey || isFileName && mentionsActions().MatchString(value)
}}

// unwrap narrows Text to the configuration that the file holds, if it holds one.
func (c *document) unwrap() bool {
	fromHelm := helmHeading().MatchString(c.Text)
	c.Text = helmHeading().ReplaceAllString(c.Text, "")
	documents, ok := c.Documents()
	if !ok {
		return false
	}
	if key := c.TakeEmbedded(documents, embedding); key != "" {
		c.dedentEmbedded(key)
		return true
	}
	if values, ok := helmValues(c.Text, documents, fromHelm); ok {
		return c.takeChartsOwn(values)
	}
	return c.takeBare(documents)
}

func (c *document) dedentEmbedded(key string) {
	documents, _ := yamltree.Documents(c.Text) // load reports what is wrong with it.
	if len(documents) == 0 || documents[0].Node.Column == 1 {
		return
	}
	// Helm indents the text anew, but a ConfigMap's reaches Volcano as it is.
	if key != helmKey && yaml2.Unmarshal([]byte(strings.TrimSpace(c.Text)), &struct{}{}) != nil {
		c.Report(config.Error, documents[0].Line, "the text of %s is itself indented; Volcano trims only its first line, and then cannot parse it", key)
	}
	c.Dedent(documents[0])
}

func (c *document) takeBare(documents []place) bool {
	if len(documents) == 0 {
		c.Report(config.Error, 1, "the file is empty: a configuration needs at least a line such as actions: \"enqueue, allocate, backfill\"")
		return false
	}
	root := documents[0]
	if !root.Has("actions") && !root.Has("tiers") {
		c.Report(config.Error, root.Line, "no scheduler configuration here: expected actions and tiers, a ConfigMap with %s, or Helm values with custom.%s", configMapKey, helmKey)
		return false
	}
	for _, extra := range documents[1:] {
		c.Report(config.Warning, extra.Line, "Volcano reads only the first YAML document, and ignores this one")
	}
	c.Dedent(root)
	return true
}
