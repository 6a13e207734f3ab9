package pbs

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// maxCount is far above any job's CPUs or GPUs, and keeps their sums from overflowing.
const maxCount = 1 << 30

type size struct{ cpus, bytes, gpus int64 }

func (s size) plus(other size) size {
	return size{min(s.cpus+other.cpus, maxCount), min(s.bytes+other.bytes, limit.Amount), min(s.gpus+other.gpus, maxCount)}
}

func (s size) gang(nodes int64) build.Gang {
	return build.Gang{Pods: nodes, Total: sim.Amounts{
		{Resource: "cpu", Value: s.cpus * sim.Unit("cpu")}, {Resource: "memory", Value: s.bytes}, {Resource: sim.GPU, Value: s.gpus * sim.Unit(sim.GPU)},
	}}
}

// parts returns what a job held. Its nodes are the different hosts that it had,
// since nodect counts chunks, of which several may share a host.
func (e *entry) parts() []build.Gang {
	placed := attribute(e, "exec_host", parseHosts)
	chunks := attribute(e, "exec_vnode", parseChunks)
	exact := len(chunks) == len(placed)
	var hosts []size
	var total size
	index := map[string]int{}
	for i, p := range placed {
		if _, known := index[p.host]; !known {
			index[p.host], hosts = len(hosts), append(hosts, size{})
		}
		held := size{cpus: p.cpus}
		if exact {
			held = chunks[i]
		}
		hosts[index[p.host]], total = hosts[index[p.host]].plus(held), total.plus(held)
	}
	whole := e.requested(total)
	if whole == (size{}) {
		e.err = cmp.Or(e.err, errors.New("the job ran, but has neither exec_host nor Resource_List.ncpus"))
	}
	if !exact || whole != total {
		nodes := cmp.Or(int64(len(hosts)), attribute(e, "Resource_List.nodect", parseNodeCount))
		return []build.Gang{whole.gang(nodes)}
	}
	var sizes []size
	var parts []build.Gang
	for _, host := range hosts {
		i := slices.Index(sizes, host)
		if i < 0 && len(sizes) == limit.Roles {
			return []build.Gang{whole.gang(int64(len(hosts)))}
		}
		if i < 0 {
			i, sizes, parts = len(sizes), append(sizes, host), append(parts, size{}.gang(0))
		}
		parts[i].Pods++
		for r, amount := range host.gang(1).Total {
			parts[i].Total[r].Value = min(parts[i].Total[r].Value+amount.Value, limit.Amount)
		}
	}
	return parts
}

// requested fills in what a job's placement does not say, from its totals. Torque
// gives a job of many processors ncpus=1, so the larger count holds.
func (e *entry) requested(placed size) size {
	cpus := max(placed.cpus, attribute(e, "Resource_List.ncpus", parseCount))
	perProcess := min(attribute(e, "Resource_List.pmem", parseBytes), limit.Amount/max(cpus, 1))
	return size{
		cpus:  cpus,
		bytes: cmp.Or(placed.bytes, attribute(e, "Resource_List.mem", parseBytes), perProcess*cpus),
		gpus: cmp.Or(placed.gpus, attribute(e, "Resource_List.ngpus", parseCount),
			attribute(e, "Resource_List.nodes", parseNodeGPUs), attribute(e, "Resource_List.gpus", parseCount)),
	}
}

type placement struct {
	host string
	cpus int64
}

// parseHosts parses exec_host, which is a/0*8+b/1*8 in PBS, and a/0+a/1 or a/0-3,6 in Torque.
func parseHosts(text string) (placed []placement, err error) {
	for item := range strings.SplitSeq(text, "+") {
		host, slots, _ := strings.Cut(item, "/")
		var cpus int64
		if _, times, multiplied := strings.Cut(slots, "*"); multiplied {
			cpus, err = parseCount(times)
		} else {
			cpus, err = build.CountRanges(cmp.Or(slots, "0"))
		}
		if err != nil {
			return nil, err
		}
		placed = append(placed, placement{host, cpus})
	}
	return placed, nil
}

// parseChunks parses exec_vnode, such as (a:ncpus=8:mem=4gb)+(b[0]:ncpus=4+b[1]:ncpus=4).
func parseChunks(text string) (chunks []size, err error) {
	for chunk := range strings.SplitSeq(text, ")+") {
		var sum size
		for _, item := range strings.FieldsFunc(chunk, func(r rune) bool { return strings.ContainsRune("():+", r) }) {
			var s size
			switch key, value, _ := strings.Cut(item, "="); key {
			case "ncpus":
				s.cpus, err = parseCount(value)
			case "mem":
				s.bytes, err = parseBytes(value)
			case "ngpus":
				s.gpus, err = parseCount(value)
			}
			if err != nil {
				return nil, err
			}
			sum = sum.plus(s)
		}
		chunks = append(chunks, sum)
	}
	return chunks, nil
}

// parseNodeGPUs counts the GPUs in Torque's request, such as 2:ppn=8:gpus=4+n7:gpus=1.
func parseNodeGPUs(text string) (gpus int64, _ error) {
	text, _, _ = strings.Cut(text, "#")
	for item := range strings.SplitSeq(text, "+") {
		_, value, found := strings.Cut(item, ":gpus=")
		if !found {
			continue
		}
		value, _, _ = strings.Cut(value, ":")
		each, err := parseCount(value)
		if err != nil {
			return 0, err
		}
		nodes, rest := cell.Digits(item)
		if rest[0] != ':' { // it names one host
			nodes = 1
		}
		gpus = min(gpus+each*min(nodes, maxCount), maxCount)
	}
	return gpus, nil
}

func parseCount(text string) (int64, error)     { return cell.Int(text, 0, maxCount) }
func parseNodeCount(text string) (int64, error) { return cell.Int(text, 0, limit.Replicas) }

// parseBytes parses a size such as 4gb. The prefixes are powers of 1024, and a
// word, w, is eight bytes.
func parseBytes(text string) (int64, error) {
	value, suffix := cell.Digits(strings.ToLower(text))
	valid, shift := len(suffix) < len(text), 0
	suffix, inWords := strings.CutSuffix(strings.TrimSuffix(suffix, "b"), "w")
	if inWords {
		shift = 3
	}
	power := slices.Index([]string{"", "k", "m", "g", "t", "p"}, suffix)
	shift += 10 * power
	if !valid || power < 0 || value > limit.Amount>>shift {
		return 0, errors.New("expected a size such as 4gb")
	}
	return value << shift, nil
}
