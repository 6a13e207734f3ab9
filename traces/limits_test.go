package traces

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

func numbered(count int, format string) string {
	var all strings.Builder
	for i := range count {
		fmt.Fprintf(&all, format, i)
	}
	return all.String()
}

func TestLimitsNameTheLine(t *testing.T) {
	const jobs = "job,submit,duration,replicas,role,memory\n"
	for want, files := range map[string]texts{
		"trace:1: a table may have at most 1000 columns":        {trace: "job,submit,duration" + numbered(limit.Columns, ",c%d") + "\n"},
		"a name may have at most 1024 bytes":                    {trace: jobs + strings.Repeat("x", limit.NameBytes+1) + ",0,1,1,r,\n"},
		"trace:1002: a job may have at most 1000 roles":         {trace: jobs + numbered(limit.Roles+1, "a,0,1,1,r%d,\n")},
		"trace:102: a trace may have at most 100000000 pods":    {trace: jobs + numbered(101, "j%d,0,1,1000000,r,\n")},
		"trace:3: the pods' requests add up to more than":       {trace: jobs + numbered(2, "j%d,0,1,300,r,7Pi\n")},
		"fleet:587: the nodes' resources add up to more than":   {fleet: "name,cpu,memory\n" + numbered(600, "n%d,1,7Pi\n")},
		"fleet:2: the inputs may name at most 128 resources":    {fleet: "name,cpu" + numbered(limit.Resources, ",a.b/r%d") + "\nn,1" + strings.Repeat(",1", limit.Resources)},
		"queues:3: invalid YAML: indent with spaces, not tabs":  {queues: "kind: Queue\nmetadata:\n\tname: a\n"},
		"queues:2: invalid YAML: the line has a no-break space": {queues: "kind: Queue\nmetadata:\u00a0\n  name: a\n"},
	} {
		t.Run(want, func(t *testing.T) { files.wantError(t, want) })
	}
}

// The sets start full, since files that long would take seconds to read.
func TestLimitsOnNodesAndQueues(t *testing.T) {
	set := build.NewSet()
	set.Nodes, set.Queues = make([]sim.NodeSpec, limit.Nodes), make([]sim.QueueSpec, limit.Queues)
	wantText(t, fmt.Sprint(set.AddNode(sim.NodeSpec{Name: "n"})), "at most 500000 nodes")
	wantText(t, fmt.Sprint(set.AddQueue(input.Place{}, sim.QueueSpec{Name: "q"})), "at most 100000 queues")
}
