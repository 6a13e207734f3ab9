package whatif

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces"
)

// This file has the terms on which a kind of node is had: its price, its failures and its scaling.

// maxPrice keeps every cost finite.
const maxPrice = 1e12

// setTerms applies the changes for all, and then those such as KIND=VALUE, in order.
func (kinds Kinds) setTerms(flag string, changes []string, set func(k *Kind, value string) error) error {
	forAll := func(change string) bool { return strings.HasPrefix(change, All+"=") }
	for _, change := range append(list.Keep(changes, forAll), slices.DeleteFunc(slices.Clone(changes), forAll)...) {
		name, value := cutLast(change)
		chosen, err := kinds, error(nil)
		if name != All {
			var i int
			if i, err = kinds.Find(name); err == nil {
				chosen = kinds[i : i+1]
			}
		}
		for i := 0; i < len(chosen) && err == nil; i++ {
			err = set(&chosen[i], value)
		}
		if err != nil {
			return fmt.Errorf("--%s %s: %w", flag, change, err)
		}
	}
	return nil
}

func (k *Kind) setPrice(value string) error {
	price, err := strconv.ParseFloat(value, 64)
	if err != nil || !(price >= 0 && price <= maxPrice) {
		return errors.New("want KIND=PER_HOUR, with a number for the price, such as T4=1.5")
	}
	k.Price, k.Priced = price, true
	return nil
}

func (k *Kind) setMTBF(value string) (err error) {
	k.MTBF, err = traces.ParseDuration(value)
	return err
}

// setPool takes MIN..MAX. Without a MIN, a pool keeps the one that it has.
func (k *Kind) setPool(value string) error {
	from, to, isRange := strings.Cut(value, "..")
	if k.Pool == nil {
		k.Pool, k.unscaled = &sim.Pool{Name: k.Name}, k.Count
	}
	most, badMax := recount(k.unscaled, to)
	least, badMin := recount(k.unscaled, cmp.Or(from, strconv.Itoa(k.Pool.Min)))
	if !isRange || badMax != nil || badMin != nil || least > most {
		return fmt.Errorf("want KIND=MIN..MAX, such as 0..20, or 0..x2 for twice the kind's nodes, and at most %s", text.Count(MaxNodes))
	}
	k.Count, k.Pool.Min, k.Pool.Initial = most, least, min(max(k.unscaled, least), most)
	return nil
}

// scaling returns the autoscaler's settings, of which none at all stands for its defaults.
func (c Changes) scaling() (sim.Scaling, error) {
	s := cmp.Or(c.Scaling, world.DefaultScaling())
	for _, threshold := range []float64{s.ScaleDownUtilizationThreshold, s.ScaleDownGPUUtilizationThreshold} {
		if !(threshold >= 0 && threshold <= 1) {
			return s, fmt.Errorf("a utilization threshold runs from 0 to 1, and cannot be %g", threshold)
		}
	}
	if c.Fill > 0 && len(c.Autoscale) > 0 {
		return s, errors.New("--fill drops each job that does not fit at once, so it cannot go with --autoscale")
	}
	if s.ScanInterval < sim.Second {
		return s, errors.New("--scan-interval must be at least 1s")
	}
	return s, nil
}

// stamp gives a node its kind's terms. A pool replaces its nodes that are out of service.
func (k *Kind) stamp(node *sim.NodeSpec, account *Account) {
	node.Price, node.Pool, account.mtbfs[node.Name] = k.Price, k.Pool, k.MTBF
	if k.Pool != nil {
		node.Uncordon()
	}
}

func (kinds Kinds) noteTerms(account *Account) {
	if unpriced := list.Keep(kinds, func(k Kind) bool { return !k.Priced && k.Count > 0 }); len(unpriced) > 0 && kinds.Priced() {
		account.note("The costs leave out the nodes with no --price: %s.", unpriced)
	}
	for _, k := range kinds {
		if k.Pool != nil && k.Count > 0 {
			account.note("The pool %s begins with %s, and a new one takes %s to boot.", k.Name, text.Plural(k.Pool.Initial, "node"), text.Time(k.Pool.Scaling.Boot))
		}
	}
}

// ByPriceFlag returns the kinds in the order in which the changes first price them, and then the rest.
func (kinds Kinds) ByPriceFlag(c Changes) Kinds {
	place := func(k Kind) uint {
		return uint(slices.IndexFunc(c.Prices, func(change string) bool {
			name, _ := cutLast(change)
			i, err := kinds.Find(name)
			return err == nil && kinds[i].Name == k.Name
		}))
	}
	return slices.SortedStableFunc(slices.Values(kinds), func(a, b Kind) int { return cmp.Compare(place(a), place(b)) })
}

// Priced reports whether any kind was given a price.
func (kinds Kinds) Priced() bool {
	return len(list.Keep(kinds, func(k Kind) bool { return k.Priced })) > 0
}
