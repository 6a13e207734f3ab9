package kube

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/policies/internal/kube/plugin"
)

// This file has what kube-scheduler refuses as it starts.

func (c *document) require(ok bool, at place, format string, args ...any) {
	if !ok {
		c.Report(config.Error, at.Line, format, args...)
	}
}

func within[N int | int32 | int64](c *document, in place, key string, value, least, most N) {
	c.require(least <= value && value <= most, in.Get(key), "%s must be from %d to %d, not %d", key, least, most, value)
}

func (c *document) validate() {
	w, root := &c.written, c.root
	c.require(or(w.Parallelism, 1) > 0, root.Get("parallelism"), "parallelism must be above 0")
	c.require(w.ClientConnection.Burst >= 0, root.Get("clientConnection").Get("burst"), "burst must not be negative")
	within(c, root, "percentageOfNodesToScore", or(w.PercentageOfNodesToScore, 0), 0, 100)
	c.require(c.initialBackoff() > 0, root.Get("podInitialBackoffSeconds"), "podInitialBackoffSeconds must be above 0")
	c.require(c.maxBackoff() >= c.initialBackoff(), place{Line: max(root.Get("podMaxBackoffSeconds").Line, root.Get("podInitialBackoffSeconds").Line)},
		"podMaxBackoffSeconds, which is %d, must be at least podInitialBackoffSeconds", c.maxBackoff())
	c.validateElection(root.Get("leaderElection"))
	c.validateExtenders()
	for i, p := range c.profiles {
		c.require(p.name != "", p.at, "this profile needs a schedulerName")
		c.require(!slices.ContainsFunc(c.profiles[:i], func(other *profile) bool { return other.name == p.name && p.name != "" }), p.at.Get("schedulerName"), "an earlier profile is also named %s", p.name)
		within(c, p.at, "percentageOfNodesToScore", or(p.written.PercentageOfNodesToScore, 0), 0, 100)
		c.validatePoints(p)
		c.validateArgs(p)
		c.adviseOn(p)
	}
}

func (c *document) validateElection(at place) {
	e := c.written.LeaderElection
	if !or(e.LeaderElect, true) {
		return
	}
	lease, renew := cmp.Or(e.LeaseDuration.Duration, 15*time.Second), cmp.Or(e.RenewDeadline.Duration, 10*time.Second)
	c.require(min(lease, renew) > 0 && e.RetryPeriod.Duration >= 0, at, "the durations of leaderElection must be above 0")
	c.require(lease > renew, at, "leaseDuration must be longer than renewDeadline")
	c.require(e.ResourceLock == "" || e.ResourceLock == "leases" || removedIn[c.written.APIVersion] != "", at.Get("resourceLock"), "resourceLock must be leases")
}

func isExtended(resource string) bool {
	return strings.Contains(resource, "/") && !strings.Contains(resource, "kubernetes.io/") && len(validation.IsQualifiedName(resource)) == 0
}

func (c *document) validateExtenders() {
	var managed []string
	binders := 0
	for i, e := range c.written.Extenders {
		at := c.root.Get("extenders").Item(i)
		c.require(e.PrioritizeVerb == "" || e.Weight > 0, at.Get("weight"), "an extender with a prioritizeVerb needs a weight above 0")
		if e.BindVerb != "" {
			binders++
			c.require(binders == 1, at.Get("bindVerb"), "only one extender may bind")
		}
		for j, r := range e.ManagedResources {
			item := at.Get("managedResources").Item(j)
			c.require(isExtended(r.Name), item, "%q is not the name of an extended resource", r.Name)
			c.require(!slices.Contains(managed, r.Name), item, "%s is managed twice", r.Name)
			managed = append(managed, r.Name)
		}
		c.Unmodelled(at.Line, extenderReliance(e), "extender %d is not modelled, and is left out", i+1)
	}
}

func (c *document) validatePoints(p *profile) {
	plugins := p.at.Get("plugins")
	// A plugin from elsewhere that is enabled at every point may or may not sort the queue.
	sorters := slices.DeleteFunc(slices.Clone(p.points[queueSort]), func(e *entry) bool {
		return e.Open != nil || !isInTree(e.name) && find(p.listed(queueSort, "enabled"), e.name) < 0
	})
	c.require(len(p.points[queueSort]) > 0, plugins.Get(queueSort), "no plugin sorts the queue; enable %s", prioritySort)
	c.require(len(sorters) < 2, plugins.Get(queueSort), "only one plugin may sort the queue; disable %s", prioritySort)
	c.require(len(p.points[bind]) > 0, plugins.Get(bind), "no plugin binds pods; enable DefaultBinder")
	own, first := or(p.written.Plugins, configv1.Plugins{}).QueueSort, or(c.profiles[0].written.Plugins, configv1.Plugins{}).QueueSort
	same := func(a, b configv1.Plugin) bool { return a.Name == b.Name }
	c.require(slices.EqualFunc(own.Enabled, first.Enabled, same) && slices.EqualFunc(own.Disabled, first.Disabled, same), plugins.Get(queueSort), "queueSort must be the same in all profiles")
}

func (c *document) validateArgs(p *profile) {
	var seen []string
	for i, written := range p.written.PluginConfig {
		at, name := p.at.Get("pluginConfig").Item(i), written.Name
		c.require(!slices.Contains(seen, name), at, "pluginConfig has %s twice", name)
		c.require(successors[name] != volumeLimits || c.lingers(name), at, "plugin %s is gone from Kubernetes; use %s", name, volumeLimits)
		t, _ := findInTree(name)
		if at = at.Get("args"); t.args != nil && !slices.Contains(seen, name) && c.conforms(at, "the args of "+name, t.args) {
			stated := at.Get("kind")
			c.require(stated.Node == nil || stated.Node.Value == name+"Args", stated, "the kind of these args must be %sArgs", name)
			c.validateArgsOf(p, name, at)
		}
		seen = append(seen, name)
	}
}

func (c *document) validateArgsOf(p *profile, name string, at place) {
	switch name {
	case plugin.Fit:
		if p.entry(name) != nil {
			c.validateFit(argsOf[configv1.NodeResourcesFitArgs](p, name), at)
		}
	case plugin.Balanced:
		resources := argsOf[configv1.NodeResourcesBalancedAllocationArgs](p, name).Resources
		for i, r := range resources {
			item := at.Get("resources").Item(i)
			c.require(r.Weight == 0 || r.Weight == 1, item.Get("weight"), "%s takes no weight but 1", name)
			c.require(!slices.ContainsFunc(resources[:i], func(other configv1.ResourceSpec) bool { return other.Name == r.Name }), item, "%s is listed twice", r.Name)
		}
	case plugin.Spread:
		c.validateSpread(argsOf[configv1.PodTopologySpreadArgs](p, name), at)
	case plugin.PodAffinity:
		within(c, at, "hardPodAffinityWeight", or(argsOf[configv1.InterPodAffinityArgs](p, name).HardPodAffinityWeight, 1), 0, 100)
	case plugin.NodeAffinity:
		added := or(argsOf[configv1.NodeAffinityArgs](p, name).AddedAffinity, corev1.NodeAffinity{})
		_, preferred := nodeaffinity.NewPreferredSchedulingTerms(added.PreferredDuringSchedulingIgnoredDuringExecution)
		_, required := nodeaffinity.NewNodeSelector(cmp.Or(added.RequiredDuringSchedulingIgnoredDuringExecution, &corev1.NodeSelector{}))
		c.require(preferred == nil && required == nil, at.Get("addedAffinity"), "addedAffinity: %v", cmp.Or(required, preferred))
	case plugin.Preemption:
		limits := p.preemption()
		within(c, at, "minCandidateNodesPercentage", limits.Percentage, 0, 100)
		c.require(limits.Absolute >= 0, at.Get("minCandidateNodesAbsolute"), "minCandidateNodesAbsolute must not be negative")
		c.require(!reflect.ValueOf(limits).IsZero(), at, "minCandidateNodesPercentage and minCandidateNodesAbsolute cannot both be 0")
	case "VolumeBinding":
		args := argsOf[configv1.VolumeBindingArgs](p, name)
		c.require(or(args.BindTimeoutSeconds, 0) >= 0, at.Get("bindTimeoutSeconds"), "bindTimeoutSeconds must not be negative")
		if args.Shape != nil {
			c.Report(config.Warning, at.Get("shape").Line, "kube-scheduler refuses this shape unless the feature gate StorageCapacityScoring is on")
		}
	}
}

var strategies = []string{string(configv1.LeastAllocated), string(configv1.MostAllocated), string(configv1.RequestedToCapacityRatio)}

func (c *document) validateFit(args configv1.NodeResourcesFitArgs, at place) {
	for i, name := range args.IgnoredResources {
		c.require(len(validation.IsQualifiedName(name)) == 0, at.Get("ignoredResources").Item(i), "%q is not the name of a resource", name)
	}
	for i, name := range args.IgnoredResourceGroups {
		c.require(len(validation.IsQualifiedName(name)) == 0 && !strings.Contains(name, "/"), at.Get("ignoredResourceGroups").Item(i), "%q is not a group of resources, such as example.com", name)
	}
	strategy := args.ScoringStrategy
	if strategy == nil {
		return
	}
	at = at.Get("scoringStrategy")
	c.require(slices.Contains(strategies, string(strategy.Type)), at.Get("type"), "the type of a scoringStrategy must be %s, %s or %s, not %q%s",
		strategies[0], strategies[1], strategies[2], strategy.Type, text.DidYouMean(string(strategy.Type), strategies))
	for i, r := range strategy.Resources {
		within(c, at.Get("resources").Item(i), "weight", cmp.Or(r.Weight, 1), 1, 100)
	}
	if strategy.RequestedToCapacityRatio == nil {
		return
	}
	at, shape := at.Get("requestedToCapacityRatio").Get("shape"), strategy.RequestedToCapacityRatio.Shape
	c.require(len(shape) > 0 || strategy.Type == configv1.RequestedToCapacityRatio, at, "shape needs at least one point") // or the plugin says so
	for i, point := range shape {
		within(c, at.Item(i), "utilization", point.Utilization, 0, 100)
		within(c, at.Item(i), "score", point.Score, 0, 10)
		c.require(i == 0 || shape[i-1].Utilization < point.Utilization, at.Item(i), "the points of a shape must rise in utilization")
	}
}

func (c *document) validateSpread(args configv1.PodTopologySpreadArgs, at place) {
	defaulting, constraints := cmp.Or(args.DefaultingType, configv1.SystemDefaulting), args.DefaultConstraints
	c.require(defaulting == configv1.SystemDefaulting || defaulting == configv1.ListDefaulting, at.Get("defaultingType"), "defaultingType must be System or List, not %q", defaulting)
	c.require(defaulting != configv1.SystemDefaulting || len(constraints) == 0, at.Get("defaultConstraints"), "defaultConstraints need defaultingType: List")
	for i, rule := range constraints {
		item := at.Get("defaultConstraints").Item(i)
		c.require(rule.MaxSkew > 0, item.Get("maxSkew"), "maxSkew must be above 0")
		c.require(len(validation.IsQualifiedName(rule.TopologyKey)) == 0, item.Get("topologyKey"), "topologyKey must be the name of a label, not %q", rule.TopologyKey)
		c.require(rule.WhenUnsatisfiable == corev1.DoNotSchedule || rule.WhenUnsatisfiable == corev1.ScheduleAnyway, item.Get("whenUnsatisfiable"), "whenUnsatisfiable must be DoNotSchedule or ScheduleAnyway")
		c.require(rule.LabelSelector == nil, item.Get("labelSelector"), "a default constraint takes no labelSelector: each pod's comes from its owner")
		c.require(!slices.ContainsFunc(constraints[:i], func(other corev1.TopologySpreadConstraint) bool {
			return other.TopologyKey == rule.TopologyKey && other.WhenUnsatisfiable == rule.WhenUnsatisfiable
		}), item, "an earlier constraint has the same topologyKey and whenUnsatisfiable")
	}
}
