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
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// A notation is how a key's values are written. What it formats, it parses back exactly.
type notation struct {
	parse   func(string) (float64, bool)
	format  func(float64) string
	example string
}

var (
	numbers = notation{parseNumber, formatNumber, "0,1,5 or 0..20, or with a step, 0.5..2:0.25"}
	times   = notation{parseSeconds, formatSeconds, "30m,2h, or with a step, 1h..4h:30m"}
	sizes   = notation{parseBytes, formatBytes, "512Gi,2Ti, or with a step, 1Ti..4Ti:512Gi"}
)

func (k Key) notation() notation {
	switch {
	case k.IsTime():
		return times
	case k.Sets == SetsQueue && k.Quota().InBytes():
		return sizes
	}
	return numbers
}

// Number returns one of the key's values in seconds, in bytes or as it is, or NaN if it is a word.
func (k Key) Number(value string) float64 {
	if x, ok := k.notation().parse(value); ok {
		return x
	}
	return math.NaN()
}

func parseNumber(written string) (float64, bool) {
	x, err := strconv.ParseFloat(strings.TrimSpace(written), 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func parseSeconds(written string) (float64, bool) {
	t, err := traces.ParseDuration(written)
	return t.Seconds(), err == nil
}

func formatSeconds(x float64) string {
	if back, _ := parseSeconds(text.Duration(x)); back == x {
		return text.Duration(x)
	}
	return formatNumber(x) + "s"
}

func parseBytes(written string) (float64, bool) {
	bytes, err := traces.ParseQuantity(strings.TrimSpace(written), "memory")
	return float64(bytes), err == nil
}

func formatBytes(x float64) string {
	return traces.FormatQuantity(sim.Amount{Resource: "memory", Value: int64(x)})
}

// normal returns the one spelling of a value.
func (n notation) normal(value string) string {
	if x, ok := n.parse(value); ok {
		return n.format(x)
	}
	return strings.TrimSpace(value)
}

// parseRange takes LOW..HIGH or LOW..HIGH:STEP. The step is 0 if there is none.
func (n notation) parseRange(written string) (low, high, step float64, ok bool) {
	bounds, by, stepped := strings.Cut(written, ":")
	from, to, _ := strings.Cut(bounds, "..")
	low, lowOK := n.parse(from)
	high, highOK := n.parse(to)
	if stepped {
		step, _ = n.parse(by)
	}
	return low, high, step, lowOK && highOK && low <= high && (!stepped || step > 0 && !math.IsInf(step, 0))
}

// listValues spells out a list of values and ranges. Ends has the values that
// were listed, and enough of each range to stand for it.
func (n notation) listValues(written string) (values, ends []string, err error) {
	seen := map[string]bool{}
	for item := range strings.SplitSeq(written, ",") {
		items := []string{n.normal(item)}
		if items[0] == "" || strings.Contains(item, "..") {
			if items, err = n.spellRange(item, MaxRuns-len(values)); err != nil {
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

func (n notation) spellRange(written string, most int) ([]string, error) {
	low, high, step, ok := n.parseRange(written)
	// Only whole numbers count up by themselves.
	if !ok || step == 0 && (low != math.Trunc(low) || high != math.Trunc(high) || n.example != numbers.example) {
		return nil, errors.New("want values such as " + n.example)
	}
	step = cmp.Or(step, 1)
	steps := math.Floor((high-low)/step + 1e-9)
	if steps >= float64(most) {
		return nil, fmt.Errorf("a key may have at most %s values; give the range a step, as in 0..1000:50", text.Count(MaxRuns))
	}
	values := make([]string, int(steps)+1)
	for i := range values {
		x := low + float64(float64(i)*step)
		if x != math.Trunc(x) {
			x = Rounded(x, 12)
		}
		values[i] = n.format(x)
	}
	return values, nil
}

// Rounded keeps the given number of significant digits.
func Rounded(x float64, digits int) float64 {
	x, _ = parseNumber(strconv.FormatFloat(x, 'g', digits, 64))
	return x
}
