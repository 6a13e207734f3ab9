package chart

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/scoria-sim/scoria/internal/text"
)

// A Unit says how values are spaced and written.
type Unit int

// The units.
const (
	Number Unit = iota
	// Count has only whole ticks.
	Count
	// Share runs from 0 to 1, and is written in percent.
	Share
	// Time is in seconds.
	Time
	// LogTime is in seconds, on a logarithmic scale that begins with 0.
	LogTime
)

// An Axis covers the data, and each of Include.
type Axis struct {
	Label   string
	Unit    Unit
	Include []float64
	// Signed writes a plus before what is above 0.
	Signed bool

	// names, if set, stand at 0, 1, 2 and so on, in place of numbers.
	names    []string
	min, max float64
}

const minute, hour, day = 60, 3600, 86400

// cover sets the range, with a part of it added as room at each end that is not
// one of Include.
func (a *Axis) cover(values []float64, room float64) {
	values = slices.DeleteFunc(slices.Concat(values, a.Include), func(v float64) bool { return !finite(v) })
	if len(values) == 0 {
		values = []float64{0}
	}
	low, high := slices.Min(values), slices.Max(values)
	if high-low <= 1e-9*math.Abs(high) {
		high = low + max(math.Abs(low)/10, 1)
	}
	a.min, a.max = low, high
	below, above := room*(high-low), room*(high-low)
	if a.Unit == LogTime {
		factor := math.Pow((1+high)/(1+low), room)
		below, above = min(low, (1+low)*(1-1/factor)), (1+high)*(factor-1)
	}
	if !slices.Contains(a.Include, low) {
		a.min -= below
	}
	if !slices.Contains(a.Include, high) {
		a.max += above
	}
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// name makes it an axis of categories.
func (a *Axis) name(names []string, width vg.Length) {
	a.names, a.min, a.max = make([]string, len(names)), -0.5, float64(max(len(names), 1))-0.5
	for i, name := range names {
		a.names[i] = fit(name, fontSize, width)
	}
}

// place returns where a value stands, from 0 to 1. The plot sees only places,
// since it lays out its labels as if every scale were linear.
func (a Axis) place(v float64) float64 {
	if a.Unit == LogTime {
		return (math.Log1p(v) - math.Log1p(a.min)) / (math.Log1p(a.max) - math.Log1p(a.min))
	}
	return (v - a.min) / (a.max - a.min)
}

func (a Axis) apply(to *plot.Axis, length vg.Length, ticks int) {
	to.Min, to.Max, to.Padding = 0, 1, 3
	to.Label.Text, to.Label.Padding = fit(a.Label, fontSize, length), 4
	to.Label.TextStyle.Font, to.Tick.Label.Font = lettering(fontSize).Font, lettering(fontSize).Font
	to.Label.TextStyle.Color, to.Tick.Label.Color, to.Color, to.Tick.Color = Ink, Ink, Grey, Grey
	to.Tick.Length, to.Tick.Marker = 3, plot.ConstantTicks(a.ticks(ticks))
}

// ticks returns round values that divide the axis into at most so many parts.
func (a Axis) ticks(most int) (ticks []plot.Tick) {
	switch {
	case a.names != nil:
		for i, name := range a.names {
			if name != "" {
				ticks = append(ticks, plot.Tick{Value: a.place(float64(i)), Label: name})
			}
		}
	case a.Unit == LogTime:
		last := math.Inf(-1)
		for _, v := range []float64{0, 10, minute, 10 * minute, hour, 6 * hour, day, 7 * day, 30 * day, 365 * day} {
			if at := a.place(v); v >= a.min && v <= a.max && at-last > 0.4/float64(most) {
				ticks, last = append(ticks, plot.Tick{Value: at, Label: a.write(v, 1)}), at
			}
		}
	default:
		step := a.step((a.max - a.min) / float64(most+1))
		for i := math.Ceil(a.min/step - 1e-9); i <= a.max/step+1e-9; i++ {
			v := min(max(i*step, a.min), a.max)
			ticks = append(ticks, plot.Tick{Value: a.place(v), Label: a.write(v, step)})
		}
	}
	return ticks
}

// step returns the smallest round length that is at least the given one.
func (a Axis) step(least float64) float64 {
	switch {
	case a.Unit == Count:
		least = max(least, 1)
	case a.Unit == Time && least > day:
		return day * Axis{}.step(least/day)
	case a.Unit == Time && least > 10:
		steps := []float64{15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day}
		i, _ := slices.BinarySearch(steps, least)
		return steps[i]
	}
	power, multiples := math.Pow(10, math.Floor(math.Log10(least))), []float64{1, 2, 5, 10}
	i, _ := slices.BinarySearch(multiples[:3], least/power)
	return multiples[i] * power
}

// write gives a tick as many digits as set it apart from the next.
func (a Axis) write(v, step float64) string {
	sign, suffix := "", ""
	switch {
	case v == 0 && a.Unit != Share:
		return "0"
	case v < 0:
		sign = "−"
	case v > 0 && a.Signed:
		sign = "+"
	}
	switch v = math.Abs(v); a.Unit {
	case Time, LogTime:
		return sign + text.Duration(v)
	case Share:
		v, step, suffix = 100*v, 100*step, "%"
	}
	if step >= 1 {
		return sign + text.Number(math.Round(v)) + suffix
	}
	return sign + strconv.FormatFloat(v, 'f', int(math.Ceil(-math.Log10(step)-1e-9)), 64) + suffix
}
