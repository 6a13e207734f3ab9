package kube

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// amounts converts the resources of the named field, in order of name.
func (o *object) amounts(field string, list corev1.ResourceList) (sim.Amounts, error) {
	var amounts sim.Amounts
	for _, name := range slices.Sorted(maps.Keys(list)) {
		quantity := list[name]
		value, err := cell.Amount(quantity, string(name))
		if err != nil {
			return nil, fmt.Errorf("%s has %s of %.80q: %w", field, &quantity, name, err)
		}
		amount := sim.Amount{Resource: string(name), Value: value}
		if cell.TinyMemory(amount) {
			o.warnf("tiny memory", "in %s, "+cell.TinyMemoryWarning, field, value)
		}
		amounts = append(amounts, amount)
	}
	return amounts, nil
}

func withoutZeros(amounts sim.Amounts) sim.Amounts {
	return slices.DeleteFunc(amounts, func(a sim.Amount) bool { return a.Value == 0 })
}
