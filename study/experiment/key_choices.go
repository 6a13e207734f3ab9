package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/whatif"
)

// SweptConfigs splits the values of --vary into the configurations that its key config lists, and the rest.
func SweptConfigs(written []string) (configs, rest []string) {
	for _, one := range written {
		name, values, _ := strings.Cut(one, "=")
		if strings.TrimSpace(name) != SetsConfig {
			rest = append(rest, one)
			continue
		}
		for value := range strings.SplitSeq(values, ",") {
			configs = append(configs, strings.TrimSpace(value))
		}
	}
	return configs, rest
}

// SweepKeys is [ParseKeys] for one configuration or several, which are then a key too.
func SweepKeys(written []string, base scenario.Run, configs []*config.Config, sampled bool) (keys []Key, err error) {
	// Every configuration must have the keys, and the first gives their current values.
	for _, base.Config = range slices.Backward(configs) {
		if keys, err = ParseKeys(written, base, sampled); err != nil {
			return nil, err
		}
	}
	if len(configs) == 1 && len(keys) > 0 {
		return keys, nil
	}
	key := Key{Name: SetsConfig, Sets: SetsConfig}
	for _, spec := range DescribeConfigs(configs) {
		key.Values = append(key.Values, spec.Name)
	}
	key.Current = key.Values[0]
	return append([]Key{key}, keys...), nil
}

// TuneKeys takes values of --vary or, if there are none, returns every scoring weight.
func TuneKeys(written []string, base scenario.Run) ([]Key, error) {
	written = slices.Clone(written)
	if len(written) == 0 {
		weights, hint := base.Config.Weights(base.Workload.World)
		if len(weights) == 0 {
			return nil, fmt.Errorf("the configuration %s has no scoring weight: %s, or name arguments with --vary", base.Config.Name, hint)
		}
		for _, weight := range weights {
			written = append(written, weight.Key())
		}
	}
	for i, one := range written {
		name, _, hasValues := strings.Cut(one, "=")
		name = strings.TrimSpace(name)
		key, err := findKey(name, base)
		switch {
		case name == SetsConfig || err == nil && key.IsCondition():
			err = errors.New("tune searches only what a configuration or a queue can hold; use sweep or plan for that")
		case err != nil, hasValues:
		case key.Sets == SetsQueue:
			var values string
			values, err = key.aroundCurrent()
			written[i] += "=" + values
		default:
			setting, _ := base.Config.Setting(name) // findKey has found it
			written[i] += "=" + cmp.Or(setting.Range, config.WeightRange)
		}
		if err != nil {
			return nil, fmt.Errorf("--vary %s: %w", one, err)
		}
	}
	return ParseKeys(written, base, false)
}

// aroundCurrent lists values from half of a quota to three times as much.
func (k Key) aroundCurrent() (string, error) {
	now, isSet := k.notation().parse(k.Current)
	if !isSet {
		return "", fmt.Errorf("it has no one value to start from, so give some, as in %s=64..256:32", k.Name)
	}
	var values []string
	for _, factor := range []float64{0.5, 0.75, 1, 1.25, 1.5, 2, 3} {
		values = append(values, k.notation().format(math.Ceil(now*factor)))
	}
	return strings.Join(values, ","), nil
}

// PlanKeys returns the kind to scale or, if that is all and some have a price, those to mix.
// The owned kinds come first, and the key of a pool is its most nodes.
func PlanKeys(kind string, base scenario.Run) (keys []Key, perHour []float64, err error) {
	kinds, err := base.Workload.Kinds()
	if err != nil {
		return nil, nil, err
	}
	keyOf := func(k whatif.Kind, name string) (Key, error) {
		if k.Pool != nil {
			return findKey(SetsPool+"."+name, base)
		}
		return findKey(SetsNodes+"."+name, base)
	}
	if kind != whatif.All || !kinds.Priced() {
		var named whatif.Kind
		if i, err := kinds.Find(kind); err == nil && kind != whatif.All {
			named = kinds[i]
		}
		key, err := keyOf(named, kind)
		if err != nil {
			err = fmt.Errorf("--kind %s: %w", kind, err)
		}
		return []Key{key}, nil, err
	}
	for _, pooled := range []bool{false, true} {
		for _, k := range kinds.ByPriceFlag(base.Workload.Source.WhatIf) {
			key, _ := keyOf(k, k.Name)
			if k.Pool != nil && !k.Priced {
				return nil, nil, fmt.Errorf("the pool %s needs a --price too, or the plan would rent all that it can", k.Name)
			}
			// A pool that has no nodes yet is a proposal, and no part of what the fleet costs now.
			if k.Pool != nil && k.Pool.Initial == 0 && slices.ContainsFunc(kinds, func(k whatif.Kind) bool { return k.Pool == nil && k.Count > 0 }) {
				key.Current = "0"
			}
			// What costs nothing is no part of the choice.
			if k.Price > 0 && pooled == (k.Pool != nil) {
				keys, perHour = append(keys, key), append(perHour, k.Price)
			}
		}
	}
	if keys == nil {
		err = errors.New("--price: give some kind a price above 0")
	}
	return keys, perHour, err
}
