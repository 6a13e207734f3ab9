// Package gavel reads the traces and the measured throughputs of Gavel (Narayanan et al., OSDI 2020).
package gavel

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/jsonstream"
)

// reference is the model on which a job has speed 1, and spreadSuffix marks the throughputs across servers.
const reference, spreadSuffix = "v100", "_unconsolidated"

// kindKey matches a Python tuple of a job's type and its number of GPUs.
var kindKey = lazy.Regexp(`^\('([^']+)', *([1-9]\d{0,5})\)$`)

type kind struct {
	profile string
	gpus    int64
}

// A Reader reads throughputs, and then the traces that need them.
type Reader struct {
	set *build.Set
	// stepsPerSecond has each kind's throughput at speed 1.
	stepsPerSecond map[kind]float64
}

// NewReader returns a reader into set.
func NewReader(set *build.Set) *Reader { return &Reader{set, map[kind]float64{}} }

// RecogniseThroughputs reports whether a file starts as JSON with a kind of job under a type of GPU.
func RecogniseThroughputs(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte{'{'}) && regexp.MustCompile(`^\s*\{\s*"[^"]+"\s*:\s*\{\s*"\('`).Match(head)
}

type throughput struct {
	kind
	at    input.Place
	model string
	steps float64
}

// ReadThroughputs turns them into speeds, against the job's throughput on V100s in one server.
func (r *Reader) ReadThroughputs(file *input.File) error {
	all, err := readThroughputs(file)
	if err != nil {
		return err
	}
	for _, t := range all {
		if r.stepsPerSecond[t.kind] == 0 || t.model == reference && t.steps > 0 {
			r.stepsPerSecond[t.kind] = t.steps
		}
	}
	for _, t := range all {
		row := sim.Speed{Profile: t.profile, Model: t.model, GPUs: t.gpus * sim.Unit(sim.GPU), Speed: t.steps / cmp.Or(r.stepsPerSecond[t.kind], 1)}
		if model, spread := strings.CutSuffix(t.model, spreadSuffix); spread {
			row.Model, row.Spread = model, world.Wider
		}
		if err := cmp.Or(cell.CheckName(row.Profile), cell.CheckName(row.Model), r.set.AddSpeed(t.at, row)); err != nil {
			return t.at.Wrap(err)
		}
		file.Used++
	}
	return nil
}

func readThroughputs(file *input.File) (all []throughput, _ error) {
	stream := jsonstream.New(file)
	for model := range stream.Fields() {
		for key := range stream.Fields() {
			t := throughput{at: stream.Place(), model: model}
			parts := kindKey().FindStringSubmatch(key)
			if parts == nil {
				return nil, t.at.Errorf("expected a type of job and its GPUs, such as ('A3C', 1), in place of %.80q", key)
			}
			t.profile = parts[1]
			t.gpus, _ = strconv.ParseInt(parts[2], 10, 64) // the pattern allows only a number
			for neighbour := range stream.Fields() {
				if neighbour != "null" {
					stream.Skip()
					file.Skip("throughputs beside another job on one GPU")
					continue
				}
				t.steps = -1 // which a null leaves
				if err := stream.Decode(&t.steps); err != nil || t.steps < 0 {
					return nil, cmp.Or(stream.Err(), t.at.Errorf("expected the steps a second of %.80s, as a number from 0 up", key))
				}
				if len(all) == build.MostSpeeds {
					return nil, t.at.Errorf("the speeds may have at most %d rows", build.MostSpeeds)
				}
				all = append(all, t)
			}
		}
	}
	return all, stream.Err()
}

// A layout says which of a line's fields is which. Those that it lacks are 0.
type layout struct{ steps, gpus, arrival, weight, slo int }

// layouts has them by the number of fields.
var layouts = map[int]layout{7: {steps: 4, arrival: 5, gpus: 6}, 10: {steps: 5, gpus: 6, weight: 7, slo: 8, arrival: 9}}

// RecogniseTrace reports whether a file's first line has a command, and then the flag that takes its steps.
func RecogniseTrace(head []byte) bool {
	for line := range bytes.SplitSeq(head, []byte{input.Newline(head)}) {
		if text := string(bytes.TrimSpace(line)); text != "" && !input.IsFence(text) {
			fields := strings.Split(text, "\t")
			l, known := layouts[len(fields)]
			return known && strings.HasPrefix(fields[l.steps-2], "-") && strings.Contains(fields[1], " ")
		}
	}
	return false
}

// ReadTrace reads a job from each line. Jobs are numbered from 0, as in Gavel.
func (r *Reader) ReadTrace(file *input.File) error {
	if len(r.stepsPerSecond) == 0 {
		return file.At(0).Errorf("a trace of Gavel's gives work in steps, so it needs Gavel's throughputs: add --speeds simulation_throughputs.json")
	}
	r.set.Numbered = true
	template, err := r.set.Template(sim.Template{Requests: sim.Amounts{{Resource: sim.GPU, Value: sim.Unit(sim.GPU)}}})
	if err != nil {
		return file.At(0).Wrap(err)
	}
	return file.EachLine(func(at input.Place, line string) error {
		file.Used++
		return r.add(at, strings.Split(line, "\t"), template)
	})
}

func (r *Reader) add(at input.Place, fields []string, template *sim.Template) (err error) {
	l, known := layouts[len(fields)]
	if !known {
		return fmt.Errorf("a line has 7 or 10 fields with tabs between them, and this one has %d", len(fields))
	}
	number := func(field int, least float64) float64 {
		value, bad := cell.Float(strings.TrimSpace(fields[field]))
		if bad != nil || value < least {
			err = cmp.Or(err, fmt.Errorf("field %d has %.80q: expected a number, %g or more", field+1, fields[field], least))
		}
		return value
	}
	steps, gpus, arrival := number(l.steps, 0), number(l.gpus, 1), number(l.arrival, 0)
	traits := sim.Traits{Profile: r.set.Intern(strings.TrimSpace(fields[0])), Attributes: map[string]string{}}
	if l.weight > 0 {
		if weight := number(l.weight, 0); weight != 1 {
			traits.Attributes["weight"] = strconv.FormatFloat(weight, 'g', -1, 64)
		}
		if slo := number(l.slo, -1); slo >= 0 {
			traits.Attributes["slo"] = strconv.FormatFloat(slo, 'g', -1, 64)
		}
	}
	if err != nil {
		return err
	}
	pods := int32(min(gpus, math.MaxInt32))
	rate := r.stepsPerSecond[kind{traits.Profile, int64(pods)}]
	if rate == 0 || float64(pods) != gpus {
		return fmt.Errorf("the throughputs have none above 0 for %.80q on %g GPUs", traits.Profile, gpus)
	}
	submit, badSubmit := cell.Seconds(arrival)
	duration, badDuration := cell.Seconds(steps / rate)
	if err := errors.Join(badSubmit, badDuration); err != nil {
		return err
	}
	if len(traits.Attributes) == 0 {
		traits.Attributes = nil
	}
	r.set.NoteInstant(at, submit, false)
	r.set.NoteDuration(at, duration)
	job := sim.JobSpec{Name: strconv.Itoa(len(r.set.Jobs)), Submit: submit, Together: pods > 1}
	job.Traits = r.set.Traits(at, job.Name, traits)
	return r.set.AddJob(job, sim.RoleSpec{Name: "main", Replicas: pods, MinAvailable: pods, Duration: duration, Template: template})
}
