package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/results"
)

func TestOnlyTheWorstServedOfManyAreListed(t *testing.T) {
	var groups []results.Group
	for i := range 5 {
		groups = append(groups, results.Group{Name: fmt.Sprint("q\x1b", i), Wait: results.Waits{Mean: float64(i)}})
	}
	groups[1].NeverRan = 1
	lines := strings.Split(describeGroups("queue", groups, 2), "\n")
	if len(lines) != 5 || !strings.HasPrefix(lines[1], `q\x1b1`) || !strings.HasPrefix(lines[2], `q\x1b4`) {
		t.Errorf("got %q", lines)
	}
}
