// Package batsim reads the workloads of the simulator Batsim.
package batsim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/jsonstream"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// Recognise reports whether a file starts as a workload does, with any of its sections.
func Recognise(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte{'{'}) &&
		regexp.MustCompile(`"(nb_res|subtime)"\s*:|"type"\s*:\s*"(delay|DelayProfile)"`).Match(head)
}

type job struct {
	at input.Place
	// ID is a number or a string.
	ID       json.RawMessage `json:"id"`
	Submit   *float64        `json:"subtime"`
	Walltime float64         `json:"walltime"`
	Nodes    int64           `json:"res"`
	Profile  string          `json:"profile"`
}

// A Reader reads workloads into a set whose fleet, if it has one, is complete.
type Reader struct {
	set *build.Set
	// nodes is the most that any workload is designed for.
	nodes int
}

// NewReader returns a reader into set.
func NewReader(set *build.Set) *Reader { return &Reader{set: set} }

// Read reads one file.
func (r *Reader) Read(file *input.File) error {
	// The profiles may come after the jobs that name them.
	var jobs []job
	known := profiles{}
	stream := jsonstream.New(file)
	for key := range stream.Fields() {
		switch key {
		case "jobs":
			for at := range stream.Items() {
				jobs = append(jobs, job{at: at})
				if err := stream.Decode(&jobs[len(jobs)-1]); err != nil {
					return at.Wrap(err)
				}
			}
		case "profiles":
			if err := known.read(stream); err != nil {
				return err
			}
		case "nb_res":
			nodes := 0
			if err := stream.Decode(&nodes); err != nil || nodes < 0 || nodes > limit.Nodes {
				return stream.Place().Errorf("nb_res must be a whole number up to %d", limit.Nodes)
			}
			r.nodes = max(r.nodes, nodes)
		default:
			stream.Skip()
		}
	}
	if stream.More() {
		return stream.Place().Errorf("there is more after the workload; give each workload as a file of its own")
	}
	if stream.Err() != nil {
		return stream.Err()
	}
	r.set.Numbered = true
	for _, j := range jobs {
		if err := r.add(j, known); err != nil {
			return j.at.Wrap(err)
		}
	}
	return nil
}

func (r *Reader) add(j job, known profiles) error {
	name := strings.Trim(string(j.ID), `"`)
	if err := cell.CheckName(name); err != nil {
		return fmt.Errorf("the job's id: %w", err)
	}
	cpus := r.set.UsualCPUs()
	if j.Submit == nil || j.Nodes < 1 || j.Nodes > min(limit.Replicas, limit.Amount/cpus) {
		return fmt.Errorf("job %q needs a subtime, and a res from 1 to %d", name, limit.Replicas)
	}
	seconds, err := known.seconds(j.Profile, 0)
	if err != nil {
		return fmt.Errorf("job %q: %w", name, err)
	}
	if math.IsNaN(seconds) {
		build.LeaveOut(j.at, "jobs whose profile is not made of delays")
		return nil
	}
	if j.Walltime > 0 { // Batsim stops the job then
		seconds = min(seconds, j.Walltime)
	}
	submit, badSubmit := cell.Seconds(*j.Submit)
	duration, badDuration := cell.Seconds(seconds)
	estimate, badEstimate := cell.Seconds(max(j.Walltime, 0))
	if err := cmp.Or(badSubmit, badDuration, badEstimate); err != nil {
		return fmt.Errorf("a time of job %q: %w", name, err)
	}
	j.at.File.Used++
	r.set.NoteInstant(j.at, submit, false)
	r.set.NoteDuration(j.at, duration)
	return r.set.AddGang(sim.JobSpec{Name: name, Submit: submit, Estimate: estimate},
		build.Gang{Total: sim.Amounts{{Resource: "cpu", Value: j.Nodes * cpus}}, Pods: j.Nodes, Duration: duration})
}

// Finish makes the nodes that the workloads are designed for, unless there is a fleet.
func (r *Reader) Finish() error {
	if len(r.set.Nodes) > 0 {
		return nil
	}
	capacity, digits := sim.Amounts{{Resource: "cpu", Value: sim.Unit("cpu")}}, len(strconv.Itoa(r.nodes-1))
	for i := range r.nodes {
		if err := r.set.AddNode(sim.NodeSpec{Name: fmt.Sprintf("host-%0*d", digits, i), Capacity: capacity}); err != nil {
			return err
		}
	}
	return nil
}

// A profile says what a job does.
type profile struct {
	Type     string   `json:"type"`
	Delay    *float64 `json:"delay"`
	Sequence []string `json:"seq"`
	Repeat   uint32   `json:"repeat"`
}

type profiles map[string]*profile

func (p profiles) read(stream *jsonstream.Stream) error {
	for name := range stream.Fields() {
		at := stream.Place()
		p[name] = &profile{Repeat: 1}
		if err := stream.Decode(p[name]); err != nil {
			return at.Errorf("profile %.80q: %w", name, err)
		}
	}
	return nil
}

// seconds returns how long a profile takes, or NaN if that depends on the speed of
// the machines or their network. Batsim 5 gave the types longer names.
func (p profiles) seconds(name string, depth int) (float64, error) {
	named := p[name]
	switch {
	case named == nil:
		return 0, fmt.Errorf("there is no profile %.80q", name)
	case depth > limit.Nesting:
		return 0, errors.New("its sequence of profiles contains itself")
	case named.Type == "composed" || named.Type == "SequentialCompositionProfile":
		total := 0.0
		for _, step := range named.Sequence {
			seconds, err := p.seconds(step, depth+1)
			if err != nil {
				return 0, err
			}
			total += seconds
		}
		// From now on it is one delay, so that no sequence is added up twice.
		*named = profile{Type: "delay", Delay: new(total * float64(named.Repeat))}
	case named.Type == "":
		return 0, fmt.Errorf("the profile %.80q has no type", name)
	case named.Type != "delay" && named.Type != "DelayProfile":
		return math.NaN(), nil
	case named.Delay == nil:
		return 0, fmt.Errorf("the profile %.80q has no delay", name)
	}
	return *named.Delay, nil
}
