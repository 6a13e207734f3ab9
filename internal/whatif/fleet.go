package whatif

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// MaxNodes bounds a changed fleet, as the readers bound one from files.
const MaxNodes = 500_000

const (
	defaultPods = 110
	maxAmount   = 1 << 53
)

// Kinds sorts a fleet into kinds, with the counts that the changes give them.
func (c Changes) Kinds(nodes []sim.NodeSpec) (Kinds, error) {
	kinds, err := classify(nodes, c.KindLabel)
	if err != nil {
		return nil, err
	}
	for _, change := range c.Nodes {
		if err := kinds.change(change, c.KindLabel); err != nil {
			return nil, fmt.Errorf("--nodes %s: %w", change, err)
		}
	}
	if kinds.Total() > MaxNodes {
		return nil, fmt.Errorf("--nodes: a fleet may have at most %s nodes", text.Count(MaxNodes))
	}
	return kinds, nil
}

func (kinds *Kinds) change(change, label string) error {
	name, rest, _ := strings.Cut(change, "=")
	amount, resources, isNew := strings.Cut(rest, ":")
	if isNew {
		if err := kinds.define(name, resources, label); err != nil {
			return err
		}
	}
	if name == All {
		total, err := recount(kinds.Total(), amount)
		for i, count := range Apportion(total, kinds.Counts()) {
			(*kinds)[i].Count = count
		}
		return err
	}
	i, err := kinds.Find(name)
	if err == nil {
		(*kinds)[i].Count, err = recount((*kinds)[i].Count, amount)
	}
	return err
}

// recount applies an amount such as 12, +4, -4 or x1.5 to a count.
func recount(count int, amount string) (int, error) {
	factor, scales := strings.CutPrefix(amount, "x")
	result, err := strconv.ParseFloat(factor, 64)
	switch {
	case err != nil || math.IsNaN(result) || math.IsInf(result, 0) || !scales && result != math.Trunc(result):
		return 0, errors.New("want KIND=COUNT, KIND=+MORE, KIND=-FEWER or KIND=xFACTOR")
	case scales:
		result = math.Round(float64(count) * result)
	case amount[0] == '+' || amount[0] == '-':
		result += float64(count)
	}
	if result < 0 || result > MaxNodes {
		return 0, fmt.Errorf("that makes %s nodes of %s, and there may be from 0 to %s", text.Number(result), text.Count(count), text.Count(MaxNodes))
	}
	return int(result), nil
}

// define adds a kind with no nodes yet. Its name is also its GPU model, if it has GPUs.
func (kinds *Kinds) define(name, resources, label string) error {
	if _, err := kinds.Find(name); err == nil || name == All || name == "" {
		return fmt.Errorf("a new kind needs a name of its own, not %q", name)
	}
	node := sim.NodeSpec{Name: name, Labels: map[string]string{corev1.LabelHostname: name}}
	for field := range strings.SplitSeq(resources, ",") {
		key, value, _ := strings.Cut(strings.TrimSpace(field), "=")
		quantity, err := resource.ParseQuantity(value)
		amount := math.Round(quantity.AsApproximateFloat64() * float64(sim.Unit(key)))
		known := strings.Contains(key, "/") || key == "cpu" || sim.Unit(key) == 1
		if _, twice := node.Capacity.Of(key); err != nil || twice || !known || !(amount >= 0 && amount <= maxAmount) {
			return fmt.Errorf("want each resource once, as in cpu=64,memory=256Gi,%s=8, not %q", sim.GPU, field)
		}
		node.Capacity = append(node.Capacity, sim.Amount{Resource: key, Value: int64(amount)})
	}
	if _, given := node.Capacity.Of("pods"); !given {
		node.Capacity = append(node.Capacity, sim.Amount{Resource: "pods", Value: defaultPods})
	}
	if gpus, _ := node.Capacity.Of(sim.GPU); gpus > 0 {
		node.Labels[modelLabel] = name
	}
	if label != "" {
		node.Labels[label] = name
	}
	*kinds = append(*kinds, Kind{Name: name, members: []sim.NodeSpec{node}})
	return nil
}

// changeFleet drops the last nodes of a kind that shrinks. Those of a kind that
// grows come after all others, so the order that breaks ties is kept.
func (c Changes) changeFleet(in *traces.Inputs, account *Account) error {
	if len(c.Nodes) == 0 && c.KindLabel == "" {
		return nil
	}
	kinds, err := c.Kinds(in.Nodes)
	if err != nil {
		return err
	}
	if kinds.Total() == 0 {
		return errors.New("--nodes leaves no node in the fleet")
	}
	taken, dropped := map[string]bool{}, map[string]bool{}
	for _, node := range in.Nodes {
		taken[node.Name] = true
	}
	var added []sim.NodeSpec
	for _, kind := range kinds {
		present := len(kind.members)
		if !taken[kind.members[0].Name] {
			present = 0 // a new kind's one member is only a pattern
		}
		for i := kind.Count; i < present; i++ {
			dropped[kind.members[i].Name] = true
		}
		for i := present; i < kind.Count; i++ {
			added = append(added, copyOf(kind.members[i%len(kind.members)], fmt.Sprintf("%s-%d", kind.Name, i+1), taken))
		}
	}
	kept := slices.DeleteFunc(slices.Clone(in.Nodes), func(n sim.NodeSpec) bool { return dropped[n.Name] })
	in.Nodes = slices.Concat(kept, added)
	account.note("The fleet has %s.", kinds)
	return nil
}

// copyOf returns a node like another, but in service throughout.
func copyOf(node sim.NodeSpec, name string, taken map[string]bool) sim.NodeSpec {
	for taken[name] {
		name += "-added"
	}
	taken[name] = true
	labels := map[string]string{}
	maps.Copy(labels, node.Labels)
	labels[corev1.LabelHostname] = name
	node.Name, node.Labels = name, labels
	node.Cordoned, node.Join, node.Leave, node.Outages = false, 0, 0, nil
	return node
}
