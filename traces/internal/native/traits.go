package native

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// attributePrefix starts the name of a column that is an attribute without being asked for.
const attributePrefix = "attribute."

// TraitColumns reads the columns of a table of jobs that make up their [sim.Traits].
type TraitColumns struct {
	t                     *table.Table
	set                   *build.Set
	profile, after, pause table.Column
	attributes            map[string]table.Column
	present               bool
}

// NewTraitColumns also claims the columns of attributes.
func NewTraitColumns(t *table.Table, set *build.Set, profile, after, pause table.Column) *TraitColumns {
	c := &TraitColumns{t: t, set: set, profile: profile, after: after, pause: pause, attributes: map[string]table.Column{}}
	for _, name := range set.Attributes {
		if column := t.OptionalColumn(name); column.Present() {
			c.attributes[name] = column
		}
	}
	for _, written := range t.Header {
		if cut := len(attributePrefix); len(written) > cut && strings.EqualFold(written[:cut], attributePrefix) {
			t.Check(cell.CheckName(written))
			c.attributes[written[cut:]] = t.Column(written)
		}
	}
	for name := range c.attributes {
		set.NoteAttribute(name)
	}
	c.present = profile.Present() || after.Present() || pause.Present() || len(c.attributes) > 0
	return c
}

// Read adds the row's traits to its job's. Of a job's rows, those that fill a cell must agree.
func (c *TraitColumns) Read(job *sim.JobSpec) {
	if !c.present {
		return
	}
	t, traits := c.t, job.OwnTraits()
	agree := func(column table.Column, differs bool) {
		if differs {
			t.CheckCell(column, fmt.Errorf("expected the same as in the earlier row of job %q", job.Name))
		}
	}
	if profile := c.set.Intern(t.OptionalName(c.profile)); profile != "" {
		agree(c.profile, cmp.Or(traits.Profile, profile) != profile)
		traits.Profile = profile
	}
	if after := t.Names(c.after, ","); after != nil {
		agree(c.after, traits.After != nil && !slices.Equal(traits.After, after))
		traits.After = after
	}
	if t.Has(c.pause) {
		pause := t.Duration(c.pause)
		agree(c.pause, cmp.Or(traits.Pause, pause) != pause)
		if traits.Pause = pause; pause > 0 && traits.After == nil {
			t.CheckCell(c.pause, errors.New(`it counts from the end of the jobs in "after", which is empty`))
		}
	}
	traits.Attributes = maps.Clone(traits.Attributes)
	for _, name := range slices.Sorted(maps.Keys(c.attributes)) {
		if value := c.set.Intern(t.OptionalName(c.attributes[name])); value != "" {
			agree(c.attributes[name], cmp.Or(traits.Attributes[name], value) != value)
			if traits.Attributes == nil {
				traits.Attributes = map[string]string{}
			}
			traits.Attributes[name] = value
		}
	}
	job.Traits = c.set.Traits(t.Place(), job.Name, traits)
}

func traitColumns(rows []roleRow) []column[roleRow] {
	columns := []column[roleRow]{
		{"profile", "", func(r roleRow) string { return table.Guard(r.job.Profile()) }},
		{"after", "", func(r roleRow) string { return joinNames(r.job.After(), ",") }},
		{"think_time", "", func(r roleRow) string { return optionalTime(r.job.OwnTraits().Pause) }},
		{"after_roles", "", func(r roleRow) string {
			if r.role.DependsOn == nil {
				return ""
			}
			return joinNames(r.role.DependsOn.Roles, map[bool]string{false: ",", true: "|"}[r.role.DependsOn.Any])
		}},
	}
	names := map[string]bool{}
	for _, r := range rows {
		for name := range r.job.Attributes() {
			names[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		columns = append(columns, column[roleRow]{attributePrefix + name, "", func(r roleRow) string { return table.Guard(r.job.Attributes()[name]) }})
	}
	return columns
}

func joinNames(names []string, separator string) string {
	return table.Guard(strings.Join(names, separator))
}
