// Package swf reads and writes the Standard Workload Format of the Parallel
// Workloads Archive.
package swf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// The fields of a record, in order.
const (
	jobNumber = iota
	submitTime
	waitTime
	runTime
	allocatedProcessors
	_ // average CPU time
	_ // used memory
	requestedProcessors
	requestedTime
	requestedMemory
	status
	userID
	_ // group
	_ // executable
	queueNumber
	_ // partition
	precedingJob
	thinkTime
	fieldCount
)

const (
	unknown = -1
	// A job that was swapped out has a record for each part, with a status from
	// firstPartial, which is to be continued, to lastPartial.
	failed, completed, firstPartial, lastPartial, cancelled = 0, 1, 2, 4, 5
)

// Recognise reports whether a file starts with SWF's header or with a record.
func Recognise(head []byte) bool {
	for line := range bytes.SplitSeq(head, []byte{input.Newline(head)}) {
		line = bytes.TrimSpace(line)
		if len(line) == 0 || input.IsFence(string(line)) {
			continue
		}
		if line[0] != ';' {
			_, _, err := parseRecord(string(line))
			return err == nil
		}
		if regexp.MustCompile(`^;\s*(Version|Computer|MaxJobs|MaxNodes|MaxProcs):`).Match(line) {
			return true
		}
	}
	return false
}

type record [fieldCount]float64

// parseRecord also counts the fields that some simulators add after the standard's.
func parseRecord(line string) (r record, extra int, err error) {
	if r.parseWhole(line) {
		return r, 0, nil
	}
	line, _, _ = strings.Cut(line, ";")
	count := 0
	for text := range strings.FieldsSeq(line) {
		switch {
		case count >= fieldCount:
		case text == "-1":
			r[count] = unknown
		default:
			if r[count], err = cell.Float(text); err != nil {
				return r, 0, fmt.Errorf("field %d has %.80q: %w", count+1, text, err)
			}
		}
		count++
	}
	if count < fieldCount {
		return r, 0, fmt.Errorf("a record has %d fields, and this one has %d", fieldCount, count)
	}
	return r, count - fieldCount, nil
}

// parseWhole is a quick way through the usual record, which has only whole
// numbers and spaces. It reports whether the line is such.
func (r *record) parseWhole(line string) bool {
	for field := range r {
		for line != "" && line[0] == ' ' {
			line = line[1:]
		}
		value, rest := cell.Digits(line)
		if strings.HasPrefix(line, "-1") {
			value, rest = unknown, line[2:]
		}
		if len(rest) == len(line) || rest != "" && rest[0] != ' ' {
			return false
		}
		r[field], line = float64(value), rest
	}
	return line == ""
}

// A Reader reads SWF files into a set whose fleet, if it has one, is complete.
type Reader struct {
	set *build.Set
	// processors is the most that any file's header states.
	processors int64
	queues     map[float64]string
	total      sim.Amounts
	parts      []part
}

// NewReader returns a reader into set.
func NewReader(set *build.Set) *Reader { return &Reader{set: set} }

// Read reads one file.
func (r *Reader) Read(file *input.File) error {
	r.set.Numbered, r.queues = true, map[float64]string{unknown: "default"}
	r.set.ExpectJobs(file.ExpectedLines())
	var processors, nodes int64
	err := file.EachLine(func(at input.Place, line string) error {
		if line[0] != ';' {
			return r.readRecord(at, line)
		}
		key, value, _ := strings.Cut(line[1:], ":")
		words := append(strings.Fields(value), "", "")
		number, err := cell.Int(words[0], 0, limit.Amount/sim.Unit("cpu"))
		key = strings.TrimSpace(key)
		switch {
		case err != nil: // the header is free text, where a value may be "unknown"
		case key == "MaxProcs":
			processors = number
		case key == "MaxNodes":
			nodes = number
		case key == "Queue":
			r.nameQueue(float64(number), words[1])
		}
		return nil //nolint:nilerr // a header without a number is a comment
	})
	r.processors = max(r.processors, cmp.Or(processors, nodes))
	return err
}

// nameQueue takes the header's name for a queue, if that tells it from the others.
func (r *Reader) nameQueue(number float64, name string) {
	if cell.IsPlainName(name) && len(r.queues) < limit.Columns && !slices.Contains(slices.Collect(maps.Values(r.queues)), name) {
		r.queues[number] = name
	}
}

// Finish adds the jobs that have only parts, and makes the header's processors one
// pool, unless there is a fleet.
func (r *Reader) Finish() error {
	if err := r.joinParts(); err != nil {
		return err
	}
	if len(r.set.Nodes) > 0 || r.processors == 0 {
		return nil
	}
	return r.set.AddNode(sim.NodeSpec{Name: "pool", Capacity: sim.Amounts{
		{Resource: "cpu", Value: r.processors * sim.Unit("cpu")}, {Resource: "pods", Value: build.AnyPods},
	}})
}

func (r *Reader) readRecord(at input.Place, line string) error {
	fields, extra, err := parseRecord(line)
	if err != nil {
		return err
	}
	if extra > 0 {
		at.Warnf("extra fields", "the record has %d fields, and those after the standard's %d are ignored", fieldCount+extra, fieldCount)
	}
	queue := r.queues[fields[queueNumber]]
	if fields[status] >= firstPartial && fields[status] <= lastPartial {
		r.parts = append(r.parts, part{at, fields, queue})
		return nil
	}
	if fields[status] == cancelled && (fields[runTime] == unknown || fields[runTime] == 0) {
		at.File.Skip("cancelled before starting")
		r.set.NoteAbsent(label(fields[jobNumber]))
		return nil
	}
	if lack := fields.lack(); lack != "" {
		build.LeaveOut(at, lack)
		r.set.NoteAbsent(label(fields[jobNumber]))
		return nil
	}
	at.File.Used++
	return r.add(at, &fields, queue)
}

// add adds a job. The queue is the header's name for the record's, or "".
func (r *Reader) add(at input.Place, fields *record, queue string) error {
	job, gang, err := r.convert(at, fields)
	if err != nil {
		return err
	}
	job.Queue = queue
	if queue == "" {
		job.Queue = "queue-" + label(fields[queueNumber])
	}
	job.CutOff = fields[status] == firstPartial
	r.set.NoteInstant(at, job.Submit, false)
	r.set.NoteDuration(at, gang.Duration)
	return r.set.AddGang(job, gang)
}

func (f *record) width() float64 {
	if f[requestedProcessors] > 0 {
		return f[requestedProcessors]
	}
	return f[allocatedProcessors]
}

// lack returns what keeps a record from being replayed, or "".
func (f *record) lack() string {
	switch {
	case f[submitTime] == unknown:
		return "jobs with no submit time"
	case f[runTime] == unknown:
		return "jobs with no run time"
	case f.width() == unknown || f.width() == 0:
		return "jobs with no processors"
	}
	return ""
}

func (r *Reader) convert(at input.Place, f *record) (job sim.JobSpec, gang build.Gang, err error) {
	seconds := func(field int) sim.Time {
		t, bad := cell.Seconds(f[field])
		if bad != nil && f[field] != unknown {
			err = cmp.Or(err, fmt.Errorf("field %d has %v: %w", field+1, f[field], bad))
		}
		return t
	}
	job = sim.JobSpec{Name: label(f[jobNumber]), Submit: seconds(submitTime), Estimate: seconds(requestedTime)}
	if f[waitTime] >= 0 {
		job.RecordedWait, job.HasRecordedWait = seconds(waitTime), true
	}
	if f[precedingJob] > 0 {
		traits := sim.Traits{After: []string{label(f[precedingJob])}}
		if f[thinkTime] > 0 {
			traits.Pause = seconds(thinkTime)
		}
		job.Traits = r.set.Traits(at, job.Name, traits)
	}
	if f[userID] != unknown {
		job.User = label(f[userID])
	}
	cpu, memory := f.width()*float64(sim.Unit("cpu")), f.width()*f[requestedMemory]*1024
	if cpu < 1 || max(cpu, memory) > limit.Amount {
		return job, gang, errors.New("the processors or the memory are out of range; -1 stands for unknown")
	}
	r.total = append(r.total[:0], sim.Amount{Resource: "cpu", Value: int64(cpu)})
	if memory > 0 && r.set.Offers("memory") {
		r.total = append(r.total, sim.Amount{Resource: "memory", Value: int64(memory)})
	}
	gang = build.Gang{Total: r.total, Duration: seconds(runTime)}
	return job, gang, err
}

func label(number float64) string {
	if whole := int64(number); float64(whole) == number {
		return strconv.FormatInt(whole, 10)
	}
	return strconv.FormatFloat(number, 'g', -1, 64)
}
