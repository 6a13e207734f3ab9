package slurm

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/traces/internal/build"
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
	runs    []run
	mended  []string
	id      int // the column of the job's number
	step    *regexp.Regexp
	repeats []repeat
}

// A repeat is a column that the header has twice.
type repeat struct{ first, again int }

// A run is columns that always move together, with the look of those that have one.
type run struct {
	from, to int
	looks    map[int]*regexp.Regexp
	needed   bool
}

func mend(t *table.Table, rows input.Rows, repeats []repeat) input.Rows {
	m := &mendedRows{Rows: rows, file: t.Place().File, header: t.Header, repeats: repeats, runs: []run{{looks: map[int]*regexp.Regexp{}}}}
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
	cells, line, err := m.nextWhole()
	for _, r := range m.repeats {
		if err == nil && strings.TrimSpace(cells[r.first]) != strings.TrimSpace(cells[r.again]) {
			err = fmt.Errorf("the header has the column %.80q twice, and its cells differ", m.header[r.first])
		}
	}
	return cells, line, err
}

func (m *mendedRows) nextWhole() ([]string, int, error) {
	var begun []string // a row that is short so far
	var begunAt, begunBytes int
	for {
		cells, line, err := m.Rows.Next()
		if begun != nil && (errors.Is(err, io.EOF) || len(cells) >= len(m.header) || begunBytes > limit.RowBytes) {
			m.skip(begunAt, begun, "rows with too few cells")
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
		begun = nil
		if m.realign(cells) {
			return m.mended, line, nil
		}
		m.skip(line, cells, "rows in which a | or a line break leaves the columns in doubt")
	}
}

// skip counts a row that cannot be mended. It looks for a step's number wherever
// extra cells may have pushed it.
func (m *mendedRows) skip(line int, cells []string, reason string) {
	extra := max(len(cells)-len(m.header), 0)
	switch {
	case m.id < len(cells) && slices.ContainsFunc(cells[m.id:m.id+1+extra], m.step.MatchString):
		m.file.Skip(steps)
	case len(cells) == 1 && (input.IsFence(cells[0]) || strings.HasPrefix(cells[0], "#")):
		m.file.Skip("comments")
	default:
		build.LeaveOut(m.file.At(line), reason)
	}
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
