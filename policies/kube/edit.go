package kube

import (
	"errors"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/scoria-sim/scoria/internal/yamltree"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/policies/internal/kube/plugin"
)

func (c *document) Edit(wanted config.Setting, value any) (string, error) {
	s := c.find(wanted.Key())[0]
	if config.FormatValue(value) == s.Value || value == s.Value {
		return c.Text, nil
	}
	var refused error
	text, err := yamltree.Edit(c.Text, func(root place) {
		if s.profile != nil {
			root = c.ensureProfile(root, s.profile)
		}
		refused = s.edit(root, value)
	})
	return text, errors.Join(refused, err)
}

func (c *document) ensureProfile(root place, p *profile) place {
	list, i := root.Ensure("profiles", yaml.SequenceNode), slices.Index(c.profiles, p)
	if list.Item(i).Node == nil {
		list.Append(nil)
	}
	if !list.Item(i).Is(yaml.MappingNode) || len(list.Item(i).Own()) == 0 {
		list.Node.Style = 0
		_ = list.Item(i).Node.Encode(map[string]string{"schedulerName": p.name}) // A map of strings cannot fail.
	}
	return list.Item(i)
}

// ensureNamed returns the item of a name in a mapping's list, which it may add.
func ensureNamed(in place, key, name string) place {
	list := in.Ensure(key, yaml.SequenceNode)
	if item := named(list, name); item.Node != nil {
		return item
	}
	return list.Append(map[string]string{"name": name})
}

// removeNamed takes a name off a mapping's list, and the list too if that empties it.
func removeNamed(in place, key, name string) {
	list := in.Get(key)
	item := named(list, name)
	if item.Node == nil {
		return
	}
	list.Node.Content = slices.DeleteFunc(list.Node.Content, func(n *yaml.Node) bool { return n == item.Node })
	if len(list.Node.Content) == 0 {
		removeKey(in, key)
	}
}

func removeKey(in place, key string) {
	for i := 0; in.Node != nil && i < len(in.Node.Content); i += 2 {
		if in.Node.Content[i].Value == key {
			in.Node.Content = slices.Delete(in.Node.Content, i, i+2)
		}
	}
}

func ensureArgs(profile place, name string) place {
	return ensureNamed(profile, "pluginConfig", name).Ensure("args", yaml.MappingNode)
}

func ensureStrategy(profile place) place {
	strategy := ensureArgs(profile, plugin.Fit).Ensure("scoringStrategy", yaml.MappingNode)
	if strategy.Get("type").Node == nil {
		strategy.Set("type", string(configv1.LeastAllocated))
	}
	return strategy
}

// setWeight changes a weight where it stands. Kubernetes reads 0 as 1, so that disables the score.
func (p *profile) setWeight(in place, e *entry, weight int) error {
	if weight < 0 {
		return errors.New("must not be negative")
	}
	plugins := in.Ensure("plugins", yaml.MappingNode)
	shared := named(plugins.Get(multiPoint).Get("enabled"), e.name)
	if weight > 0 && shared.Node != nil && e.weight > 0 && find(p.listed(score, "enabled"), e.name) < 0 {
		shared.Set("weight", weight)
		return nil
	}
	scores := plugins.Ensure(score, yaml.MappingNode)
	if weight > 0 {
		removeNamed(scores, "disabled", e.name)
		ensureNamed(scores, "enabled", e.name).Set("weight", weight)
	} else {
		removeNamed(scores, "enabled", e.name)
		if !p.disables(score, e.name) {
			ensureNamed(scores, "disabled", e.name)
		}
	}
	removeKey(shared, "weight") // It would have no effect.
	return nil
}

func (p *profile) setType(in place, value any) error {
	strategy := ensureStrategy(in)
	strategy.Set("type", value)
	if value != string(configv1.RequestedToCapacityRatio) {
		removeKey(strategy, "requestedToCapacityRatio")
	} else if p.strategy().RequestedToCapacityRatio == nil {
		return errors.New("can be RequestedToCapacityRatio only in a file that has a shape")
	}
	return nil
}

// setResourceWeight takes a resource off the list for a weight of 0.
func setResourceWeight(strategy place, resource string, weight int) error {
	if weight < 0 || weight > 100 {
		return errors.New("must be from 0 to 100")
	}
	if len(strategy.Get("resources").Items()) == 0 {
		for _, r := range plugin.Resources(nil) {
			ensureNamed(strategy, "resources", r.Resource).Set("weight", r.Weight)
		}
	}
	if weight > 0 {
		ensureNamed(strategy, "resources", resource).Set("weight", weight)
		return nil
	}
	removeNamed(strategy, "resources", resource)
	if strategy.Get("resources").Node == nil {
		return errors.New("cannot be 0, since no other resource is scored")
	}
	return nil
}

// Resolved is always of version v1.
func (c *document) Resolved() string {
	if len(c.profiles) == 0 {
		return c.Text
	}
	text, err := yamltree.Edit(c.Text, func(root place) {
		root.Set("apiVersion", group+"v1")
		removeKey(root, "healthzBindAddress")
		removeKey(root, "metricsBindAddress")
		removeKey(root.Get("leaderElection"), "resourceLock")
		root.Set("percentageOfNodesToScore", or(c.written.PercentageOfNodesToScore, 0))
		root.Set("podInitialBackoffSeconds", c.initialBackoff())
		root.Set("podMaxBackoffSeconds", c.maxBackoff())
		for _, p := range c.profiles {
			p.resolve(c.ensureProfile(root, p))
		}
	})
	if err != nil {
		return c.Text
	}
	return text
}

func (p *profile) resolve(in place) {
	in.Set("schedulerName", p.name)
	plugins := in.Ensure("plugins", yaml.MappingNode)
	plugins.Set(multiPoint, map[string][]map[string]string{"disabled": {{"name": "*"}}})
	for _, l := range p.multiPoint {
		if item := ensureNamed(plugins.Get(multiPoint), "enabled", l.name); or(l.weight, 0) != 0 && p.entry(l.name).scoring == l {
			item.Set("weight", *l.weight)
		}
	}
	for gone := range successors {
		removeNamed(in, "pluginConfig", gone)
		for _, point := range plugins.Own() {
			removeNamed(point.Place, "enabled", gone)
			removeNamed(point.Place, "disabled", gone)
		}
	}
	for _, item := range in.Get("pluginConfig").Items() {
		removeKey(item.Get("args"), "apiVersion")
	}
	for _, e := range p.entries {
		for _, s := range p.settingsOf(e) {
			// Each is a default, which cannot be refused.
			switch number, err := strconv.Atoi(s.Value); {
			case s.Set || s.Term != "" || !isInTree(e.name):
			case s.Argument == "type" || s.Argument == "defaultingType":
				_ = s.edit(in, s.Value)
			case err == nil:
				_ = s.edit(in, number)
			}
		}
	}
}
