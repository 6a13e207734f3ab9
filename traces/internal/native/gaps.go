package native

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// gapMark starts a comment in jobs.csv that holds a gap of the trace that it was
// converted from. The cells are its kind, jobs, what and remedy.
const gapMark = "# gap: "

// WriteGaps writes the comments from which [ReadJobs] takes gaps.
func WriteGaps(w io.Writer, gaps []input.Gap) error {
	var rows [][]string
	for _, gap := range gaps {
		rows = append(rows, []string{gapMark + string(gap.Kind), strconv.Itoa(gap.Jobs), table.Guard(gap.What), table.Guard(gap.Remedy)})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// readGap passes over other comments.
func readGap(at input.Place, comment []string) error {
	kind, marked := strings.CutPrefix(comment[0], gapMark)
	if !marked || !slices.Contains([]input.GapKind{input.LeftOut, input.Assumed, input.Unmodelled, input.Unrecorded}, input.GapKind(kind)) {
		return nil
	}
	cells := append(slices.Clip(comment), "", "", "")
	jobs, err := cell.Int(cells[1], 1, math.MaxInt32)
	if err != nil {
		return fmt.Errorf("the gap's number of jobs is %.80q: %w", cells[1], err)
	}
	at.AddGap(input.Gap{Kind: input.GapKind(kind), Jobs: int(jobs), What: table.Unguard(cells[2]), Remedy: table.Unguard(cells[3])})
	return nil
}
