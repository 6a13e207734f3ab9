package api

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// Amounts converts the resources at a path, in order of name. Messages call it field.
func (o *Object) Amounts(path, field string, list corev1.ResourceList) (sim.Amounts, error) {
	var amounts sim.Amounts
	for _, name := range slices.Sorted(maps.Keys(list)) {
		quantity := list[name]
		value, err := cell.Amount(quantity, string(name))
		if err != nil {
			return nil, manifest.In(path+"."+string(name), fmt.Errorf("%s has %s of %.80q: %w", field, &quantity, name, err))
		}
		amounts = append(amounts, sim.Amount{Resource: string(name), Value: value})
	}
	return amounts, nil
}

// Written is like Amounts, for a field that a person wrote and may have slipped in.
func (o *Object) Written(path, field string, list corev1.ResourceList) (sim.Amounts, error) {
	amounts, err := o.Amounts(path, field, list)
	for _, amount := range amounts {
		if cell.TinyMemory(amount) {
			o.WarnIn(path+".memory", "tiny memory", "in %s, "+cell.TinyMemoryWarning, field, amount.Value)
		}
	}
	return amounts, err
}

// IsSchedulable is false for a quota's bookkeeping, such as count/pods and limits.cpu.
func IsSchedulable(name string) bool {
	return (name == "pods" || cell.IsResource(name)) && !strings.HasPrefix(name, "requests.") && !strings.HasPrefix(name, "limits.")
}

// Schedulable keeps the amounts above 0 of resources that pods can ask for.
func Schedulable(amounts sim.Amounts) sim.Amounts {
	return slices.DeleteFunc(amounts, func(a sim.Amount) bool { return a.Value == 0 || !IsSchedulable(a.Resource) })
}

// Add returns sum + times × more, in order of name. A sum that is too large to
// count stays at the largest amount that any one quantity may have.
func Add(sum, more sim.Amounts, times int32) sim.Amounts {
	for _, amount := range more {
		i := slices.IndexFunc(sum, func(a sim.Amount) bool { return a.Resource == amount.Resource })
		if i < 0 {
			i, sum = len(sum), append(sum, sim.Amount{Resource: amount.Resource})
		}
		sum[i].Value = int64(min(float64(sum[i].Value)+float64(float64(amount.Value)*float64(times)), limit.Amount))
	}
	build.Sort(sum)
	return sum
}

// WithPod returns the amounts with the one pod that each pod takes.
func WithPod(amounts sim.Amounts) sim.Amounts {
	return append(slices.Clip(amounts), sim.Amount{Resource: "pods", Value: 1})
}
