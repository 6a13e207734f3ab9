package kube

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	yaml2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/policies/internal/kube/plugin"
	"github.com/scoria-sim/scoria/policies/internal/kube/schedule"
)

func (c *document) load() {
	var ok bool
	if c.root, ok = c.Root(); !ok || !c.checkHeader() || !c.conforms(c.root, "the configuration", reflect.TypeOf(c.written)) {
		return
	}
	if err := decodeYAML([]byte(c.Text), &c.written); err != nil {
		c.InvalidYAML(err)
		return
	}
	profiles := c.written.Profiles
	if len(profiles) == 0 {
		profiles = []configv1.KubeSchedulerProfile{{}}
	}
	for i, written := range profiles {
		p := &profile{name: or(written.SchedulerName, ""), at: c.root.Get("profiles").Item(i), written: written, points: map[string][]*entry{}}
		if len(profiles) > 1 {
			p.prefix = p.name + "."
		} else {
			p.name = or(written.SchedulerName, schedule.DefaultScheduler)
		}
		c.profiles = append(c.profiles, p)
		c.loadProfile(p)
	}
	c.validate()
}

func (c *document) checkHeader() bool {
	value := func(key string) string { return cmp.Or(c.root.Get(key).Node, &yaml.Node{}).Value }
	version, line := value("apiVersion"), c.root.Get("apiVersion").Line
	c.written.APIVersion = version
	switch {
	case value("kind") != kind:
		c.Report(config.Error, c.root.Get("kind").Line, "expected kind: %s, by itself or as a file in a ConfigMap", kind)
		return false
	case removedIn[version] != "":
		c.Report(config.Warning, line, "Kubernetes has refused %s since %s: write %sv1, or take what check --resolved prints", version, removedIn[version], group)
	case version != group+"v1":
		c.Report(config.Error, line, "apiVersion must be %sv1, not %q", group, version)
		return false
	}
	return true
}

// listed returns what the profile itself enables or disables at an extension point.
func (p *profile) listed(point, side string) (listings []listing) {
	for _, item := range p.at.Get("plugins").Get(point).Get(side).Items() {
		var written configv1.Plugin
		_ = item.Node.Decode(&written) // The types conform.
		listings = append(listings, listing{written.Name, written.Weight, item})
	}
	return listings
}

func find(listings []listing, name string) int {
	return slices.IndexFunc(listings, func(l listing) bool { return l.name == name })
}

func (p *profile) disables(point, name string) bool {
	disabled := p.listed(point, "disabled")
	return find(disabled, name) >= 0 || find(disabled, "*") >= 0
}

func (c *document) loadProfile(p *profile) {
	for _, t := range inTrees {
		if !t.gated && !p.disables(multiPoint, t.name) {
			p.multiPoint = append(p.multiPoint, listing{t.name, new(c.defaultWeight(t)), place{Line: p.at.Line}})
		}
	}
	for _, l := range c.distinct(p, multiPoint) {
		if i := find(p.multiPoint, l.name); i >= 0 {
			p.multiPoint[i] = l
		} else {
			p.multiPoint = append(p.multiPoint, l)
		}
	}
	for _, l := range p.multiPoint {
		c.enter(p, l)
	}
	for _, point := range points {
		c.expand(p, point)
	}
	for _, e := range p.entries {
		c.makePlugin(p, e)
	}
	// Only now is it known what a plugin from elsewhere has to say at each point.
	keep := func(point string, has func(*entry) bool) {
		p.points[point] = slices.DeleteFunc(p.points[point], func(e *entry) bool { return e.Open != nil && !isInTree(e.name) && !has(e) })
	}
	keep(queueSort, (*entry).orders)
	keep(postFilter, func(*entry) bool { return false })
	keep(bind, func(*entry) bool { return false })
}

// distinct returns the plugins that are enabled at a point, each once.
func (c *document) distinct(p *profile, point string) (listings []listing) {
	for _, l := range p.listed(point, "enabled") {
		if find(listings, l.name) >= 0 {
			c.Report(config.Error, l.at.Line, "%s is enabled twice under %s", l.name, point)
			continue
		}
		listings = append(listings, l)
	}
	return listings
}

// expand orders a point's plugins: those that override multiPoint, its others, and then the rest.
func (c *document) expand(p *profile, point string) {
	own := c.distinct(p, point)
	var overriding, inherited, added []listing
	for _, l := range own {
		t, known := findInTree(l.name)
		switch {
		case known && !t.extends(point):
			c.Report(config.Error, l.at.Line, "%s is not a %s plugin; it extends %s", l.name, point, text.List(strings.Fields(strings.ReplaceAll(t.points, "*", ""))))
		case find(p.multiPoint, l.name) >= 0 && !p.disables(point, l.name):
			overriding = append(overriding, l)
		default:
			added = append(added, l)
		}
	}
	for _, l := range p.multiPoint {
		if t, known := findInTree(l.name); (!known || t.extends(point)) && !p.disables(point, l.name) && find(own, l.name) < 0 {
			inherited = append(inherited, l)
		}
	}
	for _, l := range slices.Concat(overriding, inherited, added) {
		e := c.enter(p, l)
		p.points[point] = append(p.points[point], e)
		if point == score {
			e.scoring, e.weight = l, int(cmp.Or(or(l.weight, 0), 1))
		}
	}
}

func (c *document) enter(p *profile, l listing) *entry {
	if e := p.entry(l.name); e != nil {
		return e
	}
	e := &entry{name: l.name, label: p.prefix + l.name, line: l.at.Line}
	p.entries = append(p.entries, e)
	return e
}

// declared finds a plugin in the registry. A repeatable one may also go by a name such as expr/racks.
func (c *document) declared(name string) (policies.Plugin, bool) {
	if d, found := c.Registry.Plugin(name); found {
		return d, true
	}
	base, _, _ := strings.Cut(name, "/")
	d, found := c.Registry.Plugin(base)
	return d, found && d.Repeatable
}

func (c *document) makePlugin(p *profile, e *entry) {
	d, registered := c.declared(e.name)
	t, inKubernetes := findInTree(e.name)
	switch {
	case t.gated:
		c.Unmodelled(e.line, config.Unknown, "plugin %s needs a feature gate, and is not modelled", e.name)
		return
	case !registered && !inKubernetes:
		c.reportMissing(e)
		return
	case !registered:
		return
	}
	a := &config.Arguments{Owner: d.Name, At: p.argsAt(e.name), Declared: d.Arguments, Set: map[string]any{}}
	e.arguments = a
	c.readArguments(a, p.rawArgs(e.name), inKubernetes)
	if name, has := a.Declaration("name"); has && d.Repeatable && name.Kind == policies.String && !a.IsSet("name") && e.label != d.Name {
		a.Set["name"] = e.label
	}
	if t.weight > 0 {
		a.Set[plugin.Weight] = e.weight
	}
	e.Plugin = c.NewPlugin(d, e.label, a, e.line)
	if !inKubernetes && e.Open != nil {
		e.hooks = config.HooksOf(e.Plugin)
		c.Report(config.Note, e.line, "plugin %s is not kube-scheduler's, which would refuse to start with it", e.name)
		c.checkHooks(p, e)
	}
}

// readArguments leaves the mistakes in those of Kubernetes' plugins to the check of their types.
func (c *document) readArguments(a *config.Arguments, raw []byte, inKubernetes bool) {
	var written map[string]any
	if err := yaml2.Unmarshal(raw, &written); err != nil && !inKubernetes {
		c.Report(config.Error, a.At.Line, "the args of %s must be a mapping", a.Owner)
	}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		d, known := a.Declaration(key)
		switch value, fits := config.Convert(d.Kind, written[key]); {
		case inKubernetes && known && fits:
			a.Set[key] = value
		case inKubernetes || key == "kind" || key == "apiVersion":
		case known:
			c.ReadArgument(a, key, written[key], config.Unknown)
		default:
			c.Report(config.Warning, a.At.Get(key).Line, "%s has no argument %q%s", a.Owner, key, text.DidYouMean(key, a.Keys()))
		}
	}
}

// reportMissing tells a typing mistake from a plugin that is gone, and from a vendor's.
func (c *document) reportMissing(e *entry) {
	switch names := c.pluginNames(); {
	case c.lingers(e.name) && successors[e.name] == volumeLimits:
	case c.lingers(e.name):
		c.Unmodelled(e.line, config.Unknown, "plugin %s is not modelled, and is left out", e.name)
	case successors[e.name] != "":
		c.Report(config.Error, e.line, "plugin %s is gone from Kubernetes; use %s", e.name, successors[e.name])
	case e.name == "" || e.name == "*":
		c.Report(config.Error, e.line, "a plugin that is enabled needs a name; \"*\" works only under disabled")
	case e.name == string(configv1.MostAllocated) || e.name == string(configv1.LeastAllocated):
		c.Report(config.Error, e.line, "%s is not a plugin, but a type of scoringStrategy in the args of %s", e.name, plugin.Fit)
	case text.Misspelt(e.name, names) != "":
		c.Report(config.Error, e.line, "plugin %q does not exist%s", e.name, text.DidYouMean(e.name, names))
	default:
		c.Unmodelled(e.line, config.Unknown, "plugin %q is not in Kubernetes %s, whose own scheduler would refuse to start; if it is from elsewhere, it is not modelled, and is left out", e.name, kubernetesVersion)
	}
}

func (c *document) pluginNames() (names []string) {
	for _, t := range inTrees {
		names = append(names, t.name)
	}
	for _, d := range c.Registry.Plugins {
		if !d.BuiltIn || d.Name == "expr" || d.Name == "bestnode" {
			names = append(names, d.Name)
		}
	}
	return names
}
