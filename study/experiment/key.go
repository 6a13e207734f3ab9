package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/whatif"
)

// What a key can set.
const (
	SetsArgument = "argument"
	SetsConfig   = "config"
	SetsLoad     = "load"
	SetsQueue    = "queue"
	SetsNodes    = "nodes"
)

// A Key is something that a study varies.
type Key struct {
	// Name is as the user wrote it, and names the key's column.
	Name string `json:"name"`
	Sets string `json:"sets"`
	// Target is the argument, the queue or the kind of node.
	Target string `json:"target,omitempty"`
	// Current is the value that the key has when it is not varied.
	Current string `json:"current"`
	// Real keys take fractions.
	Real bool `json:"real,omitzero"`
	// Values are those to try. If there are none, any from Low to High will do.
	Values []string `json:"values,omitempty"`
	Low    float64  `json:"low,omitzero"`
	High   float64  `json:"high,omitzero"`
}

// IsCondition reports whether a key is a circumstance to be met, and not a setting to
// choose. Less load and more nodes always win, so settings are compared under each.
func (k Key) IsCondition() bool { return k.Sets == SetsLoad || k.Sets == SetsNodes }

// findKey looks up an argument, "load", "queue.NAME.weight" or "nodes.KIND".
func findKey(name string, base scenario.Run) (Key, error) {
	changes := base.Workload.Source.WhatIf
	if name == SetsLoad {
		return Key{Name: name, Sets: SetsLoad, Real: true, Current: formatNumber(cmp.Or(changes.Load, 1))}, nil
	}
	if queue, ok := strings.CutPrefix(name, "queue."); ok {
		var names []string
		for _, q := range base.Workload.World.Queues {
			names = append(names, q.Name)
			if q.Name+".weight" == queue {
				return Key{Name: name, Sets: SetsQueue, Target: q.Name, Current: strconv.Itoa(int(q.Weight))}, nil
			}
		}
		return Key{}, fmt.Errorf("want queue.NAME.weight, where the queues are %s", text.Some(names, shownChoices))
	}
	if kind, ok := strings.CutPrefix(name, "nodes."); ok {
		kinds, err := base.Workload.Kinds()
		if err != nil || kind == whatif.All {
			return Key{Name: name, Sets: SetsNodes, Target: kind, Current: strconv.Itoa(kinds.Total())}, err
		}
		i, err := kinds.Find(kind)
		if err != nil {
			return Key{}, err
		}
		return Key{Name: name, Sets: SetsNodes, Target: kinds[i].Name, Current: strconv.Itoa(kinds[i].Count)}, nil
	}
	setting, err := base.Config.Setting(name)
	if err != nil {
		return Key{}, fmt.Errorf("%w\nThe other keys are load, queue.NAME.weight, nodes.KIND and nodes.all", err)
	}
	return Key{Name: name, Sets: SetsArgument, Target: setting.Key(), Current: setting.Value, Real: setting.Kind == policies.Float}, nil
}

// ParseKeys takes values of --vary. If the values will be sampled, a plain range
// of a key that takes fractions stands for every number in it.
func ParseKeys(written []string, base scenario.Run, sampled bool) ([]Key, error) {
	var keys []Key
	for _, one := range written {
		key, err := parseKey(one, base, sampled)
		if err == nil && slices.ContainsFunc(keys, func(k Key) bool { return k.Sets == key.Sets && k.Target == key.Target }) {
			err = errors.New("that key is already varied")
		}
		if err != nil {
			return nil, fmt.Errorf("--vary %s: %w", one, err)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func parseKey(written string, base scenario.Run, sampled bool) (Key, error) {
	name, values, _ := strings.Cut(written, "=")
	key, err := findKey(strings.TrimSpace(name), base)
	if err != nil {
		return key, err
	}
	low, high, step, isRange := parseRange(values)
	var ends []string
	if isRange && step == 0 && sampled && key.Real && low < high {
		key.Low, key.High, ends = low, high, []string{formatNumber(low), formatNumber(high)}
	} else if key.Values, ends, err = listValues(values); err != nil {
		return key, err
	}
	// A value that no run could take is refused before any run starts.
	for _, value := range ends {
		_, err := key.Configure(base.Config, value)
		if err := cmp.Or(err, key.Change(new(whatif.Changes), value)); err != nil {
			return key, err
		}
	}
	return key, nil
}

// parseRange takes LOW..HIGH or LOW..HIGH:STEP. The step is 0 if there is none.
func parseRange(written string) (low, high, step float64, ok bool) {
	bounds, by, stepped := strings.Cut(written, ":")
	from, to, _ := strings.Cut(bounds, "..")
	low, lowOK := parseNumber(from)
	high, highOK := parseNumber(to)
	if stepped {
		step, _ = parseNumber(by)
	}
	return low, high, step, lowOK && highOK && low <= high && (!stepped || step > 0 && !math.IsInf(step, 0))
}

// listValues spells out a list of values and ranges. Ends has the values that
// were listed, and enough of each range to stand for it.
func listValues(written string) (values, ends []string, err error) {
	seen := map[string]bool{}
	for item := range strings.SplitSeq(written, ",") {
		items := []string{strings.TrimSpace(item)}
		if x, ok := parseNumber(item); ok {
			items[0] = formatNumber(x)
		} else if items[0] == "" || strings.Contains(item, "..") {
			if items, err = spellRange(item, MaxRuns-len(values)); err != nil {
				return nil, nil, err
			}
		}
		ends = append(ends, items[0], items[min(1, len(items)-1)], items[len(items)-1])
		for _, value := range items {
			if !seen[value] {
				seen[value], values = true, append(values, value)
			}
		}
	}
	return values, slices.Compact(ends), nil
}

func spellRange(written string, most int) ([]string, error) {
	low, high, step, ok := parseRange(written)
	if !ok || step == 0 && (low != math.Trunc(low) || high != math.Trunc(high)) {
		return nil, errors.New("want values such as 0,1,5 or 0..20, or with a step, 0.5..2:0.25")
	}
	step = cmp.Or(step, 1)
	steps := math.Floor((high-low)/step + 1e-9)
	if steps >= float64(most) {
		return nil, fmt.Errorf("a key may have at most %s values; give the range a step, as in 0..1000:50", text.Count(MaxRuns))
	}
	values := make([]string, int(steps)+1)
	for i := range values {
		values[i] = formatNumber(Rounded(low+float64(float64(i)*step), 12))
	}
	return values, nil
}

// Rounded keeps the given number of significant digits.
func Rounded(x float64, digits int) float64 {
	x, _ = parseNumber(strconv.FormatFloat(x, 'g', digits, 64))
	return x
}

// Configure gives the key a value, if it is an argument.
func (k Key) Configure(c *config.Config, value string) (*config.Config, error) {
	if k.Sets != SetsArgument {
		return c, nil
	}
	setting, err := c.Setting(k.Target)
	if err != nil || setting.Value == value {
		return c, err
	}
	return c.With(k.Target, value)
}

// Change gives the key a value, if it is not an argument.
func (k Key) Change(changes *whatif.Changes, value string) (err error) {
	x, isNumber := parseNumber(value)
	whole := isNumber && x == math.Trunc(x)
	switch {
	case k.Sets == SetsArgument || k.Sets == SetsConfig:
	case k.Sets == SetsLoad && isNumber && x > 0:
		changes.Load = x
	case k.Sets == SetsQueue && whole && x >= 1 && x <= math.MaxInt32:
		changes.QueueWeights = append(slices.Clip(changes.QueueWeights), k.Target+"="+value)
	case k.Sets == SetsNodes && whole && x >= 0 && x <= whatif.MaxNodes:
		changes.Nodes = append(slices.Clip(changes.Nodes), k.Target+"="+value)
	default:
		err = fmt.Errorf("%s cannot be %s", k.Name, value)
	}
	return err
}

// Describe writes values of the keys as KEY=VALUE, KEY=VALUE.
func Describe(keys []Key, values []string) string {
	var parts []string
	for i, value := range values {
		parts = append(parts, keys[i].Name+"="+value)
	}
	return strings.Join(parts, ", ")
}

func CurrentValues(keys []Key) []string {
	var values []string
	for _, key := range keys {
		values = append(values, key.Current)
	}
	return values
}

func parseNumber(written string) (float64, bool) {
	x, err := strconv.ParseFloat(strings.TrimSpace(written), 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

const shownChoices = 20

// At returns the value that lies a part of the way, from 0 to 1, through the key's.
func (k Key) At(part float64) string {
	if n := len(k.Values); n > 0 {
		return k.Values[min(int(part*float64(n)), n-1)]
	}
	return formatNumber(min(max(Rounded(k.Low+float64(part*(k.High-k.Low)), 4), k.Low), k.High))
}
