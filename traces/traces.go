// Package traces turns files into the fleet, jobs and queues that a simulation
// replays. It also writes them in Scoria's own format, and generates them.
package traces

import (
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// Sources names the files to read, and how. Any list may be empty. A folder
// stands for the files in it that are named part-*.
type Sources struct {
	Fleet  []string `json:"fleet,omitempty"`
	Trace  []string `json:"trace,omitempty"`
	Queues []string `json:"queues,omitempty"`
	Speeds []string `json:"speeds,omitempty"`
	// Attributes names columns of the trace that the jobs are to carry.
	Attributes []string `json:"attributes,omitempty"`
	// FleetText stands in for the fleet's files, if there are none: the nodes that a Slurm configuration defines.
	FleetText string `json:"fleet_text,omitempty"`
	// DefaultDuration is the run time of jobs whose file gives none. If it is 0,
	// such a job is an error.
	DefaultDuration sim.Time `json:"default_duration_us,omitempty"`
	// GPUSharing reads the part of a GPU that a pod asks for, where a format has it.
	GPUSharing bool `json:"gpu_sharing,omitempty"`
	// IgnoreTimes is for a caller that gives the jobs times of its own. Jobs need
	// no run time, and an openb list keeps the pods that never ran.
	IgnoreTimes bool `json:"ignore_times,omitempty"`
	// TraceFormat, unless empty, is the one of [Formats] that the trace's files have.
	TraceFormat string `json:"trace_format,omitempty"`
	// Mapping is a file that says which columns of a table hold what. Map and
	// FleetMap add to it, each as FIELD=COLUMN:UNIT. See docs/inputs.md.
	Mapping  string   `json:"mapping,omitempty"`
	Map      []string `json:"map,omitempty"`
	FleetMap []string `json:"fleet_map,omitempty"`
}

func (s *Sources) list(p part) *[]string {
	return map[part]*[]string{fleet: &s.Fleet, trace: &s.Trace, queues: &s.Queues, speeds: &s.Speeds}[p]
}

// Inputs is what a simulation replays, with an account of where it came from.
type Inputs struct {
	// Nodes are in the order of their files.
	Nodes []sim.NodeSpec
	// Jobs are in order of submit time, then name.
	Jobs   []sim.JobSpec
	Queues []sim.QueueSpec
	Speeds []sim.Speed
	// Files has the mapping, then the files of the fleet, the queues, the speeds and the trace.
	Files []File
	// Warnings tell of what was read but may not be what the user meant.
	Warnings []string
	// Longest is the FILE:LINE of the longest run time, or "" if no file gives one.
	Longest string
	// Dated is set if the times are Unix times, and not offsets from 0.
	Dated bool
}

// A File is the account of one file that was read.
type File struct {
	// Path is absolute, or else names what a Slurm configuration brought in.
	Path string `json:"path"`
	// SHA256 is the hash of the file as stored, in hexadecimal.
	SHA256 string `json:"sha256"`
	Format string `json:"format"`
	// Used counts the rows or objects that went into the inputs.
	Used    int    `json:"used"`
	Skipped []Skip `json:"skipped,omitempty"`
	// Gaps are what the file holds, or lacks, that keeps a replay from being true to it.
	Gaps []Gap `json:"gaps,omitempty"`
}

// A Gap counts the jobs that one thing keeps from being replayed as they ran.
type Gap = input.Gap

// The kinds of gap.
const (
	LeftOut    = input.LeftOut
	Assumed    = input.Assumed
	Unmodelled = input.Unmodelled
	Unrecorded = input.Unrecorded
)

// A Skip counts the rows or objects that were left out for one reason.
type Skip struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
}

// SumGaps adds up the gaps that files have. Each keeps the place of its first job.
func SumGaps(files ...File) (all []Gap) {
	for _, file := range files {
		for _, gap := range file.Gaps {
			i := slices.IndexFunc(all, func(other Gap) bool { return other.Kind == gap.Kind && other.What == gap.What })
			if i < 0 {
				all = append(all, gap)
			} else {
				all[i].Jobs += gap.Jobs
			}
		}
	}
	return all
}

// ParseDuration parses a length of time as files may write it: seconds, or such
// as 90s, 1h30m, 2d or 01:30:00.
func ParseDuration(text string) (sim.Time, error) { return cell.Duration(strings.TrimSpace(text)) }

// Capacity returns how much of a resource some nodes have together.
func Capacity(nodes []sim.NodeSpec, resource string) int64 { return build.Capacity(nodes, resource) }
