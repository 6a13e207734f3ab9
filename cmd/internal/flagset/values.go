// Package flagset has what the flags of all commands share: kinds of value, defaults from variables
// and scoria.yaml, and the refusal of common slips.
package flagset

import (
	"errors"
	"math"
	"strconv"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// A Duration is a flag that takes a length of time as a trace may write it.
type Duration sim.Time

func (d *Duration) Type() string { return "TIME" }

func (d *Duration) String() string {
	if *d == 0 {
		return "0" // which help does not show as a default
	}
	return text.Duration(sim.Time(*d).Seconds())
}

func (d *Duration) Set(value string) error {
	t, err := traces.ParseDuration(value)
	*d = Duration(t)
	return err
}

// A Seed is a flag that tells 0 from not being given.
type Seed struct{ Target **uint64 }

func (s Seed) Type() string { return "N" }

func (s Seed) String() string {
	if *s.Target == nil {
		return ""
	}
	return strconv.FormatUint(**s.Target, 10)
}

func (s Seed) Set(value string) error {
	n, err := strconv.ParseUint(value, 10, 64)
	if err != nil {
		return errors.New("want a whole number, 0 or more")
	}
	*s.Target = &n
	return nil
}

// A Factor is a flag that takes a number above 0.
type Factor float64

func (f *Factor) Type() string { return "X" }

func (f *Factor) String() string { return strconv.FormatFloat(float64(*f), 'g', -1, 64) }

func (f *Factor) Set(value string) error {
	x, err := strconv.ParseFloat(value, 64)
	if err != nil || !(x > 0) || math.IsInf(x, 0) {
		return errors.New("want a number above 0, such as 1.5")
	}
	*f = Factor(x)
	return nil
}
