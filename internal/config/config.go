// Package config loads Volcano scheduler configurations as Volcano does, says
// what is wrong with them, and turns them into schedulers.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// A Config is a scheduler configuration with what was found in it. It does not
// change once loaded, so runs may share it.
type Config struct {
	// Name is the recipe's name or the file's stem.
	Name string
	// Path is the file as it was given, or "" for a recipe.
	Path string
	// Text is the bare configuration, out of its ConfigMap or Helm values.
	Text string
	// Findings are in the order of the file.
	Findings []Finding

	registry policies.Registry
	origin   origin
	actions  []*action
	tiers    [][]*plugin
	// configurations and metrics are kept as written, for Resolved.
	configurations []rawConfiguration
	metrics        map[string]string
}

// An action is one name in the list of actions.
type action struct {
	name                     string
	line                     int
	arguments                *arguments
	evicts, preempts, steady bool
	// open is nil if the action is not modelled.
	open func(*sim.Session) func()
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
	// open is nil if the plugin is not modelled.
	open func(*sim.Session) sim.Hooks
}

// Load reads a file or, if there is none of that name, a recipe. "" is the
// default recipe. It fails only if there is nothing to read: mistakes are findings.
func Load(nameOrPath string, registry policies.Registry) (*Config, error) {
	info, err := os.Stat(nameOrPath)
	if err != nil || info.IsDir() {
		if recipe, ok := FindRecipe(cmp.Or(nameOrPath, "default")); ok {
			return Parse(recipe.Name, []byte(recipe.Text), registry), nil
		}
	}
	text, err := readLimited(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("configuration %q is neither a file nor a recipe%s", nameOrPath, RecipeHint(nameOrPath))
	}
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	c := Parse(nameOrPath, text, registry)
	c.Path = nameOrPath
	c.Name = strings.TrimSuffix(filepath.Base(nameOrPath), filepath.Ext(nameOrPath))
	return c, nil
}

// readLimited reads just enough of a file for Parse to see that it is too large.
func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	return text, errors.Join(err, file.Close())
}

// Parse loads a configuration that is bare, in its ConfigMap or in Helm values.
// The name is also the file that findings cite.
func Parse(name string, text []byte, registry policies.Registry) *Config {
	c := &Config{Name: name, registry: registry, origin: origin{file: name}}
	if c.unwrap(text) {
		c.load()
	}
	slices.SortStableFunc(c.Findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return c
}

// plugins returns the entries of all tiers, in order.
func (c *Config) plugins() []*plugin { return slices.Concat(c.tiers...) }

// plugin returns the first entry of the given name, or nil.
func (c *Config) plugin(name string) *plugin {
	for _, p := range c.plugins() {
		if p.name == name {
			return p
		}
	}
	return nil
}

// action returns the first action of the given name, or nil.
func (c *Config) action(name string) *action {
	for _, a := range c.actions {
		if a.name == name {
			return a
		}
	}
	return nil
}
