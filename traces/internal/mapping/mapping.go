// Package mapping reads tables that have columns of their own, given which
// column holds what, and in which unit.
package mapping

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// A Mapping gives the sources of the fields of jobs, or of nodes.
type Mapping struct {
	Sources map[string]Source
	// Flag is the flag that adds to the mapping.
	Flag         string
	plain, times []string // the fields, beside resources
}

// ForJobs returns an empty mapping of a trace.
func ForJobs() Mapping {
	return Mapping{map[string]Source{}, "--map",
		[]string{"job", "role", "queue", "user", "priority", "model", "nodes", "replicas", "profile", "after"},
		[]string{"submit", "duration", "start", "end", "wait", "estimate"}}
}

// ForNodes returns an empty mapping of a fleet.
func ForNodes() Mapping {
	return Mapping{map[string]Source{}, "--fleet-map", []string{"name", "count", "model", "pods"}, []string{"join", "leave"}}
}

// Add takes FIELD=COLUMN, FIELD=COLUMN:UNIT or FIELD==VALUE, or several with commas between them.
func (m Mapping) Add(lists []string) error {
	for item := range strings.FieldsFuncSeq(strings.Join(lists, ","), func(r rune) bool { return r == ',' }) {
		field, source, found := strings.Cut(item, "=")
		if !found {
			return fmt.Errorf("%s %.80q: expected FIELD=COLUMN, FIELD=COLUMN:UNIT or FIELD==VALUE", m.Flag, item)
		}
		if err := m.set(strings.TrimSpace(field), source); err != nil {
			return fmt.Errorf("%s %.80q: %w", m.Flag, item, err)
		}
	}
	return nil
}

func (m Mapping) fields() []string {
	return slices.Concat(m.plain, m.times, []string{"cpu", "memory", "gpu"})
}

func (m Mapping) set(field, written string) (err error) {
	if field == "gpu" {
		field = sim.GPU
	}
	source, unit := Source{Column: written}, ""
	_, isConstant := source.constant()
	if i := strings.LastIndexByte(written, ':'); i >= 0 && !isConstant {
		source.Column, unit = written[:i], strings.TrimSpace(written[i+1:])
	}
	source.Column = strings.TrimSpace(source.Column)
	switch isTime := slices.Contains(m.times, field); {
	case !isTime && !cell.IsResource(field) && !slices.Contains(m.plain, field):
		if near := text.Nearest(field, m.fields()); near != "" {
			return fmt.Errorf("unknown field %.80q; did you mean %q?", field, near)
		}
		return fmt.Errorf("unknown field %.80q; the fields are %s, and resources such as example.com/fpga", field, strings.Join(m.fields(), ", "))
	case source.Column == "=":
		err = errors.New("expected a value after ==")
	case unit == "":
	case field == "priority":
		source.Levels, err = levels(unit)
	case slices.Contains([]string{"submit", "start", "end", "join", "leave"}, field):
		source.Unit, source.Epoch, err = instantUnit(unit)
	case isTime:
		source.Unit, err = timeUnit(unit)
	case cell.IsResource(field):
		source.Unit, err = quantityUnit(unit, field)
	default:
		err = fmt.Errorf("%s has no unit; if the column's name holds a colon, put another after it", field)
	}
	m.Sources[field] = source
	return err
}

// Read adds what a file of the sections jobs and nodes says to two mappings.
func Read(file *input.File, jobs, nodes Mapping) error {
	written, err := io.ReadAll(io.LimitReader(file, limit.DescriptionBytes+1))
	if err == nil && len(written) > limit.DescriptionBytes {
		err = fmt.Errorf("a mapping may have at most %d bytes", limit.DescriptionBytes)
	}
	if err != nil {
		return file.At(0).Wrap(err)
	}
	var sections map[string]map[string]yaml.Node
	err = yaml.Unmarshal(written, &sections)
	if _, wrongShape := errors.AsType[*yaml.TypeError](err); wrongShape || err == nil && len(sections) == 0 {
		return file.At(0).Wrap(errors.Join(errors.New(`expected "jobs:" or "nodes:", each above lines such as "submit: created:ms"`), err))
	}
	if err != nil {
		return file.InvalidYAML(written, 0, err)
	}
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		m, known := map[string]Mapping{"jobs": jobs, "nodes": nodes}[name]
		if !known {
			return file.At(0).Errorf(`unknown section %.80q; expected "jobs" or "nodes"`, name)
		}
		for _, field := range slices.Sorted(maps.Keys(sections[name])) {
			value := sections[name][field]
			if value.Kind != yaml.ScalarNode {
				return file.At(value.Line).Errorf("%.80s: expected COLUMN or COLUMN:UNIT", field)
			}
			if err := m.set(field, value.Value); err != nil {
				return file.At(value.Line).Wrap(err)
			}
			file.Used++
		}
	}
	return nil
}

// With returns the mapping as amended by another.
func (m Mapping) With(changes Mapping) Mapping {
	m.Sources = maps.Clone(m.Sources)
	maps.Copy(m.Sources, changes.Sources)
	return m
}

// Has reports whether a field has a column.
func (m Mapping) Has(field string) bool { return m.Sources[field].Column != "" }

// Header recognises a table that has all the mapped columns.
func (m Mapping) Header() table.Signature {
	var columns []string
	for _, source := range m.Sources {
		if _, isConstant := source.constant(); source.Column != "" && !isConstant {
			columns = append(columns, source.Column)
		}
	}
	slices.Sort(columns)
	columns = slices.Compact(columns)
	return table.Signature{Columns: columns, Need: len(columns), Width: highestNumber(columns)}
}

// highestNumber returns 0 unless all the columns are given by number.
func highestNumber(columns []string) (highest int) {
	for _, column := range columns {
		number, err := strconv.Atoi(column)
		if err != nil || number < 1 || number > limit.Columns {
			return 0
		}
		highest = max(highest, number)
	}
	return highest
}
