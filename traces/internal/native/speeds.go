package native

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// SpeedsHeader recognises speeds.csv, even with a column misspelt. Try [JobsHeader] first.
func SpeedsHeader() table.Signature {
	return table.Signature{Columns: []string{"profile", "gpu_model", "gpus", "spread", "speed"}, Need: 2}
}

// ReadSpeeds reads the rows of speeds.csv.
func ReadSpeeds(t *table.Table, set *build.Set) error {
	profile, model, gpus, spread, speed := t.Column("profile"), t.Column("gpu_model"), t.Column("gpus"), t.Column("spread"), t.Column("speed")
	if err := t.CheckHeader(speed); err != nil {
		return err
	}
	for t.Next() {
		row := sim.Speed{Model: cell.Model(t.OptionalName(model)), Spread: t.OptionalName(spread), Speed: t.Float(speed)}
		if t.Has(profile) {
			row.Profile = t.RowName(profile)
		}
		if lower := strings.ToLower(row.Spread); lower == world.OneNode || lower == world.Wider {
			row.Spread = lower
		}
		if t.Has(gpus) {
			if row.GPUs, _ = t.Amount(nil, gpus, sim.GPU).Of(sim.GPU); row.GPUs == 0 {
				t.CheckCell(gpus, errors.New("expected more than 0, or an empty cell for any number"))
			}
		}
		t.Check(set.AddSpeed(t.Place(), row))
		t.Place().File.Used++
	}
	return t.Err()
}

// WriteSpeeds writes speeds.csv.
func WriteSpeeds(w io.Writer, speeds []sim.Speed) error {
	return writeTable(w, speeds, []column[sim.Speed]{
		{"profile", always, func(s sim.Speed) string { return table.Guard(s.Profile) }},
		{"gpu_model", always, func(s sim.Speed) string { return table.Guard(s.Model) }},
		{"gpus", "", func(s sim.Speed) string {
			if s.GPUs == 0 {
				return ""
			}
			return cell.FormatQuantity(sim.Amount{Resource: sim.GPU, Value: s.GPUs})
		}},
		{"spread", "", func(s sim.Speed) string { return table.Guard(s.Spread) }},
		{"speed", always, func(s sim.Speed) string { return strconv.FormatFloat(s.Speed, 'f', -1, 64) }},
	})
}
