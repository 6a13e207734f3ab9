package slurm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// RecogniseNodes reports whether a file is the output of scontrol show node.
func RecogniseNodes(head []byte) bool {
	return bytes.Contains(head, []byte("NodeName=")) && regexp.MustCompile(`(^|[\r\n])\s*NodeName=`).Match(head)
}

// A nodeRecord is what scontrol prints of one node, on one line or on many.
type nodeRecord struct {
	at     input.Place
	values map[string]string
	// inText is set from the first free text on, whose words are not keys.
	inText bool
}

// ReadNodes reads the output of scontrol show node.
func ReadNodes(file *input.File, set *build.Set) error {
	var node nodeRecord
	var failed error
	err := file.EachLine(func(at input.Place, line string) error {
		if strings.HasPrefix(line, "NodeName=") {
			if failed = node.addTo(set); failed != nil {
				return failed
			}
			node = nodeRecord{at: at, values: map[string]string{}}
		}
		if node.values == nil {
			file.Skip("above the first node")
		} else {
			node.take(line)
		}
		return nil
	})
	if err != nil {
		return cmp.Or(failed, err) // a node's own error has the line on which it starts
	}
	return node.addTo(set)
}

func (n *nodeRecord) take(line string) {
	for word := range strings.FieldsSeq(line) {
		key, value, _ := strings.Cut(word, "=")
		switch key {
		case "Reason", "Comment", "Extra":
			n.inText = true
		case "NodeName", "CPUEfctv", "CPUTot", "RealMemory", "MemSpecLimit", "Gres", "CfgTRES", "State", "Partitions":
			if !n.inText {
				n.values[key] = value
			}
		}
	}
}

func (n *nodeRecord) addTo(set *build.Set) error {
	if n.values == nil {
		return nil
	}
	name, state := n.values["NodeName"], n.values["State"]
	if strings.Contains(state, "FUTURE") {
		n.at.File.Skip("nodes defined for the future")
		return nil
	}
	s, err := n.size()
	if err = cmp.Or(cell.CheckName(name), err); err != nil {
		return n.at.Errorf("node %.80q: %w", name, err)
	}
	if strings.Contains(state, "DOWN") || strings.Contains(state, "DRAIN") || strings.Contains(state, "FAIL") {
		n.at.Warnf("down", "the node %s is %.80s, but is kept, since it may have served the trace; to leave it out, remove it from the file", name, state)
	}
	n.at.File.Used++
	capacity := append(s.appendTo(nil), sim.Amount{Resource: "pods", Value: build.AnyPods})
	return n.at.Wrap(set.AddNode(sim.NodeSpec{Name: name, Capacity: capacity, Labels: n.labels(s.gpuTypes)}))
}

// size leaves out the cores and memory that are set aside for the system.
func (n *nodeRecord) size() (size, error) {
	var failed error
	number := func(key string, parse func(string) (int64, error)) int64 {
		value, err := parse(cmp.Or(n.values[key], "0"))
		if err != nil {
			failed = cmp.Or(failed, fmt.Errorf("%s is %.80q: %w", key, n.values[key], err))
		}
		return value
	}
	megabytes := func(text string) (int64, error) { return scaled(text, mebi) }
	s := parseGRES(n.values["Gres"])
	s.cpus, s.bytes = cmp.Or(number("CPUEfctv", count), number("CPUTot", count)), number("RealMemory", megabytes)
	tracked, err := parseTRES(n.values["CfgTRES"])
	if err != nil {
		return s, fmt.Errorf("CfgTRES is %.80q: %w", n.values["CfgTRES"], err)
	}
	s = s.or(tracked)
	if s.bytes -= number("MemSpecLimit", megabytes); failed == nil && (s.cpus == 0 || s.bytes <= 0) {
		return s, errors.New("expected CPUTot and RealMemory; save all that 'scontrol show node' prints")
	}
	return s, failed
}

func (n *nodeRecord) labels(gpuTypes []string) map[string]string {
	labels := map[string]string{}
	mark := func(prefix, name string) {
		if len(validation.IsQualifiedName(prefix+name)) == 0 {
			labels[prefix+name] = "true"
		} else if name != "" {
			n.at.Warnf("label", "%.80q cannot be made a label, so jobs that ask for it may run on any node", name)
		}
	}
	for partition := range strings.SplitSeq(n.values["Partitions"], ",") {
		mark(partitionLabel, partition)
	}
	for _, gpuType := range gpuTypes {
		mark(gpuLabel, gpuType)
	}
	if len(slices.Compact(gpuTypes)) == 1 && len(validation.IsValidLabelValue(gpuTypes[0])) == 0 {
		labels["nvidia.com/gpu.product"] = gpuTypes[0]
	}
	return labels
}
