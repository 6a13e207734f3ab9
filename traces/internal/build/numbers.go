package build

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
)

// padNumbers makes job 9 go before job 10 of the same instant, although jobs are
// ordered by name as text. It adds zeros only within such a tie, so that all
// other jobs keep the names by which their users know them. The jobs must be sorted.
func padNumbers(jobs []sim.JobSpec) {
	number := regexp.MustCompile(`\d+`)
	for len(jobs) > 0 {
		tied := 1
		for tied < len(jobs) && jobs[tied].Submit == jobs[0].Submit {
			tied++
		}
		if !inOrderOfNumber(jobs[:tied]) {
			pad(jobs[:tied], number)
		}
		jobs = jobs[tied:]
	}
}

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

func leadingDigits(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }

// pad widens each number to the longest that follows the same text, as the
// indexes of one job array do.
func pad(jobs []sim.JobSpec, number *regexp.Regexp) {
	widths := map[string]int{}
	spans := make([][][]int, len(jobs))
	for i := range jobs {
		if name := jobs[i].Name; leadingDigits(name) > 0 {
			spans[i] = number.FindAllStringIndex(name, 2)
			for _, span := range spans[i] {
				widths[name[:span[0]]] = max(widths[name[:span[0]]], span[1]-span[0])
			}
		}
	}
	for i := range jobs {
		for _, span := range slices.Backward(spans[i]) {
			before, rest := jobs[i].Name[:span[0]], jobs[i].Name[span[0]:]
			jobs[i].Name = before + strings.Repeat("0", widths[before]-(span[1]-span[0])) + rest
		}
	}
	slices.SortFunc(jobs, func(a, b sim.JobSpec) int { return cmp.Compare(a.Name, b.Name) })
}
