package slurmconf

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// MaxNodes is the most nodes that a file may define.
const MaxNodes = 200_000

var errTooMany = fmt.Errorf("it names more than %d nodes", MaxNodes)

// Hosts expands a list such as login,rack[1-2]n[01-16,20].
func Hosts(list string) (hosts []string, err error) {
	names := []string{""}
	for list += ","; list != ""; {
		end := strings.IndexAny(list, ", [")
		if end < 0 {
			return nil, errors.New("a bracket is not closed")
		}
		for i := range names {
			names[i] += list[:end]
		}
		mark := list[end]
		if list = list[end+1:]; mark != '[' {
			if names[0] != "" {
				hosts = append(hosts, names...)
			}
			names = []string{""}
			continue
		}
		ranges, rest, closed := strings.Cut(list, "]")
		if !closed {
			return nil, errors.New("a bracket is not closed")
		}
		if names, err = withNumbers(names, ranges, MaxNodes-len(hosts)); err != nil {
			return nil, err
		}
		list = rest
	}
	return hosts, nil
}

func withNumbers(prefixes []string, ranges string, most int) (names []string, _ error) {
	const longest = 255
	for _, prefix := range prefixes {
		for item := range strings.SplitSeq(ranges, ",") {
			from, to, isRange := strings.Cut(item, "-")
			if !isRange {
				to = from
			}
			low, badLow := strconv.ParseUint(from, 10, 32)
			high, badHigh := strconv.ParseUint(to, 10, 32)
			switch {
			case badLow != nil || badHigh != nil || low > high:
				return nil, fmt.Errorf("%.40q is not a range such as 01-16", item)
			case len(names)+int(high-low) >= most:
				return nil, errTooMany
			case len(prefix)+len(from) > longest:
				return nil, fmt.Errorf("a name is longer than %d characters", longest)
			}
			for n := low; n <= high; n++ {
				names = append(names, fmt.Sprintf("%s%0*d", prefix, len(from), n))
			}
		}
	}
	return names, nil
}

// Unlimited is what [Seconds] returns for no limit.
const Unlimited = -1

// Seconds parses minutes, minutes:seconds, hours:minutes:seconds or days-hours[:minutes[:seconds]].
func Seconds(text string) (seconds int64, _ error) {
	const tenYears = 3650 * 86400
	if strings.EqualFold(text, "infinite") || strings.EqualFold(text, "unlimited") || text == "-1" {
		return Unlimited, nil
	}
	days, clock, hasDays := strings.Cut(text, "-")
	fields, units := strings.Split(text, ":"), []int64{60, 1}
	if hasDays {
		fields, units = append([]string{days}, strings.Split(clock, ":")...), []int64{86400, 3600, 60, 1}
	} else if len(fields) > 2 {
		units = []int64{3600, 60, 1}
	}
	for i, field := range fields {
		value, err := strconv.ParseUint(field, 10, 32)
		if err != nil || i >= len(units) {
			return 0, errors.New("expected minutes, or a time such as 12:00:00 or 7-0")
		}
		seconds += int64(value) * units[i]
	}
	return min(seconds, tenYears), nil
}

// List returns the items between commas.
func List(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}
