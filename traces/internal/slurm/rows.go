package slurm

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// mendedRows undoes what users' own text does to sacct's rows. sacct quotes
// nothing, so a line break in a job's name splits its row, and a | adds a cell.
type mendedRows struct {
	input.Rows
	file   *input.File
	header []string
	// runs are the stretches of columns between those that hold free text.
	runs   []run
	mended []string
	id     int // the column of the job's number
	step   *regexp.Regexp
}

// A run is columns that always move together, with the look of those that have one.
type run struct {
	from, to int
	looks    map[int]*regexp.Regexp
	needed   bool
}

func mend(t *table.Table, rows input.Rows) input.Rows {
	m := &mendedRows{Rows: rows, file: t.Place().File, header: t.Header, runs: []run{{looks: map[int]*regexp.Regexp{}}}}
	m.id = max(slices.IndexFunc(t.Header, func(name string) bool { return strings.HasPrefix(strings.ToLower(name), "jobid") }), 0)
	m.step = regexp.MustCompile(`^\d[\d_+]*\.\w+$`)
	for i, name := range t.Header {
		last := &m.runs[len(m.runs)-1]
		if isFreeText(name) {
			m.runs = append(m.runs, run{from: i + 1, to: i + 1, looks: map[int]*regexp.Regexp{}})
			continue
		}
		last.to, last.needed = i+1, last.needed || t.Claimed(i)
		if look := lookOf(name); look != "" {
			last.looks[i] = regexp.MustCompile("^(" + look + ")$")
		}
	}
	return m
}

func isFreeText(column string) bool {
	return slices.Contains([]string{
		"jobname", "constraints", "submitline", "workdir", "comment", "admincomment", "systemcomment",
		"extra", "container", "licenses", "stdin", "stdout", "stderr",
	}, strings.ToLower(column))
}

// lookOf returns what a column has in a job's row.
func lookOf(column string) string {
	switch strings.ToLower(column) {
	case "jobid", "jobidraw":
		return `\d+([_+.].*)?`
	case "submit", "eligible", "start", "end":
		return `\d{4}-.*|\d{9,}|Unknown|None`
	case "elapsed":
		return `[-\d]+:[:\d]+|INVALID`
	case "timelimit":
		return `[-\d]+:[:\d]+|UNLIMITED|Partition_Limit|INVALID`
	case "timelimitraw":
		return `\d+|UNLIMITED|Partition_Limit|INVALID`
	case "uid", "gid", "associd", "priority":
		return `\d+`
	case "state":
		return `[A-Z_]+( by \d+)?`
	case "alloctres", "reqtres":
		return `.*=\d.*|`
	case "elapsedraw", "ncpus", "alloccpus", "reqcpus", "nnodes", "allocnodes", "reqnodes":
		return `[.\d]+[KM]?`
	case "exitcode":
		return `\d+:\d+`
	}
	return ""
}

func (m *mendedRows) Next() ([]string, int, error) {
	var begun []string // a row that is short so far
	var begunAt, begunBytes int
	for {
		cells, line, err := m.Rows.Next()
		if begun != nil && (errors.Is(err, io.EOF) || len(cells) >= len(m.header) || begunBytes > limit.RowBytes) {
			m.skip(begunAt, "incomplete rows", "the row has too few cells")
			begun = nil
		}
		switch {
		case err != nil:
			return nil, line, err
		case begun != nil:
			begunBytes += len(strings.Join(cells, "|")) + 1
			begun = append(begun, cells[1:]...) // the rest of the text is not needed
			cells, line = begun, begunAt
		case len(cells) == 1 && strings.TrimSpace(cells[0]) == "":
			continue
		case len(cells) < len(m.header):
			begun, begunAt, begunBytes = slices.Clone(cells), line, 0
		}
		if len(cells) < len(m.header) {
			continue
		}
		if len(cells) == len(m.header) && begun == nil {
			return cells, line, nil
		}
		if begun = nil; m.realign(cells) {
			return m.mended, line, nil
		}
		if m.isStep(cells) {
			m.file.Skip(steps)
			continue
		}
		m.skip(line, "rows whose cells cannot be told apart", "a | or a line break in the row's text leaves its columns in doubt")
	}
}

// isStep looks for a step's number wherever the extra cells may have pushed it.
func (m *mendedRows) isStep(cells []string) bool {
	return slices.ContainsFunc(cells[m.id:m.id+1+len(cells)-len(m.header)], m.step.MatchString)
}

func (m *mendedRows) skip(line int, reason, problem string) {
	m.file.Skip(reason)
	m.file.At(line).Warnf(reason, "%s, so it is skipped", problem)
}

// realign finds how far the extra cells have pushed each run to the right. It
// fails unless that is certain for each run that is read.
func (m *mendedRows) realign(cells []string) bool {
	extra, last := len(cells)-len(m.header), len(m.runs)-1
	if extra > limit.Columns {
		return false
	}
	// Go from the left for the least shift of each run, and from the right for the greatest.
	least := make([]int, len(m.runs))
	shift := 0
	for i, r := range m.runs {
		for shift <= extra && !r.fits(cells, shift) {
			shift++
		}
		least[i] = shift
	}
	least[last] = max(least[last], extra)
	m.mended = append(m.mended[:0], make([]string, len(m.header))...)
	shift = extra
	for i, r := range slices.Backward(m.runs) {
		if i == 0 {
			shift = 0
		}
		for shift >= least[i] && !r.fits(cells, shift) {
			shift--
		}
		if shift < least[i] || r.needed && shift > least[i] {
			return false
		}
		copy(m.mended[r.from:r.to], cells[r.from+shift:])
	}
	return true
}

func (r run) fits(cells []string, shift int) bool {
	for i, look := range r.looks {
		if !look.MatchString(strings.TrimSpace(cells[i+shift])) {
			return false
		}
	}
	return true
}
