// Package text writes numbers, names and tables for people to read on a terminal.
package text

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Missing stands for a value that is not defined.
const Missing = "-"

// Unsafe reports whether a terminal would act on r rather than show it.
func Unsafe(r rune) bool {
	return r < ' ' || r > '~' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
}

// Safe returns s on one line, with every unsafe character written as an escape.
// Whatever comes from a user's file goes through it on its way to a terminal.
func Safe(s string) string {
	if !strings.ContainsFunc(s, Unsafe) && utf8.ValidString(s) {
		return s
	}
	var safe strings.Builder
	for _, r := range s {
		if Unsafe(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// SafeLines is [Safe] for a message that may have several lines.
func SafeLines(s string) string {
	lines := strings.Split(s, "\n")
	for i := range lines {
		lines[i] = Safe(lines[i])
	}
	return strings.Join(lines, "\n")
}

// Wrap makes a sentence [Safe], and breaks it into lines that fit a terminal.
// A flag stays on one line with its value.
func Wrap(sentence string) string {
	const width = 80
	var words []string
	for word := range strings.FieldsSeq(Safe(sentence)) {
		if last := len(words) - 1; last >= 0 && strings.HasPrefix(words[last], "--") && !strings.Contains(words[last], " ") {
			words[last] += " " + word
		} else {
			words = append(words, word)
		}
	}
	lines, line := "", ""
	for _, word := range words {
		if line != "" && utf8.RuneCountInString(line+word) > width {
			lines, line = lines+strings.TrimSuffix(line, " ")+"\n", ""
		}
		line += word + " "
	}
	if line == "" {
		return lines
	}
	return lines + strings.TrimSuffix(line, " ") + "\n"
}

// Count returns n with its thousands set apart, as in 1,523.
func Count(n int) string { return Number(float64(n)) }

// Plural returns a count with its noun, as in "1 job" or "7,255 jobs".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Capital returns words as they begin a sentence.
func Capital(words string) string {
	first, size := utf8.DecodeRuneInString(words)
	return string(unicode.ToUpper(first)) + words[size:]
}

// List joins words as a sentence does: "a, b and c".
func List(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

// Number returns x to three significant digits or to the nearest whole,
// whichever is finer.
func Number(x float64) string {
	switch {
	case math.IsNaN(x):
		return Missing
	case x < 0:
		return "-" + Number(-x)
	case x < 100:
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	digits := strconv.FormatFloat(x, 'f', 0, 64)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Percent returns a share from 0 to 1 as a percentage.
func Percent(share float64) string {
	switch {
	case math.IsNaN(share):
		return Missing
	case share > 0 && share < 0.0005:
		return "<0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

// Time is [Duration] for a length of simulated time.
func Time(t interface{ Seconds() float64 }) string { return Duration(t.Seconds()) }

// Duration returns a number of seconds in its two largest units, as in 1h30m.
func Duration(seconds float64) string {
	const minute, hour, day = 60, 3600, 86400
	pair := func(large int64, largeName string, small int64, smallName string) string {
		rounded := int64(math.Round(seconds/float64(small))) * small
		whole := strconv.FormatInt(rounded/large, 10) + largeName
		if rounded%large == 0 {
			return whole
		}
		return whole + strconv.FormatInt(rounded%large/small, 10) + smallName
	}
	switch {
	case math.IsNaN(seconds):
		return Missing
	case seconds < 0:
		return "-" + Duration(-seconds)
	case seconds < minute-0.05:
		return Number(seconds) + "s"
	case seconds < hour-0.5:
		return pair(minute, "m", 1, "s")
	case seconds < day-minute/2:
		return pair(hour, "h", minute, "m")
	}
	return pair(day, "d", hour, "h")
}

// Bar draws a share from 0 to 1 in the given number of cells.
func Bar(share float64, cells int) string {
	filled := 0
	if share > 0 {
		filled = int(math.Round(min(share, 1) * float64(cells)))
	}
	return strings.Repeat("█", filled) + strings.Repeat("░", cells-filled)
}

// Some is [List] with a count in place of all but the first few, as in "a, b and 3 more".
func Some(words []string, most int) string {
	if more := len(words) - most; more > 0 {
		words = append(slices.Clone(words[:most]), Count(more)+" more")
	}
	return List(words)
}
