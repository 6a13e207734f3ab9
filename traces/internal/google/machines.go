package google

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// The columns of machine_events, after the time, and its types of event.
const (
	machineID, machineEvent, machinePlatform, machineSize, machineColumns = 1, 2, 3, 4, 6
	added, removed, updated                                               = 0, 1, 2
)

// RecogniseMachines reports whether a file is a part of machine_events.
func RecogniseMachines(head []byte) bool {
	return startsWithEvent(head, machineColumns, machinePlatform, 0, machineID, machineEvent)
}

// SkimMachines finds the IDs of the machines that are added.
func SkimMachines(file *input.File, found input.Found) {
	for line, text := range file.Lines() {
		_, text, _ = bytes.Cut(text, []byte(","))
		if id, event, _ := bytes.Cut(text, []byte(",")); bytes.HasPrefix(event, []byte("0,")) && !found(id, line) {
			return
		}
	}
}

type machine struct {
	sim.NodeSpec
	away bool
	rows []input.Place
}

// A MachineReader reads the parts of machine_events, in order.
type MachineReader struct {
	clock
	set      *build.Set
	machines []*machine
	byID     map[int64]*machine
}

// NewMachineReader returns a reader into set.
func NewMachineReader(set *build.Set) *MachineReader {
	return &MachineReader{set: set, byID: map[int64]*machine{}}
}

// Read reads one part.
func (r *MachineReader) Read(file *input.File) error {
	return r.each(file, machineColumns, func(at input.Place, row *row) error {
		id, event := row.whole(machineID, math.MaxInt64), row.whole(machineEvent, updated)
		capacity, _ := row.size(nil, machineSize)
		m := r.byID[id]
		switch {
		case m == nil && event == added:
			m = &machine{NodeSpec: sim.NodeSpec{Name: strconv.FormatInt(id, 10), Join: r.now}}
			r.byID[id], r.machines = m, append(r.machines, m)
		case m == nil || event == added && !m.away || event == removed && m.away:
			file.Skip("events that do not follow from the earlier ones")
			return row.err
		case event == updated && m.Capacity != nil:
			file.Skip("updates of a machine, which keeps its first size")
			return row.err
		case event == removed:
			m.away, m.Leave = true, r.now
		case event == added:
			m.comeBack(r.now)
		}
		m.rows = append(m.rows, at)
		if m.Capacity == nil {
			m.Capacity = capacity
		}
		if len(r.machines) > limit.Nodes {
			return limit.ErrNodes
		}
		return row.err
	})
}

func (m *machine) comeBack(now sim.Time) {
	if last := len(m.Outages) - 1; last >= 0 && m.Outages[last].End == m.Leave {
		m.Outages[last].End = now
	} else if m.Leave < now {
		m.Outages = append(m.Outages, sim.Span{Start: m.Leave, End: now})
	}
	m.away, m.Leave = false, 0
}

// Finish adds the machines, now that it is known when each is away.
func (r *MachineReader) Finish() error {
	for _, m := range r.machines {
		if m.Capacity == nil || m.away && m.Leave == m.Join {
			for _, at := range m.rows {
				at.File.Skip("machines of unknown size, or that never serve")
			}
			continue
		}
		for _, at := range m.rows {
			at.File.Used++
		}
		r.set.NoteInstant(m.rows[0], m.Join, false)
		m.Capacity = append(slices.Clip(m.Capacity), sim.Amount{Resource: "pods", Value: build.AnyPods})
		if err := r.set.AddNode(m.NodeSpec); err != nil {
			return m.rows[0].Wrap(err)
		}
	}
	return nil
}
