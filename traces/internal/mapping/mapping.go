// Package mapping reads tables that have columns of their own, given which
// column holds what, and in which unit.
package mapping

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// A Source is the column that holds a field.
type Source struct {
	// Column is empty if the field is to be left out.
	Column string
	// Unit is what 1 stands for, in seconds or the engine's units. If it is 0, the
	// cells are spelt as in Scoria's own tables.
	Unit float64
}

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
		[]string{"job", "queue", "user", "priority", "nodes", "replicas"},
		[]string{"submit", "duration", "start", "end", "wait", "estimate"}}
}

// ForNodes returns an empty mapping of a fleet.
func ForNodes() Mapping {
	return Mapping{map[string]Source{}, "--fleet-map", []string{"name", "count", "model", "pods"}, []string{"join", "leave"}}
}

// Add takes FIELD=COLUMN or FIELD=COLUMN:UNIT, or several with commas between them.
func (m Mapping) Add(lists []string) error {
	for item := range strings.FieldsFuncSeq(strings.Join(lists, ","), func(r rune) bool { return r == ',' }) {
		field, source, found := strings.Cut(item, "=")
		if !found {
			return fmt.Errorf("%s %.80q: expected FIELD=COLUMN or FIELD=COLUMN:UNIT", m.Flag, item)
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
	if i := strings.LastIndexByte(written, ':'); i >= 0 {
		source.Column, unit = written[:i], strings.TrimSpace(written[i+1:])
	}
	source.Column = strings.TrimSpace(source.Column)
	switch isTime := slices.Contains(m.times, field); {
	case !isTime && !cell.IsResource(field) && !slices.Contains(m.plain, field):
		if near := text.Nearest(field, m.fields()); near != "" {
			return fmt.Errorf("unknown field %.80q; did you mean %q?", field, near)
		}
		return fmt.Errorf("unknown field %.80q; the fields are %s, and resources such as example.com/fpga", field, strings.Join(m.fields(), ", "))
	case unit == "":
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

// one turns a bare unit, such as ms, into an amount, such as 1ms.
func one(unit string) string {
	if strings.ContainsAny(unit[:1], "0123456789.") {
		return unit
	}
	return "1" + unit
}

func timeUnit(unit string) (float64, error) {
	if unit == "ns" {
		return 1e-9, nil
	}
	length, err := cell.Duration(one(unit))
	if err != nil || length == 0 {
		return 0, fmt.Errorf("unknown unit %.80q; expected ns, us, ms, s, m, h or d", unit)
	}
	return length.Seconds(), nil
}

func quantityUnit(unit, resource string) (float64, error) {
	amount, err := cell.Quantity(one(unit), resource)
	if err != nil || amount == 0 {
		return 0, fmt.Errorf("unknown unit %.80q; expected such as Ki, Mi or Gi, k, M or G for powers of 1000, m for thousandths, or a quantity such as 0.01", unit)
	}
	return float64(amount), nil
}

// Read adds what a file of the sections jobs and nodes says to two mappings.
func Read(file *input.File, jobs, nodes Mapping) error {
	written, err := io.ReadAll(io.LimitReader(file, limit.DescriptionBytes+1))
	if err == nil && len(written) > limit.DescriptionBytes {
		err = fmt.Errorf("a mapping may have at most %d bytes", limit.DescriptionBytes)
	}
	var sections map[string]map[string]yaml.Node
	if err == nil {
		err = yaml.Unmarshal(written, &sections)
	}
	if _, wrongShape := errors.AsType[*yaml.TypeError](err); wrongShape || err == nil && len(sections) == 0 {
		err = errors.Join(errors.New(`expected "jobs:" or "nodes:", each above lines such as "submit: created:ms"`), err)
	}
	if err != nil {
		return file.At(0).Wrap(err)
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
		if source.Column != "" {
			columns = append(columns, source.Column)
		}
	}
	slices.Sort(columns)
	columns = slices.Compact(columns)
	return table.Signature{Columns: columns, Need: len(columns)}
}
