package whatif

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// MaxNodes bounds a changed fleet, as the readers bound one from files.
const MaxNodes = 500_000

// Kinds sorts a fleet into kinds, with the counts and the terms that the changes give them.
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
	for i := range kinds {
		kinds[i].MTBF = c.MTBF
	}
	scaling, err := c.scaling()
	if err := cmp.Or(err, kinds.setTerms("price", c.Prices, (*Kind).setPrice), kinds.setTerms("mtbf", c.KindMTBFs, (*Kind).setMTBF),
		kinds.setTerms("autoscale", c.Autoscale, (*Kind).setPool)); err != nil {
		return nil, err
	}
	for _, kind := range kinds {
		if kind.Pool != nil {
			kind.Pool.Scaling = scaling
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
	if !c.ListsKinds() && len(c.Prices)+len(c.KindMTBFs) == 0 {
		return nil
	}
	kinds, err := c.Kinds(in.Nodes)
	if err != nil {
		return err
	}
	if kinds.Total() == 0 {
		flag := "--nodes"
		if len(c.Autoscale) > 0 {
			flag = "--autoscale"
		}
		return errors.New(flag + " leaves no node in the fleet")
	}
	if c.ListsKinds() {
		account.note("The fleet has %s.", kinds)
	}
	kinds.noteTerms(account)
	taken, kindOf := map[string]bool{}, map[string]*Kind{}
	for _, node := range in.Nodes {
		taken[node.Name] = true
	}
	var added []sim.NodeSpec
	for _, kind := range kinds {
		present := kind.present()
		for _, node := range list.First(present, kind.Count) {
			kindOf[node.Name] = &kind
		}
		if kind.isNew && kind.Count > 0 {
			kind.introduce(in.Jobs, account)
		}
		patterns := kind.patterns()
		for i := len(present); i < kind.Count; i++ {
			added = append(added, copyOf(patterns[i%len(patterns)], fmt.Sprintf("%s-%d", kind.Name, i+1), taken))
			kindOf[added[len(added)-1].Name] = &kind
		}
	}
	in.Nodes = append(list.Keep(in.Nodes, func(n sim.NodeSpec) bool { return kindOf[n.Name] != nil }), added...)
	account.mtbfs = map[string]sim.Time{}
	for i := range in.Nodes {
		kindOf[in.Nodes[i].Name].stamp(&in.Nodes[i], account)
	}
	return nil
}

// ListsKinds reports whether the account of the changes says what the fleet has.
func (c Changes) ListsKinds() bool { return len(c.Nodes)+len(c.Autoscale) > 0 || c.KindLabel != "" }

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
