package scenario

import (
	"cmp"
	"math"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
)

// Instant turns a table's seconds back into a time.
func Instant(seconds float64) sim.Time {
	if math.IsNaN(seconds) {
		return sim.Never
	}
	return sim.Time(math.Round(seconds * float64(sim.Second)))
}

// checkWorld fails unless the world is the one that a stored run's tables describe.
// Equal hashes do not show that, once a reader has been corrected.
func checkWorld(f *folder.Folder, world *sim.World) error {
	checks := []func(*folder.Folder, *sim.World) error{checkJobs}
	if f.Revision() != folder.Revision {
		checks = append(checks, checkNodes, checkRequests)
	}
	for _, check := range checks {
		if err := check(f, world); err != nil {
			return err
		}
	}
	return nil
}

func checkJobs(f *folder.Folder, world *sim.World) error {
	rows, c, err := f.Columns("jobs", "job", "queue", "submit")
	if err != nil {
		return err
	}
	if rows != len(world.Jobs) {
		return f.Unrepeatable("it has %s, and its inputs now give %s", text.Plural(rows, "job"), text.Count(len(world.Jobs)))
	}
	for row := range rows {
		job := &world.Jobs[row]
		if c[0].Text(row) != table.Stored(job.Name) || c[1].Text(row) != table.Stored(cmp.Or(job.Queue, "default")) || c[2].Float(row) != job.Submit.Seconds() {
			return f.Unrepeatable("its job %s now has another name, queue or submit time", c[0].Text(row))
		}
	}
	return nil
}

func checkNodes(f *folder.Folder, world *sim.World) error {
	rows, c, err := f.Columns("nodes", "node", "resource", "capacity")
	if err != nil {
		return err
	}
	capacities := map[string]sim.Amounts{}
	for i := range world.Nodes {
		capacities[table.Stored(world.Nodes[i].Name)] = world.Nodes[i].Capacity
	}
	for row := range rows {
		node, resource := c[0].Text(row), c[1].Text(row)
		capacity, _ := capacities[node].Of(resource)
		if !near(float64(capacity)/float64(sim.Unit(resource)), c[2].Float(row)) {
			return f.Unrepeatable("its node %s now has another amount of %s", node, resource)
		}
	}
	return nil
}

// checkRequests goes by the total that was allocated over time, since no table has a pod's requests.
func checkRequests(f *folder.Folder, world *sim.World) error {
	rows, c, err := f.Columns("timeline", "start", "end", "resource", "allocated")
	if err != nil || rows == 0 {
		return err
	}
	stored := map[string]float64{}
	for row := range rows {
		stored[c[2].Text(row)] += c[3].Float(row) * float64(Instant(c[1].Float(row))-Instant(c[0].Float(row)))
	}
	now, err := allocated(f, world, sim.Span{Start: Instant(c[0].Float(0)), End: Instant(c[1].Float(rows - 1))})
	if err != nil {
		return err
	}
	for r, resource := range world.Resources {
		if !math.IsNaN(stored[resource]) && !near(now[r]/float64(sim.Unit(resource)), stored[resource]) {
			return f.Unrepeatable("its pods now ask for another amount of %s", resource)
		}
	}
	return nil
}

// allocated integrates each resource over a window, for the stored placements and the world's requests.
func allocated(f *folder.Folder, world *sim.World, window sim.Span) ([]float64, error) {
	rows, c, err := f.Columns("placements", "job", "pod", "start", "end")
	if err != nil {
		return nil, err
	}
	areas := make([]float64, len(world.Resources))
	add := func(amounts sim.Vector, span sim.Span) {
		length := float64(max(0, min(span.End, window.End)-max(span.Start, window.Start)))
		for r, amount := range amounts {
			areas[r] += float64(amount) * length
		}
	}
	for i := range world.Nodes {
		for _, span := range world.Nodes[i].Presence() {
			add(world.Vector(world.Nodes[i].Reserved), span)
		}
	}
	shapes := podShapes(world)
	for row := range rows {
		shape := shapes[[2]string{c[0].Text(row), c[1].Text(row)}]
		if shape == nil {
			return nil, f.Unrepeatable("its inputs now give no pod %s", c[1].Text(row))
		}
		add(shape.Requests, sim.Span{Start: Instant(c[2].Float(row)), End: Instant(c[3].Float(row))})
	}
	return areas, nil
}

// podShapes returns the shape of every pod, by its job's name and its own.
func podShapes(world *sim.World) map[[2]string]*sim.Shape {
	shapes := map[[2]string]*sim.Shape{}
	for j := range world.Jobs {
		job := &world.Jobs[j]
		for role := range job.Roles {
			for pod := range int(job.Roles[role].Replicas) {
				shapes[[2]string{table.Stored(job.Name), table.Stored(job.PodName(role, pod))}] = world.ShapeOf(j, role)
			}
		}
	}
	return shapes
}

// near allows for sums that were taken in another order.
func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(math.Abs(a), math.Abs(b)) }
