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

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// MaxNodes bounds a changed fleet, as the readers bound one from files.
const MaxNodes = 500_000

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

// changeFleet shrinks and grows the kinds. The nodes that it adds
// come after all others, so the order that breaks ties is kept.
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
	account.note("The fleet has %s.", kinds)
	taken, dropped := map[string]bool{}, map[string]bool{}
	for _, node := range in.Nodes {
		taken[node.Name] = true
	}
	var added []sim.NodeSpec
	for _, kind := range kinds {
		present := kind.present()
		for _, node := range present[min(kind.Count, len(present)):] {
			dropped[node.Name] = true
		}
		if kind.isNew && kind.Count > 0 {
			kind.introduce(in.Jobs, account)
		}
		patterns := kind.patterns()
		for i := len(present); i < kind.Count; i++ {
			added = append(added, copyOf(patterns[i%len(patterns)], fmt.Sprintf("%s-%d", kind.Name, i+1), taken))
		}
	}
	kept := slices.DeleteFunc(slices.Clone(in.Nodes), func(n sim.NodeSpec) bool { return dropped[n.Name] })
	in.Nodes = slices.Concat(kept, added)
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
	node.Join, node.Leave, node.Outages = 0, 0, nil
	node.Uncordon()
	return node
}
