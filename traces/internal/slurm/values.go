// Package slurm reads what sacct and scontrol print.
package slurm

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// A node has a label for each of its partitions and types of GPU, by which jobs select it.
const (
	partitionLabel = world.PartitionLabel
	gpuLabel       = world.GPUTypeLabel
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
	value *= unit
	if err != nil || value < 0 || value > limit.Amount {
		return 0, errors.New("expected a number that is not negative, such as 16 or 62.50G")
	}
	return int64(math.Round(value)), nil
}

// maxCount is the most CPUs or devices that an amount can hold.
const maxCount = limit.Amount / 1000

func count(text string) (int64, error) {
	value, err := scaled(text, 1)
	if value > maxCount {
		return 0, errors.New("the count is too large")
	}
	return value, err
}

// A memory is an amount that sacct may have rounded.
type memory struct {
	bytes int64
	// slack is how much less it may really be.
	slack int64
}

// parseMemory parses megabytes, or a number with a unit. With --units, sacct rounds
// to two decimals, and jobs that filled a node would no longer fit on it. So such
// a number stands for the least that is printed so. A half is probably exact, since
// sacct prints those in any case.
func parseMemory(text string) (memory, error) {
	bytes, err := scaled(text, mebi)
	point := len(text) - len(".00G")
	if err != nil || point < 0 || text[point] != '.' || !strings.ContainsAny(text[point+3:], "GTP") {
		return memory{bytes: bytes}, err
	}
	slack, _ := scaled("0.005"+text[point+3:], mebi)
	if text[point+1:point+3] == "50" {
		return memory{bytes, slack}, nil
	}
	return memory{bytes: (max(bytes-slack, 0) + mebi - 1) / mebi * mebi}, nil
}

// requestedMemory parses ReqMem into a whole job's. Before Slurm 21.08 it ended in
// c or n, for each CPU or node.
func requestedMemory(text string, job size) (memory, error) {
	times := int64(1)
	switch text[len(text)-1] {
	case 'c':
		text, times = text[:len(text)-1], job.cpus
	case 'n':
		text, times = text[:len(text)-1], max(job.nodes, 1)
	case '?':
		return memory{}, nil
	}
	each, err := parseMemory(text)
	// Some versions print the flag for "per CPU", bit 31 of the megabytes, as a number.
	if flag := int64(mebi << 31); each.bytes >= flag {
		each, times = memory{bytes: each.bytes - flag}, job.cpus
	}
	if times > 0 && each.bytes > limit.Amount/times {
		return memory{}, errors.New("the quantity is too large")
	}
	return memory{each.bytes * times, each.slack * times}, err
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
