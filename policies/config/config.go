// Package config is what the configurations of all schedulers have in common: how
// one is found and read, what is said of it, and how it is changed and compared.
// A scheduler brings a [Format], which parses a [Source] into a [Document]. The
// commands and the studies see only a [Config].
package config

import (
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// A Document is a configuration as its scheduler reads it. It is used from several
// goroutines, so it must not change. Assemble and Edit are called only if no finding
// is an error; the other methods must cope with a document that was read in part.
type Document interface {
	// Assemble returns the actions and plugins that are modelled.
	Assemble() sim.Scheduler
	// Advise reports to s what holds only on this workload, such as a queue's field
	// that nothing reads.
	Advise(s *Source, w *sim.World)
	// Deployable reports whether the real scheduler has all that runs use.
	Deployable() bool
	// Outline returns what is switched on, in the order in which it acts.
	Outline() []Line
	// Terms returns every scoring term, those of weight 0 too.
	Terms() []Term
	// Settings returns the modelled arguments, with their defaults.
	Settings() []Setting
	// Find returns the settings that a user's key could mean, listed or not. If there
	// are none, the hint may end the error, as in "; add the plugin binpack to it first".
	Find(key string) (matches []Setting, hint string)
	// Weights returns the settings that tune searches unless it is given others. If
	// there are none, the hint says how to get some.
	Weights(w *sim.World) (weights []Setting, hint string)
	// Edit returns the text with one setting changed to a value of its kind, and with
	// its comments and order kept. An error continues the key, as in "must be at least 1".
	Edit(s Setting, value any) (text string, err error)
	// Resolved returns a text with the defaults written out, and without what the
	// scheduler ignores. It parses to the same scheduler.
	Resolved() string
}

// A Config is a scheduler configuration with what was found in it. It does not
// change once loaded, so runs may share it.
type Config struct {
	// Name is the recipe's name or the file's stem.
	Name string
	// Path is the file as it was given, or "" for a recipe.
	Path string
	// Text is the bare configuration, out of any file that it was embedded in.
	Text string
	// Findings are in the order of the file.
	Findings []Finding
	Document

	format Format
	source *Source
}

// Scheduler returns the actions and plugins that are modelled, ready to run. It
// fails if any finding is an error.
func (c *Config) Scheduler() (sim.Scheduler, error) {
	if err := c.err(); err != nil {
		return sim.Scheduler{}, err
	}
	return c.Assemble(), nil
}

// Metrics returns those of the registry that it was loaded with.
func (c *Config) Metrics() []policies.Metric { return c.source.Registry.Metrics }

// FindingsFor returns what holds of the configuration on one workload, beyond its
// Findings: the document's advice, and [Config.UnmodelledFor]. It may open each
// plugin that is not built in once, to see its hooks.
func (c *Config) FindingsFor(w *sim.World) []Finding {
	s := *c.source
	s.findings = nil
	c.Advise(&s, w)
	return byLine(append(s.findings, c.UnmodelledFor(w)...))
}

// UnmodelledFor returns the unmodelled parts on which the work depends, which are Grave, or may depend.
func (c *Config) UnmodelledFor(w *sim.World) (findings []Finding) {
	for _, o := range c.source.omissions {
		if r := o.test(w); r.Reason != "" {
			finding := o.Finding
			finding.Message += "; " + text.Safe(r.Reason)
			finding.Grave = r.Certain
			findings = append(findings, finding)
		}
	}
	return findings
}

// Fleet returns the nodes that the configuration defines, for the sources' FleetText, or "".
func (c *Config) Fleet() string {
	if d, defines := c.Document.(interface{ Fleet() string }); defines {
		return d.Fleet()
	}
	return ""
}

// Models reports whether the scheduler heeds what a trace's reader counts as not modelled.
func (c *Config) Models(gap string) bool {
	d, knows := c.Document.(interface{ Models(string) bool })
	return knows && d.Models(gap)
}
