// Package step lets another program make a run's decisions, over lines of JSON.
//
// The program takes the place of a configuration's actions. Whenever something happens, it is shown
// what has changed, and makes choices until it chooses to wait. A run stores those choices, and is
// replayed from them, so nothing here ever starts a program. docs/python.md describes the protocol.
package step

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
)

// Protocol is raised by any change but a new field in a message, or a new kind of choice.
const Protocol = 1

// A choice is a line from the program. Jobs and nodes go by their index in the world.
type choice struct {
	Do    string   `json:"do"`
	Job   *int     `json:"job,omitzero"`
	Role  int      `json:"role,omitzero"`
	On    []int    `json:"on,omitzero"`
	Among []int    `json:"among,omitzero"`
	Jobs  []int    `json:"jobs,omitzero"`
	Until *float64 `json:"until,omitzero"`
}

// parseChoice refuses a field that its kind of choice would ignore.
func parseChoice(line []byte) (c choice, err error) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&c)
	if wrong, found := errors.AsType[*json.UnmarshalTypeError](err); found && wrong.Field != "" {
		return c, fmt.Errorf("%s cannot be this %s; jobs and nodes go by their id, and times are seconds", wrong.Field, wrong.Value)
	}
	if err != nil || int(decoder.InputOffset()) != len(line) {
		return c, errors.Join(errors.New(`want one choice on each line, such as {"do":"start","job":0}`), err)
	}
	takes, known := fieldsOf[c.Do]
	if !known {
		return c, fmt.Errorf("do is %q, and must be one of %s", c.Do, text.List(slices.Sorted(maps.Keys(fieldsOf))))
	}
	for _, field := range []struct {
		name  string
		given bool
	}{{"job", c.Job != nil}, {"role", c.Role != 0}, {"on", c.On != nil}, {"among", c.Among != nil}, {"jobs", c.Jobs != nil}, {"until", c.Until != nil}} {
		switch taken := slices.Contains(takes, field.name); {
		case field.given && !taken:
			return c, fmt.Errorf("%s does not take the field %s", c.Do, field.name)
		case !field.given && taken && strings.HasPrefix(field.name, "job"):
			return c, fmt.Errorf("%s needs the field %s", c.Do, field.name)
		}
	}
	return c, nil
}

var fieldsOf = map[string][]string{
	"start": {"job", "on", "among"}, "suspend": {"job"}, "order": {"jobs"}, "wait": {"until"},
	"candidates": {"job", "role"}, "speeds": {"job"}, "progress": nil,
}

// A message is a line to the program. It has one of these fields.
type message struct {
	Hello      *hello     `json:"hello,omitzero"`
	State      *state     `json:"state,omitzero"`
	Candidates []int      `json:"candidates,omitzero"`
	Speeds     []float64  `json:"speeds,omitzero"`
	Progress   []progress `json:"progress,omitzero"`
	Error      string     `json:"error,omitzero"`
	End        *end       `json:"end,omitzero"`
}

type hello struct {
	Protocol int        `json:"protocol"`
	Nodes    []nodeSpec `json:"nodes"`
}

type nodeSpec struct {
	Name     string            `json:"name"`
	Labels   map[string]string `json:"labels,omitempty"`
	Capacity amounts           `json:"capacity"`
}

// A state is what has changed since the last one.
type state struct {
	Time     float64     `json:"time"`
	Arrived  []jobSpec   `json:"arrived,omitempty"`
	Jobs     []jobState  `json:"jobs,omitempty"`
	Finished []progress  `json:"finished,omitempty"`
	Nodes    []nodeState `json:"nodes,omitempty"`
	// Fits is whole: it has every demand that could be met now.
	Fits []int `json:"fits,omitempty"`
}

type jobSpec struct {
	ID         int               `json:"id"`
	Name       string            `json:"name"`
	Queue      string            `json:"queue"`
	User       string            `json:"user"`
	Submit     float64           `json:"submit"`
	Priority   int32             `json:"priority"`
	Estimate   float64           `json:"estimate"`
	MinPods    int32             `json:"min_pods"`
	Roles      []roleSpec        `json:"roles"`
	Profile    string            `json:"profile,omitempty"`
	Attributes map[string]string `json:"attributes,omitempty"`
}

type roleSpec struct {
	Name     string  `json:"name"`
	Pods     int32   `json:"pods"`
	Requests amounts `json:"requests"`
}

type jobState struct {
	progress
	// Waiting counts the pods that wait, and On has the node of each that runs.
	Waiting    int      `json:"waiting"`
	On         []int    `json:"on"`
	Demand     int      `json:"demand,omitzero"`
	FirstStart *float64 `json:"first_start,omitzero"`
}

type progress struct {
	ID        int     `json:"id"`
	Remaining float64 `json:"remaining"`
	Service   float64 `json:"service"`
	Speed     float64 `json:"speed"`
}

type nodeState struct {
	ID      int     `json:"id"`
	Present bool    `json:"present"`
	Free    amounts `json:"free"`
}

type end struct {
	// Metrics has nil for one that is not defined.
	Metrics map[string]*float64 `json:"metrics"`
	Summary string              `json:"summary"`
}

// amounts has every resource of the world, in CPUs, bytes or devices.
type amounts map[string]float64

func amountsOf(w *sim.World, v sim.Vector) amounts {
	all := make(amounts, len(v))
	for r, name := range w.Resources {
		all[name] = float64(v[r]) / float64(sim.Unit(name))
	}
	return all
}

func defined(value float64) *float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return &value
}
