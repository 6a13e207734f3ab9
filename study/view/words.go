package view

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/traces"
)

// Title heads a metric's figure or column. Any other name stays as it is.
func Title(name string) string {
	if d, isMetric := metric.Describe(name); isMetric {
		return text.Capital(d.Title)
	}
	return name
}

// axisOf returns an axis in a metric's own unit.
func axisOf(name, label string) Axis {
	units := map[metric.Unit]Unit{metric.Seconds: Time, metric.Share: Share}
	return Axis{Label: label, Unit: units[metric.Of(name).Unit]}
}

func skips(files []traces.File) (sentences []string) {
	for _, file := range files {
		for _, skip := range file.Skipped {
			sentences = append(sentences, fmt.Sprintf("Skipped %s in %s: %s", text.Count(skip.Count), filepath.Base(file.Path), skip.Reason))
		}
	}
	return sentences
}

// Bounded returns a list with a count in place of its end, if it is long.
func Bounded(lines []string) []string {
	const most = 24
	if len(lines) <= most {
		return lines
	}
	return append(slices.Clip(lines[:most]), fmt.Sprintf("And %s more.", text.Count(len(lines)-most)))
}
