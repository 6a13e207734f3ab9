package slurm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// RecogniseNodes reports whether a file is the output of scontrol show node.
// slurm.conf also has lines that start so, but it calls the processors otherwise.
func RecogniseNodes(head []byte) bool {
	has := func(key string) bool { return bytes.Contains(head, []byte(key)) }
	return has("NodeName=") && (has("CPUTot=") || has("CPUEfctv=") || has("CfgTRES=") || has("Arch=")) && regexp.MustCompile(`(^|[\r\n])\s*NodeName=`).Match(head)
}

// A nodeRecord is what scontrol prints of one node, on one line or on many.
type nodeRecord struct {
	at     input.Place
	values map[string]string
	// inText is set from the first free text on, whose words are not keys.
	inText bool
}

// A NodeReader reads the output of scontrol show node.
type NodeReader struct {
	set *build.Set
	// tracked has the generic resources that Slurm's accounting records.
	tracked map[string]bool
	// mixed has a resource for each type of GPU, which is true if some node has
	// another type beside it.
	mixed map[string]bool
}

// NewNodeReader returns a reader into set.
func NewNodeReader(set *build.Set) *NodeReader {
	return &NodeReader{set: set, tracked: map[string]bool{}, mixed: map[string]bool{}}
}

// Read reads one file.
func (r *NodeReader) Read(file *input.File) error {
	var node nodeRecord
	var odd build.OddRecords
	var failed error
	err := file.EachLine(func(at input.Place, line string) error {
		if strings.HasPrefix(line, "NodeName=") {
			if failed = r.add(&node, &odd); failed != nil {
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
	return cmp.Or(r.add(&node, &odd), odd.Err())
}

// SkimNodes finds the names of the nodes that are kept, or in slurm.conf of their groups.
func SkimNodes(file *input.File, found input.Found) {
	var name []byte
	start := 0
	for line, text := range file.Lines() {
		if rest, starts := bytes.CutPrefix(bytes.TrimSpace(text), []byte("NodeName=")); starts {
			if len(name) > 0 && !found(name, start) {
				return
			}
			rest, _, _ = bytes.Cut(rest, []byte(" "))
			name, start = append(name[:0], rest...), line
		}
		if bytes.Contains(text, []byte("FUTURE")) || bytes.EqualFold(name, []byte("DEFAULT")) {
			name = name[:0]
		}
	}
	if len(name) > 0 {
		found(name, start)
	}
}

// Finish stops counting the types of GPU that never share a node with another,
// since a label is enough to keep a job to those.
func (r *NodeReader) Finish() error {
	for i := range r.set.Nodes {
		r.set.Nodes[i].Capacity = slices.DeleteFunc(r.set.Nodes[i].Capacity, func(a sim.Amount) bool {
			mixed, typed := r.mixed[a.Resource]
			return typed && !mixed
		})
	}
	return nil
}

func (n *nodeRecord) take(line string) {
	for word := range strings.FieldsSeq(line) {
		key, value, _ := strings.Cut(word, "=")
		switch key {
		case "Reason", "Comment", "Extra":
			n.inText = true
		case "NodeName", "CPUEfctv", "CPUTot", "RealMemory", "MemSpecLimit", "Gres", "CfgTRES", "State", "Partitions",
			"CPUSpecList", "CoreSpecCount", "ThreadsPerCore", "CoresPerSocket", "Sockets", "Weight", "AvailableFeatures":
			if !n.inText {
				n.values[key] = value
			}
		}
	}
}

func (r *NodeReader) add(n *nodeRecord, odd *build.OddRecords) error {
	if n.values == nil {
		return nil
	}
	name, state := n.values["NodeName"], n.values["State"]
	if strings.Contains(state, "FUTURE") {
		n.at.File.Skip("nodes defined for the future")
		return nil
	}
	s, tracked, err := n.size()
	if err = cmp.Or(cell.CheckName(name), err); err != nil {
		err = fmt.Errorf("node %.80q: %w", name, err)
	}
	if odd.Note(n.at, err) {
		n.at.File.Skip(build.Unreadable)
		return nil
	}
	if strings.Contains(state, "DOWN") || strings.Contains(state, "DRAIN") || strings.Contains(state, "FAIL") {
		n.at.Warnf("down", "the node %s is %.80s, but is kept, since it may have served the trace; to leave it out, remove it from the file", name, state)
	}
	for _, g := range tracked {
		r.tracked[resourceOf(g.name)] = true
	}
	capacity, types := append(s.amounts(), sim.Amount{Resource: "pods", Value: build.AnyPods}), s.gres.gpuTypes()
	for _, g := range types {
		if resource := typedGPUs(g.typ); cell.IsResource(resource) {
			capacity = appendAmount(capacity, resource, g.count)
			r.mixed[resource] = r.mixed[resource] || g.count < s.gres.count(gpu, "")
		}
	}
	n.at.File.Used++
	return n.at.Wrap(r.set.AddNode(sim.NodeSpec{Name: name, Capacity: capacity, Labels: n.labels(types)}))
}

// size leaves out the cores and memory that are set aside for the system. It also
// returns the generic resources that are tracked.
func (n *nodeRecord) size() (_ size, tracked gresList, failed error) {
	number := func(key string, parse func(string) (int64, error)) int64 {
		if n.values[key] == "" {
			return 0
		}
		value, err := parse(n.values[key])
		if err != nil {
			failed = cmp.Or(failed, fmt.Errorf("%s is %.80q: %w", key, n.values[key], err))
		}
		return value
	}
	megabytes := func(text string) (int64, error) { return scaled(text, mebi) }
	few := func(text string) (int64, error) { return cell.Int(text, 0, math.MaxUint16) }
	configured, err := parseTRES(n.values["CfgTRES"])
	if err != nil {
		return size{}, nil, fmt.Errorf("CfgTRES is %.80q: %w", n.values["CfgTRES"], err)
	}
	s := size{cpus: number("CPUTot", count), memory: memory{bytes: number("RealMemory", megabytes)}, gres: parseGRES(n.values["Gres"])}.or(configured)
	s.memory.bytes -= number("MemSpecLimit", megabytes)

	// Before Slurm 22.05 there is no CPUEfctv. The list is of threads, even where a CPU is a whole core.
	threadsPerCore := max(number("ThreadsPerCore", few), 1)
	setAside := cmp.Or(number("CPUSpecList", build.CountRanges), number("CoreSpecCount", few)*threadsPerCore)
	if s.cpus == number("Sockets", few)*number("CoresPerSocket", few) {
		setAside /= threadsPerCore
	}
	s.cpus = cmp.Or(number("CPUEfctv", count), s.cpus-setAside)
	if failed == nil && (s.cpus <= 0 || s.memory.bytes <= 0) {
		failed = errors.New("expected CPUTot and RealMemory; save all that 'scontrol show node' prints")
	}
	return s, configured.gres, cmp.Or(failed, s.gres.checkNames())
}

func (n *nodeRecord) labels(gpuTypes gresList) map[string]string {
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
	for feature := range strings.SplitSeq(n.values["AvailableFeatures"], ",") {
		if feature != "(null)" {
			mark(world.FeatureLabel, feature)
		}
	}
	if weight, err := strconv.ParseUint(n.values["Weight"], 10, 32); err == nil && weight != 1 {
		labels[world.WeightLabel] = strconv.FormatUint(weight, 10)
	}
	for _, g := range gpuTypes {
		mark(gpuLabel, g.typ)
	}
	if len(gpuTypes) == 1 && len(validation.IsValidLabelValue(gpuTypes[0].typ)) == 0 {
		labels[world.ModelLabel] = gpuTypes[0].typ
	}
	return labels
}
