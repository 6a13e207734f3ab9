package build

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
)

// padNumbers makes job 9 go before job 10 of the same instant, although jobs are
// ordered by name as text. It adds zeros only within such a tie, so that all
// other jobs keep the names by which their users know them. The jobs must be sorted.
func padNumbers(jobs []sim.JobSpec) {
	for i := range jobs {
		// Where a trace has zeros of its own, more could give two jobs one name.
		if first, _, second, _ := splitNumbers(jobs[i].Name); isPadded(first) || isPadded(second) {
			return
		}
	}
	renamed := map[string]string{}
	defer followRenames(jobs, renamed)
	for len(jobs) > 0 {
		tied := 1
		for tied < len(jobs) && jobs[tied].Submit == jobs[0].Submit {
			tied++
		}
		if !inOrderOfNumber(jobs[:tied]) {
			pad(jobs[:tied], renamed)
		}
		jobs = jobs[tied:]
	}
}

func isPadded(number string) bool { return len(number) > 1 && number[0] == '0' }

func inOrderOfNumber(jobs []sim.JobSpec) bool {
	for i := 1; i < len(jobs); i++ {
		// Names that are in order as text, and differ first in a number, are out
		// of order only if the earlier has the longer number.
		a, b := jobs[i-1].Name, jobs[i].Name
		for a != "" && b != "" && a[0] == b[0] {
			a, b = a[1:], b[1:]
		}
		if leadingDigits(a) > leadingDigits(b) {
			return false
		}
	}
	return true
}

func leadingDigits(text string) (n int) {
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return n
}

// splitNumbers cuts a name such as 123_4~2 into 123, _, 4 and ~2.
func splitNumbers(name string) (first, mark, second, rest string) {
	first, rest = name[:leadingDigits(name)], name[leadingDigits(name):]
	if first == "" || rest == "" {
		return first, "", "", rest
	}
	end := 1 + leadingDigits(rest[1:])
	return first, rest[:1], rest[1:end], rest[end:]
}

// pad widens the jobs' numbers to the longest, and each second number, such as
// the index in a job array, to the longest that follows the same first.
func pad(jobs []sim.JobSpec, renamed map[string]string) {
	width, secondWidths := 0, map[string]int{}
	for i := range jobs {
		first, _, second, _ := splitNumbers(jobs[i].Name)
		width, secondWidths[first] = max(width, len(first)), max(secondWidths[first], len(second))
	}
	widen := func(number string, width int) string {
		if number == "" {
			return ""
		}
		return strings.Repeat("0", width-len(number)) + number
	}
	for i := range jobs {
		first, mark, second, rest := splitNumbers(jobs[i].Name)
		if name := widen(first, width) + mark + widen(second, secondWidths[first]) + rest; name != jobs[i].Name {
			renamed[jobs[i].Name] = name
			jobs[i].Name = name
		}
	}
	slices.SortFunc(jobs, func(a, b sim.JobSpec) int { return cmp.Compare(a.Name, b.Name) })
}
