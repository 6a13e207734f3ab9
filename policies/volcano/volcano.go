// Package volcano reads Volcano's scheduler configuration as Volcano does, and says
// what is wrong with it. The baselines' recipes are written in this format too.
package volcano

import (
	"embed"
	"slices"

	"github.com/scoria-sim/scoria/internal/yamltree"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
)

//go:embed recipes/*.conf
var recipes embed.FS

// Format takes a configuration that is bare, in its ConfigMap or in Helm values.
var Format = config.Format{Name: "Volcano", Recipes: recipes, Parse: func(s *config.Source) config.Document {
	c := &document{Source: s}
	if c.unwrap() {
		c.load()
	}
	return c
}}

type document struct {
	*config.Source
	actions []*action
	tiers   [][]*plugin
	// configurations and metrics are kept as written, for Resolved.
	configurations []rawConfiguration
	metrics        map[string]string
}

type (
	place     = yamltree.Place
	arguments = config.Arguments
)

// An action is one name in the list of actions.
type action struct {
	name      string
	line      int
	arguments *arguments
	// Open is nil if the action is not modelled.
	sim.Action
}

// A plugin is one entry of a tier.
type plugin struct {
	name string
	// label is the name that results show: a repeatable plugin may choose its own.
	label      string
	at         place
	repeatable bool
	switches   map[string]bool
	arguments  *arguments
	// Open is nil if the plugin is not modelled.
	sim.Plugin
}

// plugins returns the entries of all tiers, in order.
func (c *document) plugins() []*plugin { return slices.Concat(c.tiers...) }

// plugin returns the first entry of the given name, or nil.
func (c *document) plugin(name string) *plugin {
	for _, p := range c.plugins() {
		if p.name == name {
			return p
		}
	}
	return nil
}

// running returns the entry whose arguments count for a plugin, or nil if runs lack it.
func (c *document) running(name string) *plugin {
	if p := c.plugin(name); p != nil && p.Open != nil {
		return c.lastListed(p)
	}
	return nil
}

// action returns the first action of the given name, or nil.
func (c *document) action(name string) *action {
	for _, a := range c.actions {
		if a.name == name {
			return a
		}
	}
	return nil
}
