package cell

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

var (
	errDuration = errors.New("expected seconds, or a length of time such as 90s, 1h30m, 2d or 01:30:00")
	errTooLong  = errors.New("a time may be at most 1000 years; plain numbers are seconds")
	errInstant  = errors.New("expected seconds, a length of time such as 90s or 1h30m, or a date such as 2025-03-01 14:30:00")

	// Slurm writes 1-02:03:04, and pandas 1 days 02:03:04.
	clockTime = lazy.Regexp(`^(?:(\d+)(?:-| days?,? ))?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$`)
	unitTerm  = lazy.Regexp(`^(\d+\.?\d*|\.\d+) ?([a-zµ]+) ?`)
)

// Seconds converts a number of seconds, rounding to the microsecond.
func Seconds(seconds float64) (sim.Time, error) {
	switch {
	case seconds < 0:
		return 0, errNegative
	case seconds > limit.Time.Seconds():
		return 0, errTooLong
	}
	whole, fraction := math.Modf(seconds)
	return sim.Time(whole)*sim.Second + sim.Time(math.Round(fraction*float64(sim.Second))), nil
}

// WholeSeconds is [Whole] for a time that is within the limit.
func WholeSeconds(text string) (sim.Time, bool) {
	whole, plain := Whole(text)
	return sim.Time(whole) * sim.Second, plain && whole <= int64(limit.Time/sim.Second)
}

// Duration parses a length of time.
func Duration(text string) (sim.Time, error) {
	if length, plain := WholeSeconds(text); plain {
		return length, nil
	}
	if seconds, err := Float(text); err == nil {
		return Seconds(seconds)
	}
	if decimal().MatchString(text) {
		return 0, errTooLong
	}
	unsigned, negative := strings.CutPrefix(strings.ToLower(text), "-")
	seconds, ok := unitSeconds(unsigned)
	if !ok {
		seconds, ok = clockSeconds(unsigned)
	}
	switch {
	case !ok:
		return 0, errDuration
	case negative:
		return 0, errNegative
	}
	return Seconds(seconds)
}

func unitSeconds(text string) (seconds float64, ok bool) {
	for text != "" {
		term := unitTerm().FindStringSubmatch(text)
		if term == nil || timeUnit(term[2]) == 0 {
			return 0, false
		}
		count, _ := strconv.ParseFloat(term[1], 64) // Inf on overflow, which Seconds refuses
		seconds += float64(count * timeUnit(term[2]).Seconds())
		text, ok = text[len(term[0]):], true
	}
	return seconds, ok
}

func timeUnit(name string) sim.Time {
	switch name {
	case "us", "µs":
		return 1
	case "ms":
		return sim.Second / 1000
	case "s", "sec", "secs", "second", "seconds":
		return sim.Second
	case "m", "min", "mins", "minute", "minutes":
		return sim.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return sim.Hour
	case "d", "day", "days":
		return sim.Day
	case "w", "week", "weeks":
		return 7 * sim.Day
	}
	return 0
}

func clockSeconds(text string) (seconds float64, ok bool) {
	parts := clockTime().FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	for i, unit := range []sim.Time{sim.Day, sim.Hour, sim.Minute, sim.Second} {
		count, _ := strconv.ParseFloat(parts[i+1], 64) // 0 if there are no days
		seconds += float64(count * unit.Seconds())
	}
	return seconds, true
}

// FormatSeconds writes a time as seconds, exactly.
func FormatSeconds(t sim.Time) string {
	if t%sim.Second == 0 {
		return strconv.FormatInt(int64(t/sim.Second), 10)
	}
	return strings.TrimRight(fmt.Sprintf("%d.%06d", t/sim.Second, t%sim.Second), "0")
}

// Unix converts a date to the engine's time.
func Unix(date time.Time) (sim.Time, error) {
	if date.Unix() < 0 || date.Unix() > int64(limit.Time/sim.Second) {
		return 0, errors.New("a date must lie between the years 1970 and 2968")
	}
	return sim.Time(date.UnixMicro()), nil
}
