package mapping

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// A Source is the column that holds a field.
type Source struct {
	// Column is a name, a number from 1, or = and the value that all rows have. It
	// is empty if the field is to be left out.
	Column string
	// Unit is what 1 stands for, in seconds or the engine's units. If it is 0, the
	// cells are spelt as in Scoria's own tables.
	Unit float64
	// Epoch is what an instant with a unit counts from.
	Epoch Epoch
	// Levels has the priority that each name stands for, or is nil.
	Levels map[string]int32
}

// An Epoch is the moment that a column's 0 stands for.
type Epoch uint8

const (
	traceEpoch Epoch = iota
	unixEpoch
	spreadsheetEpoch
)

func (s Source) constant() (string, bool) { return strings.CutPrefix(s.Column, "=") }

// one turns a bare unit, such as ms, into an amount, such as 1ms.
func one(unit string) string {
	if strings.ContainsAny(unit[:1], "0123456789.") {
		return unit
	}
	return "1" + unit
}

func levels(written string) (map[string]int32, error) {
	levels := map[string]int32{}
	for level := range strings.SplitSeq(written, "/") {
		name, number, _ := strings.Cut(level, "=")
		priority, err := cell.Int(strings.TrimSpace(number), math.MinInt32, math.MaxInt32)
		name = strings.TrimSpace(name)
		if _, twice := levels[name]; err != nil || twice {
			return nil, errors.New("expected one whole number for each name, as in priority=COLUMN:high=10/low=0")
		}
		levels[name] = int32(priority)
	}
	return levels, nil
}

func instantUnit(unit string) (float64, Epoch, error) {
	if unit == "spreadsheet" {
		return sim.Day.Seconds(), spreadsheetEpoch, nil
	}
	epoch := traceEpoch
	if rest, isUnix := strings.CutPrefix(unit, "unix"); isUnix {
		unit, epoch = cmp.Or(strings.TrimPrefix(rest, "-"), "s"), unixEpoch
	}
	seconds, err := timeUnit(unit)
	if err != nil {
		err = fmt.Errorf("%w; or for dates unix, unix-ms, unix-us, unix-ns or spreadsheet", err)
	}
	return seconds, epoch, err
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
