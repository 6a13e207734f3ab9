package whatif

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

const (
	defaultPods = 110
	maxAmount   = 1 << 53
)

// define adds a kind with no nodes yet. It takes the labels and taints of the kind
// that like= names, or that its own name is short for. Failing that, it has the
// labels that all nodes share, and its name is its GPU model.
func (kinds *Kinds) define(name, fields, label string) error {
	if kinds.named(name) >= 0 || name == All || name == "" {
		return fmt.Errorf("a new kind needs a name of its own, not %q", name)
	}
	capacity, like, err := parseNewKind(fields)
	if err != nil {
		return err
	}
	pattern := sim.NodeSpec{Name: name, Capacity: capacity}
	kind := Kind{Name: name, isNew: true}
	if short := abbreviated(name, kinds.names()); like == "" && len(short) > 0 && kinds.shareModel(short) {
		like = kinds.names()[short[0]]
	}
	if like != "" {
		i, err := kinds.Find(like)
		if err != nil {
			return err
		}
		model := (*kinds)[i].patterns()[0]
		pattern.Labels, pattern.Taints, kind.like = maps.Collect(maps.All(model.Labels)), model.Taints, (*kinds)[i].Name
		if capacity == nil {
			pattern.Capacity, pattern.Reserved = model.Capacity, model.Reserved
		}
	} else {
		pattern.Labels = kinds.sharedLabels()
		if gpus, _ := capacity.Of(sim.GPU); gpus > 0 {
			pattern.Labels[world.ModelLabel] = name
		}
	}
	if label != "" && (like == "" || pattern.Labels[label] == "") {
		pattern.Labels[label] = name
	}
	kind.members = []sim.NodeSpec{pattern}
	*kinds = append(*kinds, kind)
	return nil
}

func parseNewKind(fields string) (capacity sim.Amounts, like string, err error) {
	for field := range strings.SplitSeq(fields, ",") {
		key, value, _ := strings.Cut(strings.TrimSpace(field), "=")
		if key == "like" && like == "" && value != "" {
			like = value
			continue
		}
		quantity, err := resource.ParseQuantity(value)
		amount := math.Round(quantity.AsApproximateFloat64() * float64(sim.Unit(key)))
		if !strings.Contains(key, "/") && key != "cpu" && sim.Unit(key) != 1 {
			return nil, "", fmt.Errorf("%q is not the name of a resource; write them as in cpu=64,memory=256Gi,%s=8", key, sim.GPU)
		}
		if _, twice := capacity.Of(key); err != nil || twice || !(amount >= 0 && amount <= maxAmount) {
			return nil, "", fmt.Errorf("want each resource once, as in cpu=64,memory=256Gi,%s=8, not %q", sim.GPU, field)
		}
		capacity = append(capacity, sim.Amount{Resource: key, Value: int64(amount)})
	}
	if len(capacity) == 0 {
		return nil, like, nil // any field but like= is a resource
	}
	if _, given := capacity.Of("pods"); !given {
		capacity = append(capacity, sim.Amount{Resource: "pods", Value: defaultPods})
	}
	return capacity, like, nil
}

// shareModel reports whether some kinds all have one GPU model.
func (kinds Kinds) shareModel(some []int) bool {
	model := func(i int) string { return kinds[i].members[0].Labels[world.ModelLabel] }
	return model(some[0]) != "" && !slices.ContainsFunc(some, func(i int) bool { return model(i) != model(some[0]) })
}

// sharedLabels returns those that every node has, such as kubernetes.io/os, but
// none that describes a GPU.
func (kinds Kinds) sharedLabels() map[string]string {
	shared := map[string]string{}
	for i, kind := range kinds {
		if i == 0 {
			maps.Copy(shared, kind.members[0].Labels)
		}
		for _, node := range kind.members {
			maps.DeleteFunc(shared, func(key, value string) bool {
				return node.Labels[key] != value || strings.HasPrefix(key, "nvidia.com/")
			})
		}
	}
	return shared
}

// introduce fits a new kind to the jobs, and says which of them it will serve.
// If its name is short for one GPU model that jobs select, that is its model.
func (k *Kind) introduce(jobs []sim.JobSpec, account *Account) {
	pattern := &k.members[0]
	if k.like != "" {
		account.note("The new kind %s has the labels and taints of %s.", k.Name, k.like)
		return
	}
	if pattern.Labels[world.ModelLabel] != "" {
		models := selectedModels(jobs)
		if short := abbreviated(k.Name, models); len(short) == 1 && models[short[0]] != k.Name {
			pattern.Labels[world.ModelLabel] = models[short[0]]
			account.note("The new kind %s has the GPU model %s, which jobs select.", k.Name, models[short[0]])
		}
	}
	if rejected := countRejecting(jobs, pattern.Labels); rejected > 0 {
		account.note("The node selectors of %s reject the new kind %s. To give it another kind's labels and taints, add like=KIND to its resources.",
			text.Plural(rejected, "job"), k.Name)
	}
}

// countRejecting counts the jobs with a pod that may not run on a node with these labels.
func countRejecting(jobs []sim.JobSpec, nodeLabels map[string]string) (count int) {
	rejecting := constraintsOf(jobs)
	maps.DeleteFunc(rejecting, func(c *sim.Constraints, _ bool) bool { return selects(c, nodeLabels) })
	for i := range jobs {
		if slices.ContainsFunc(jobs[i].Roles, func(role sim.RoleSpec) bool { return rejecting[role.Template.Constraints] }) {
			count++
		}
	}
	return count
}

func constraintsOf(jobs []sim.JobSpec) map[*sim.Constraints]bool {
	all := map[*sim.Constraints]bool{}
	for i := range jobs {
		for _, role := range jobs[i].Roles {
			if role.Template.Constraints != nil {
				all[role.Template.Constraints] = true
			}
		}
	}
	return all
}

func selects(c *sim.Constraints, nodeLabels map[string]string) bool {
	node := &corev1.Node{}
	node.Labels = nodeLabels
	matches, _ := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: corev1.PodSpec{Affinity: c.Affinity}}).Match(node)
	return matches && (c.NodeSelector == nil || c.NodeSelector.Matches(labels.Set(node.Labels)))
}

// selectedModels lists, in order, the GPU models that jobs name in selectors or required affinities.
func selectedModels(jobs []sim.JobSpec) []string {
	var models []string
	for c := range constraintsOf(jobs) {
		models = append(models, modelsNamedBy(c)...)
	}
	slices.Sort(models)
	return slices.Compact(models)
}

func modelsNamedBy(c *sim.Constraints) (models []string) {
	if c.NodeSelector != nil {
		requirements, _ := c.NodeSelector.Requirements()
		for _, requirement := range requirements {
			if requirement.Key() == world.ModelLabel {
				models = append(models, requirement.ValuesUnsorted()...)
			}
		}
	}
	if c.Affinity == nil || c.Affinity.NodeAffinity == nil || c.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return models
	}
	for _, term := range c.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, expression := range term.MatchExpressions {
			if expression.Key == world.ModelLabel {
				models = append(models, expression.Values...)
			}
		}
	}
	return models
}
