// Package slurm reads what sacct and scontrol print.
package slurm

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// A node has a label for each of its partitions and types of GPU, by which jobs select it.
const (
	partitionLabel = "slurm/partition."
	gpuLabel       = "slurm/gpu."
)

const mebi = 1 << 20

// scaled parses a number that may end in K, M, G, T or P, which are powers of
// 1024 for counts as well as for memory. Without one it is in the given unit.
func scaled(text string, unit float64) (int64, error) {
	if text != "" {
		if power := strings.IndexByte("KMGTP", text[len(text)-1]); power >= 0 {
			text, unit = text[:len(text)-1], math.Ldexp(1, 10*(power+1))
		}
	}
	value, err := cell.Float(text)
	if value *= unit; err != nil || value < 0 || value > limit.Amount {
		return 0, errors.New("expected a number that is not negative, such as 16 or 62.50G")
	}
	return int64(math.Round(value)), nil
}

func count(text string) (int64, error) {
	value, err := scaled(text, 1)
	if value > limit.Amount/sim.Unit("cpu") {
		return 0, errors.New("the count is too large")
	}
	return value, err
}

// A size is what Scoria takes from a list of trackable or generic resources.
type size struct {
	cpus, bytes, gpus, nodes int64
	gpuTypes                 []string
}

// or fills in what s lacks from other.
func (s size) or(other size) size {
	s.cpus, s.bytes = cmp.Or(s.cpus, other.cpus), cmp.Or(s.bytes, other.bytes)
	s.gpus, s.nodes = cmp.Or(s.gpus, other.gpus), cmp.Or(s.nodes, other.nodes)
	return s
}

func (s size) appendTo(amounts sim.Amounts) sim.Amounts {
	for _, amount := range []sim.Amount{{Resource: "cpu", Value: s.cpus}, {Resource: "memory", Value: s.bytes}, {Resource: sim.GPU, Value: s.gpus}} {
		if amount.Value *= sim.Unit(amount.Resource); amount.Value > 0 {
			amounts = append(amounts, amount)
		}
	}
	return amounts
}

// parseTRES parses a list such as cpu=32,gres/gpu:a100=1,gres/gpu=1,mem=128G.
func parseTRES(text string) (s size, err error) {
	var typed int64
	for item := range strings.SplitSeq(text, ",") {
		name, value, found := strings.Cut(item, "=")
		gpuType, isTyped := strings.CutPrefix(name, "gres/gpu:")
		switch {
		case !found && item != "":
			err = errors.New("expected a list such as cpu=8,mem=32G,node=1")
		case name == "cpu":
			s.cpus, err = count(value)
		case name == "mem":
			s.bytes, err = scaled(value, mebi)
		case name == "node":
			s.nodes, err = count(value)
		case name == "gres/gpu":
			s.gpus, err = count(value)
		case isTyped:
			var gpus int64
			gpus, err = count(value)
			typed, s.gpuTypes = min(typed+gpus, maxGPUs), append(s.gpuTypes, gpuType)
		}
		if err != nil {
			return size{}, err
		}
	}
	// The typed GPUs are among the untyped, if the site tracks both.
	s.gpus = max(s.gpus, typed)
	return s, nil
}

const maxGPUs = limit.Amount / 1000

// parseGRES finds the GPUs in a list such as gpu:a100:4(S:0,1),gpu:2,shard:8.
func parseGRES(text string) (s size) {
	for item := range strings.SplitSeq(text, ",") {
		item, _, _ = strings.Cut(item, "(")
		parts := strings.Split(item, ":")
		if parts[0] != "gpu" {
			continue
		}
		gpus, err := count(parts[len(parts)-1])
		if err != nil {
			gpus = 1
		} else {
			parts = parts[:len(parts)-1]
		}
		if s.gpus = min(s.gpus+gpus, maxGPUs); len(parts) > 1 {
			s.gpuTypes = append(s.gpuTypes, parts[1])
		}
	}
	return s
}

// requestedMemory parses ReqMem into the bytes of a whole job. Before Slurm 21.08
// it ended in c or n, for each CPU or node.
func requestedMemory(text string, job size) (int64, error) {
	times := int64(1)
	switch text[len(text)-1] {
	case 'c':
		text, times = text[:len(text)-1], job.cpus
	case 'n':
		text, times = text[:len(text)-1], max(job.nodes, 1)
	case '?':
		return 0, nil
	}
	bytes, err := scaled(text, mebi)
	// Some versions print the flag for "per CPU", bit 31 of the megabytes, as a number.
	if flag := int64(mebi << 31); bytes >= flag {
		bytes, times = bytes-flag, job.cpus
	}
	if times > 0 && bytes > limit.Amount/times {
		return 0, errors.New("the quantity is too large")
	}
	return bytes * times, err
}

// parseClock parses a length of time as [DD-[HH:]]MM:SS.
func parseClock(text string) (sim.Time, error) {
	days, clock, hasDays := strings.Cut(text, "-")
	if !hasDays {
		days, clock = "0", text
	}
	whole, err := strconv.ParseUint(days, 10, 32)
	seconds, parts := 0.0, 0
	for part := range strings.SplitSeq(clock, ":") {
		value, bad := strconv.ParseUint(part, 10, 32)
		seconds, parts, err = float64(seconds*60)+float64(value), parts+1, cmp.Or(err, bad)
	}
	if err != nil || parts < 2 || parts > 3 {
		return 0, errors.New("expected a length of time such as 02:30:00 or 1-12:00:00")
	}
	return cell.Seconds(float64(float64(whole)*sim.Day.Seconds()) + seconds)
}
