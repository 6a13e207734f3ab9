package native

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// WriteNodes writes nodes.csv, and returns what it could not hold.
func WriteNodes(w io.Writer, nodes []sim.NodeSpec) ([]string, error) {
	type node = sim.NodeSpec
	// An empty cell is refused where it looks forgotten.
	zeros := map[string]string{}
	for i := range nodes {
		for _, amount := range nodes[i].Capacity {
			if amount.Resource == "cpu" || amount.Resource == "memory" {
				zeros[amount.Resource] = "0"
			}
		}
	}
	columns := slices.Concat(
		[]column[node]{{"name", always, func(n node) string { return table.Guard(n.Name) }}},
		resourceColumns(nodes, unreserved, zeros),
		[]column[node]{
			{"pods", strconv.Itoa(build.DefaultPods), func(n node) string {
				pods, _ := unreserved(n).Of("pods")
				return strconv.FormatInt(pods, 10)
			}},
			{"labels", "", labelsText},
			{"taints", "", taintsText},
			{"join", "", func(n node) string { return optionalTime(n.Join) }},
			{"leave", "", func(n node) string { return optionalTime(n.Leave) }},
			{"outages", "", outagesText},
		})
	return describeLosses("nodes.csv", "nodes", nodes, []loss[node]{
		{"what DaemonSet and static pods reserve, so it is taken off the capacity", func(n node) bool { return len(n.Reserved) > 0 }},
		{"that a node is cordoned, so it gets a taint", func(n node) bool { return n.Cordoned }},
		{"images", func(n node) bool { return len(n.Images) > 0 }},
		{"resources whose names have no domain", func(n node) bool { return slices.ContainsFunc(n.Capacity, hasNoColumn) }},
	}), writeTable(w, nodes, columns)
}

func hasNoColumn(amount sim.Amount) bool {
	return amount.Resource != "pods" && !cell.IsResource(amount.Resource)
}

func unreserved(node sim.NodeSpec) sim.Amounts {
	left := slices.Clone(node.Capacity)
	for i := range left {
		reserved, _ := node.Reserved.Of(left[i].Resource)
		left[i].Value = max(left[i].Value-reserved, 0)
	}
	return left
}

func labelsText(node sim.NodeSpec) string {
	own := maps.Clone(node.Labels)
	if own[corev1.LabelHostname] == node.Name {
		delete(own, corev1.LabelHostname)
	}
	return labels.Set(own).String()
}

func outagesText(node sim.NodeSpec) string {
	var spans []string
	for _, outage := range node.Outages {
		spans = append(spans, cell.FormatSeconds(outage.Start)+".."+cell.FormatSeconds(outage.End))
	}
	return strings.Join(spans, ",")
}

func taintsText(node sim.NodeSpec) string {
	cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	if node.Cordoned && !slices.Contains(node.Taints, cordon) {
		return cell.FormatTaints(append(slices.Clip(node.Taints), cordon))
	}
	return cell.FormatTaints(node.Taints)
}
