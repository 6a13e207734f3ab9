package results

import (
	"maps"
	"slices"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/sim"
)

// An attribute is a way to group jobs that their trace gives: their profile, or a further column.
type attribute struct {
	name, column string
	of           func(*sim.JobSpec) string
}

func attributesOf(w *sim.World) (all []attribute) {
	names, profiles := map[string]bool{}, false
	for j := 0; w.HasTraits && j < len(w.Jobs); j++ {
		if traits := w.Jobs[j].Traits; traits != nil {
			profiles = profiles || traits.Profile != ""
			for name := range traits.Attributes {
				names[name] = true
			}
		}
	}
	if profiles {
		all = append(all, attribute{"profile", "profile", (*sim.JobSpec).Profile})
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		all = append(all, attribute{name, "attribute." + name, func(job *sim.JobSpec) string { return job.Attributes()[name] }})
	}
	return all
}

// byAttributes has a partition for each, with groups such as "team=vision".
func byAttributes(jobs []sim.JobSpec, attributes []attribute) (partitions []partition) {
	for _, a := range attributes {
		index := map[string]int32{}
		for j := range jobs {
			index[a.of(&jobs[j])] = 0
		}
		p := partition{of: make([]int32, len(jobs))}
		for i, value := range slices.Sorted(maps.Keys(index)) {
			index[value], p.names = int32(i), append(p.names, a.name+"="+value)
		}
		for j := range jobs {
			p.of[j] = index[a.of(&jobs[j])]
		}
		partitions = append(partitions, p)
	}
	return partitions
}

func (c census) groups() (all []Group) {
	for _, t := range c {
		all = append(all, t.groups()...)
	}
	return all
}

// traitColumns are those of the table jobs that only some traces have.
func (r *run) traitColumns() (columns []table.Column) {
	if r.Releases != nil {
		columns = append(columns, timeColumn("released", r.Released))
	}
	for _, a := range r.attributes {
		columns = append(columns, table.Text(a.column, func(j int) string { return a.of(&r.World.Jobs[j]) }))
	}
	return columns
}
