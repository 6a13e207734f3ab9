package volcano

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/policies/config"
)

// helmKey is the key, under custom, that overrides the configuration of Volcano's chart.
const helmKey = "scheduler_config_override"

// helmHeading is the line that "helm get values" prints above the values.
var helmHeading = lazy.Regexp(`(?m)^(USER-SUPPLIED|COMPUTED) VALUES:[ \t]*$`)

// helmValues returns the values of Volcano's chart, if that is what a file holds.
// Helm prints none as null or {}.
func helmValues(text string, documents []place, headed bool) (place, bool) {
	if len(documents) == 0 {
		return place{Line: 1}, headed || strings.TrimSpace(text) == "null"
	}
	root := documents[0]
	if root.Has("actions") || root.Has("tiers") {
		return root, false
	}
	if root.Has("volcano") {
		root = root.OwnField("volcano") // These are the values of a parent chart.
	}
	empty := root.Is(yaml.MappingNode) && len(root.Own()) == 0
	return root, headed || empty || root.Has("basic") || root.Has("custom")
}

// takeChartsOwn sets Text to what the chart installs under values that hold no configuration.
func (c *document) takeChartsOwn(values place) bool {
	override := values.OwnField("custom").OwnField(helmKey)
	if override.Node != nil && !override.Is(yaml.ScalarNode) {
		c.Report(config.Error, override.Line, "custom.%s must be text: write %[1]s: |", helmKey)
		return false
	}
	file := values.OwnField("basic").OwnField("scheduler_config_file")
	if file.Is(yaml.ScalarNode) && file.Node.Value != "config/"+configMapKey {
		c.Report(config.Error, file.Line, "these Helm values take the configuration from the chart's %s; give that file, or the scheduler's ConfigMap", file.Node.Value)
		return false
	}
	c.Report(config.Note, override.Line, "these Helm values do not set custom.%s, so the chart's own configuration applies", helmKey)
	stock, _ := recipes.ReadFile("recipes/default.conf") // It is embedded.
	c.Substitute(override.Line, string(stock))
	return true
}
