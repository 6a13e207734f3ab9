package chart

import (
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/view"
)

// An axis is a [view.Axis] with its range.
type axis struct {
	view.Axis
	min, max float64
	// signed writes a plus before what is above 0.
	signed bool
	hidden bool
}

const minute, hour, day = 60, 3600, 86400

// cover sets the range, with a part of it added as room at each end that is not
// one of Include.
func (a *axis) cover(values []float64, room float64) {
	if a.Names != nil {
		a.min, a.max = -0.5, float64(len(a.Names))-0.5
		return
	}
	values = slices.DeleteFunc(slices.Concat(values, a.Include), func(v float64) bool { return !finite(v) })
	if len(values) == 0 {
		values = []float64{0}
	}
	low, high := slices.Min(values), slices.Max(values)
	if high-low <= 1e-12*math.Abs(high) {
		high = low + max(math.Abs(low)/10, 1)
		if a.Unit == view.Date {
			high = low + minute
		}
	}
	a.min, a.max = low, high
	below, above := room*(high-low), room*(high-low)
	if a.Unit == view.LogTime {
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

// place returns where a value stands, from 0 to 1. The plot sees only places,
// since it lays out its labels as if every scale were linear.
func (a axis) place(v float64) float64 {
	if a.Unit == view.LogTime {
		return (math.Log1p(v) - math.Log1p(a.min)) / (math.Log1p(a.max) - math.Log1p(a.min))
	}
	return (v - a.min) / (a.max - a.min)
}

func (a axis) apply(to *plot.Axis, length vg.Length, ticks int) {
	to.Min, to.Max, to.Padding = 0, 1, 3
	to.Label.Text, to.Label.Padding = fit(a.Label, length), 4
	to.Label.TextStyle.Font, to.Tick.Label.Font = lettering(fontSize).Font, lettering(fontSize).Font
	to.Label.TextStyle.Color, to.Tick.Label.Color, to.Color, to.Tick.Color = rgb(view.Ink), rgb(view.Ink), rgb(view.Grey), rgb(view.Grey)
	to.Tick.Length, to.Tick.Marker = 3, plot.ConstantTicks(a.ticks(ticks))
}

// ticks returns round values that divide the axis into at most so many parts.
func (a axis) ticks(most int) (ticks []plot.Tick) {
	switch {
	case a.hidden:
	case a.Unit == view.Date:
		return a.dates(most)
	case a.Names != nil:
		for i, name := range a.Names {
			if name != "" {
				ticks = append(ticks, plot.Tick{Value: a.place(float64(i)), Label: name})
			}
		}
	case a.Unit == view.LogTime:
		last := math.Inf(-1)
		for _, v := range []float64{0, 10, minute, 10 * minute, hour, 6 * hour, day, 7 * day, 30 * day, 365 * day} {
			if at := a.place(v); v >= a.min && v <= a.max && at-last > 0.45/float64(most) {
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

// dates returns ticks at round hours, days, months or years.
func (a axis) dates(most int) (ticks []plot.Tick) {
	const month = 30 * day
	add := func(at time.Time, layout string) {
		if v := float64(at.Unix()); v >= a.min {
			ticks = append(ticks, plot.Tick{Value: a.place(v), Label: at.Format(layout)})
		}
	}
	least := (a.max - a.min) / float64(most+1)
	if least > 14*day {
		months := 12 * int(axis{}.step(max(1, least/month/12)))
		if i, _ := slices.BinarySearch([]float64{1, 2, 3, 6}, least/month); i < 4 {
			months = []int{1, 2, 3, 6}[i]
		}
		at := time.Date(time.Unix(int64(a.min), 0).UTC().Year(), 1, 1, 0, 0, 0, 0, time.UTC)
		for ; float64(at.Unix()) <= a.max; at = at.AddDate(0, months, 0) {
			add(at, "Jan 2006")
		}
		return ticks
	}
	step := int64(axis{Axis: view.Axis{Unit: view.Time}}.step(max(least, 1)))
	if least > 2*day {
		step = 7 * day * int64(math.Ceil(least/(7*day)))
	}
	const firstMonday = 4 * day // of Unix time, so that weeks begin on one
	for v := (int64(a.min)-firstMonday)/step*step + firstMonday; float64(v) <= a.max; v += step {
		layout := "15:04"
		if v%day == 0 {
			layout = "2 Jan"
		} else if step < minute {
			layout = time.TimeOnly
		}
		add(time.Unix(v, 0).UTC(), layout)
	}
	return ticks
}

// fitNames shortens the names of the axis to a width.
func (a *axis) fitNames(width vg.Length) {
	a.Names = slices.Clone(a.Names)
	for i, name := range a.Names {
		a.Names[i] = fit(name, width)
	}
}

// step returns the smallest round length that is at least the given one.
func (a axis) step(least float64) float64 {
	switch {
	case a.Unit == view.Count:
		least = max(least, 1)
	case a.Unit == view.Time && least > day:
		return day * axis{}.step(least/day)
	case a.Unit == view.Time && least > 10:
		steps := []float64{15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day}
		i, _ := slices.BinarySearch(steps, least)
		return steps[i]
	}
	power, multiples := math.Pow(10, math.Floor(math.Log10(least))), []float64{1, 2, 5, 10}
	i, _ := slices.BinarySearch(multiples[:3], least/power)
	return multiples[i] * power
}

// write gives a tick as many digits as set it apart from the next.
func (a axis) write(v, step float64) string {
	sign, suffix := "", ""
	switch {
	case v == 0 && a.Unit != view.Share:
		return "0"
	case v < 0:
		sign = "−"
	case v > 0 && a.signed:
		sign = "+"
	}
	v = math.Abs(v)
	switch a.Unit {
	case view.Time, view.LogTime:
		return sign + text.Duration(v)
	case view.Share:
		v, step, suffix = 100*v, 100*step, "%"
	}
	if step >= 1 {
		return sign + text.Number(math.Round(v)) + suffix
	}
	return sign + strconv.FormatFloat(v, 'f', int(math.Ceil(-math.Log10(step)-1e-9)), 64) + suffix
}
