package view

import (
	"strings"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
)

// EssentialColumns say which row is which and how it came out, by the metrics that a study asked about.
func EssentialColumns(f *folder.Folder) []string {
	names := []string{"config", "group", "metric", "verdict", "chosen", "nodes", "cost", "resource", "outcome"}
	var design experiment.Design
	if !experiment.IsStudy(f) || f.Details(&design) != nil {
		return names
	}
	for _, key := range design.Keys {
		names = append(names, key.Name)
	}
	if len(design.NamedMetrics()) == 0 {
		return append(names, metric.WaitMean, metric.WaitP95)
	}
	return append(names, design.NamedMetrics()...)
}

// DescribeHidden names each family of columns once.
func DescribeHidden(columns []string) string {
	var families []string
	for _, column := range columns {
		family, _, _ := strings.Cut(column, ".")
		families = append(families, family)
	}
	return text.Wrap("Left out, to fit the terminal: " + strings.Join(list.Unique(families), ", ") + ". Choose with --columns, or take them all with --format csv.")
}
