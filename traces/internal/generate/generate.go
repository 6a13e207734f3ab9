// Package generate draws a workload from a short description.
//
// Every time is rounded to a whole second, so that the last bits in which
// processors' logarithms and exponentials differ do not reach the workload.
package generate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

type generator struct {
	checker
	set      *build.Set
	source   *rand.PCG
	random   *rand.Rand
	arrivals arrivals
	shapes   []jobShape
	teams    []jobTeam
	pickTeam distuv.Categorical
}

// A draw is one job, before it has a name.
type draw struct {
	submit, duration, estimate sim.Time
	team, user, shape          int32
	replicas                   int32
}

// Workload returns the nodes, queues and jobs that a description and a seed
// give. The name is for errors.
func Workload(name string, text []byte, seed uint64) (*build.Set, error) {
	source := rand.NewPCG(seed, 0)
	g := generator{checker: checker{name: name}, set: build.NewSet(), source: source, random: rand.New(source)}
	d, err := g.parse(text)
	if err != nil {
		return nil, err
	}
	g.arrivals = g.readArrivals(d)
	count := int(g.whole("jobs", d.Jobs, strconv.Itoa(limit.GeneratedJobs), 1, limit.GeneratedJobs))
	g.addNodes(d.Nodes)
	g.readShapes(d.Shapes)
	g.readTeams(d.Teams)
	draws := g.drawJobs(d, count)
	if g.err != nil {
		return nil, g.err
	}
	if err := g.addJobs(draws); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	g.set.Warnings = g.warnings
	return g.set, g.set.Finish()
}

func (g *generator) addNodes(kinds []nodeKind) {
	var names []string
	var total int64
	for _, kind := range kinds {
		if total += g.whole("count", kind.Count, "1", 0, limit.Nodes); total > limit.Nodes {
			g.check("count", kind.Count, limit.ErrNodes)
		}
	}
	if g.err == nil {
		g.set.ExpectNodes(int(total))
	}
	for _, kind := range kinds {
		name := g.entry(kind.Name, names)
		names = append(names, name)
		count := g.whole("count", kind.Count, "1", 0, limit.Nodes)
		node := sim.NodeSpec{
			Capacity: g.amounts(kind.Resources),
			Labels:   parsed(&g.checker, "labels", kind.Labels, "", cell.Labels),
			Taints:   parsed(&g.checker, "taints", kind.Taints, "", cell.Taints),
		}
		for i := 0; i < int(count) && g.err == nil; i++ {
			node.Name = numbered(name, i, int(count))
			g.check("count", kind.Count, g.set.AddNode(node))
		}
	}
}

func numbered(name string, index, count int) string {
	return fmt.Sprintf("%s-%0*d", name, len(strconv.Itoa(count-1)), index)
}

type jobTeam struct {
	name      string
	users     []string
	pickShape distuv.Categorical
}

func (g *generator) readTeams(teams []team) {
	defined := len(teams) > 0
	if !defined {
		teams = []team{{Name: scalar{text: "default"}}}
	}
	var names []string
	var shares []float64
	for _, written := range teams {
		t := jobTeam{name: g.entry(written.Name, names), pickShape: g.readMix(written.Mix)}
		users := int(g.whole("users", written.Users, "0", 0, 1000))
		for i := range users {
			t.users = append(t.users, numbered(t.name, i, users))
		}
		if defined {
			queue := sim.QueueSpec{Name: t.name, Weight: int32(g.whole("weight", written.Weight, "1", 1, 65535))}
			g.check("name", written.Name, g.set.AddQueue((&input.File{Name: g.name}).At(g.line), queue))
		}
		g.teams, names, shares = append(g.teams, t), append(names, t.name), append(shares, g.share("share", written.Share))
	}
	g.pickTeam = g.categorical("a team", shares)
}

// readMix returns how a team picks shapes: by its own shares, if it has any.
func (g *generator) readMix(mix map[string]scalar) distuv.Categorical {
	shares := make([]float64, len(g.shapes))
	for i, s := range g.shapes {
		if share, listed := mix[s.name]; listed {
			shares[i] = g.share(s.name, share)
		} else if len(mix) == 0 {
			shares[i] = s.share
		}
	}
	for _, name := range slices.Sorted(maps.Keys(mix)) {
		if !slices.ContainsFunc(g.shapes, func(s jobShape) bool { return s.name == name }) {
			g.check("a shape in mix", scalar{name, mix[name].line}, errors.New("no shape has that name"))
		}
	}
	return g.categorical("a shape", shares)
}

func (g *generator) categorical(what string, shares []float64) distuv.Categorical {
	if !slices.ContainsFunc(shares, func(share float64) bool { return share > 0 }) {
		g.check(what, scalar{}, errors.New("expected at least one whose share is above 0"))
	}
	if g.err != nil {
		return distuv.Categorical{}
	}
	return distuv.NewCategorical(shares, g.random)
}

// drawJobs draws the given number of jobs, or as many as make the given load.
func (g *generator) drawJobs(d description, count int) []draw {
	g.line = 0
	if d.Jobs.given() == d.Load.given() {
		g.check("load", d.Load, errors.New("expected either load or jobs"))
	}
	if d.Load.given() {
		count = g.countJobs(d.Load)
	}
	if g.err == nil && count > limit.GeneratedJobs/10 && float64(count)*g.meanPerJob(func(int) float64 { return 1 }) > margin*limit.Pods {
		g.err = fmt.Errorf("%s: %w", g.name, limit.ErrPods)
	}
	if g.err != nil {
		return nil
	}
	draws, pods := make([]draw, count), 0
	for i := range draws {
		draws[i] = g.drawJob()
		// Each job to come has a pod at least.
		if pods += int(draws[i].replicas); pods+count-i-1 > limit.Pods {
			g.err = fmt.Errorf("%s: %w", g.name, limit.ErrPods)
			return nil
		}
	}
	return draws
}

// Millions of draws take seconds, so they are not made if their mean is past a limit by this factor.
const margin = 1.01

// meanPerJob returns the mean, over jobs, of what their pods have together.
func (g *generator) meanPerJob(perPod func(shape int) float64) (mean float64) {
	for i, s := range g.shapes {
		var chance, pods float64
		for t, team := range g.teams {
			chance += float64(g.pickTeam.Prob(float64(t)) * team.pickShape.Prob(float64(i)))
		}
		for _, replicas := range s.replicas {
			pods += float64(replicas) / float64(len(s.replicas))
		}
		mean += float64(chance * pods * perPod(i))
	}
	return mean
}

// mayReach reports whether the most jobs that there may be would come near the target, on average.
func (g *generator) mayReach(m *loadMeter) bool {
	for r := range m.reached {
		mean := g.meanPerJob(func(i int) float64 {
			s := &g.shapes[i]
			return m.perPodSecond[i][r] * (min(s.duration.Mean()+s.shortest, s.longest) + 0.5) // no less, with clamping and rounding
		})
		if !(margin*limit.GeneratedJobs*mean < 1) {
			return true
		}
	}
	return false
}

// countJobs returns how many of the next draws make a load. It keeps none and
// rewinds the source, so a load that is out of reach takes no memory.
func (g *generator) countJobs(load scalar) int {
	defer func(start rand.PCG) { *g.source = start }(*g.source)
	meter := g.newLoadMeter(load)
	for count, may := 1, g.err == nil && g.mayReach(meter); may && count <= limit.GeneratedJobs; count++ {
		if meter.add(g.drawJob()) {
			return count
		}
	}
	g.check("load", load, fmt.Errorf("that takes more than %d jobs", limit.GeneratedJobs))
	return 0
}

func (g *generator) drawJob() draw {
	job := draw{submit: g.arrivals.draw(g.random), team: int32(g.pickTeam.Rand())}
	t := &g.teams[job.team]
	job.shape, job.user = int32(t.pickShape.Rand()), int32(g.random.IntN(max(len(t.users), 1)))
	s := &g.shapes[job.shape]
	job.replicas = s.replicas[g.random.IntN(len(s.replicas))]
	job.duration = wholeSeconds(min(max(s.duration.Rand(), s.shortest), s.longest))
	if s.overestimate > 0 {
		factor := distuv.Uniform{Min: 1, Max: s.overestimate, Src: g.random}.Rand()
		job.estimate = wholeSeconds(job.duration.Seconds() * factor)
	}
	return job
}

func (g *generator) addJobs(draws []draw) error {
	slices.SortStableFunc(draws, func(a, b draw) int { return cmp.Compare(a.submit, b.submit) })
	g.set.ExpectJobs(len(draws))
	for i, d := range draws {
		t, s := &g.teams[d.team], &g.shapes[d.shape]
		job := sim.JobSpec{Name: numbered(s.name, i, len(draws)), Queue: t.name, Submit: d.submit, Priority: s.priority, Estimate: d.estimate}
		job.Together = s.together && d.replicas > 1
		if t.users != nil {
			job.User = t.users[d.user]
		}
		role := sim.RoleSpec{Name: "main", Replicas: d.replicas, MinAvailable: d.replicas, Duration: d.duration, Template: s.template, Priority: s.priority}
		if err := g.set.AddJob(job, role); err != nil {
			return err
		}
	}
	return nil
}
