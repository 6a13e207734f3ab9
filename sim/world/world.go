// Package world has a run's inputs and its outcome: the specs of nodes, jobs and queues, the
// [World] that they are compiled into, and the [Record].
//
// Invariants: a World never changes once it is made. Times and amounts are integers, and small
// enough that no sum of them overflows. Nodes, jobs, queues, shapes and resources each have a
// dense index.
package world

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
)

// A World is a fleet, a trace and queues, compiled for replay. It never
// changes, so any number of runs may share it at once.
type World struct {
	// Resources names each [Resource].
	Resources []string
	// Nodes are in the order given, which breaks ties between them.
	Nodes []NodeSpec
	// Jobs are ordered by submit time, then name.
	Jobs []JobSpec
	// Queues are ordered by name. They include "root", "default" and every queue
	// that a job names.
	Queues []QueueSpec
	// Shapes has one entry for each distinct template.
	Shapes []*Shape
	// Classes is the number of distinct values of [Shape.Class].
	Classes int
	// Pods is the number of all jobs' pods.
	Pods int
	// Services is what [CountServices] says of the jobs.
	Services int
	// IdealEnd is when the last job would end if none waited.
	IdealEnd Time
	// Elastic is set if some job has more pods than its minimum.
	Elastic bool
	// HasLatePods is set if some pod may arrive after its job, and HasTogether if some job has
	// several pods that work together.
	HasLatePods, HasTogether bool
	// HasSharedWork is set if some job [JobSpec.SharesWork].
	HasSharedWork bool
	// Each of these is set if some job has the field, which spares others a pass over the jobs.
	HasUsers, HasBatch, HasTraits, HasRecordedWaits bool
	// Speeds is nil if all are 1.
	Speeds *Speeds

	dependents [][]int32
	capacity   []Vector
	jobQueue   []int32
	firstRole  []int32 // each job's offset into roleShape
	roleShape  []int32
}

// New compiles the inputs. It keeps the slices and does not change them.
func New(nodes []NodeSpec, jobs []JobSpec, queues []QueueSpec, speeds ...Speed) (*World, error) {
	w := &World{Nodes: nodes, Jobs: jobs}
	found, err := w.surveyJobs()
	if errors.Is(err, errOutOfOrder) {
		w = &World{Nodes: nodes, Jobs: slices.Clone(jobs)}
		SortJobs(w.Jobs)
		found, err = w.surveyJobs()
	}
	if err != nil {
		return nil, err
	}
	if err := w.indexQueues(queues, found.queues); err != nil {
		return nil, err
	}
	if w.HasTraits {
		var mistake *DependencyError
		if w.dependents, mistake = Dependents(w.Jobs); mistake != nil {
			return nil, mistake
		}
	}
	if len(speeds) > 0 {
		if w.Speeds, err = compileSpeeds(speeds, nodes); err != nil {
			return nil, err
		}
	}
	w.Services = CountServices(w.Jobs)
	templates := w.indexTemplates()
	w.nameResources(templates, found.minimums)
	w.compileShapes(templates)
	w.capacity = make([]Vector, len(nodes))
	for i := range nodes {
		w.capacity[i] = w.Vector(nodes[i].Capacity)
	}
	return w, w.checkTotals(templates)
}

func inOrder(jobs []JobSpec) bool {
	for i := 1; i < len(jobs); i++ {
		if bySubmit(&jobs[i-1], &jobs[i]) > 0 {
			return false
		}
	}
	return true
}

// SortJobs orders jobs by submit time, then name. Equal ones keep their order.
func SortJobs(jobs []JobSpec) {
	if inOrder(jobs) {
		return
	}
	// A job is large, so each is moved only once, along the cycles of the sorted indexes.
	from := make([]int, len(jobs))
	for i := range from {
		from[i] = i
	}
	slices.SortFunc(from, func(a, b int) int { return cmp.Or(bySubmit(&jobs[a], &jobs[b]), a-b) })
	for first := range jobs {
		job, to := jobs[first], first
		for from[to] != first {
			jobs[to], from[to], to = jobs[from[to]], to, from[to]
		}
		jobs[to], from[to] = job, to
	}
}

func bySubmit(a, b *JobSpec) int {
	if a.Submit != b.Submit {
		return cmp.Compare(a.Submit, b.Submit)
	}
	return strings.Compare(a.Name, b.Name)
}

// Resource returns the index of a resource, and whether the world has it.
func (w *World) Resource(name string) (Resource, bool) {
	r := slices.Index(w.Resources, name)
	return Resource(r), r >= 0
}

// Vector returns a new vector of the amounts, less any resource that the world
// does not have.
func (w *World) Vector(amounts Amounts) Vector {
	v := make(Vector, len(w.Resources))
	for _, amount := range amounts {
		if r, ok := w.Resource(amount.Resource); ok {
			v[r] = amount.Value
		}
	}
	return v
}

// Capacity returns the capacity of the node of the given index.
func (w *World) Capacity(node int) Vector { return w.capacity[node] }

// QueueOf returns the index of a job's queue.
func (w *World) QueueOf(job int) int { return int(w.jobQueue[job]) }

// HasDependencies reports whether some job comes after another.
func (w *World) HasDependencies() bool { return w.dependents != nil }

// Dependents indexes the jobs that come after a job, in a world that has dependencies.
func (w *World) Dependents(job int) []int32 { return w.dependents[job] }

// ShapeOf returns the shape of the pods of a job's role.
func (w *World) ShapeOf(job, role int) *Shape {
	return w.Shapes[w.roleShape[int(w.firstRole[job])+role]]
}

// A survey is what the jobs name beside their templates.
type survey struct {
	// queues are in order of first use, by which jobQueue numbers them until they are sorted.
	queues   []string
	minimums []*Amounts
}

var errOutOfOrder = errors.New("the jobs are out of order")

// surveyJobs checks the jobs and notes what they have, in one pass, since they do not fit in a cache.
func (w *World) surveyJobs() (found survey, err error) {
	numbers := make(map[string]int32, 64) // a smaller map is searched by comparing, which is slower
	w.jobQueue = make([]int32, len(w.Jobs))
	for i := range w.Jobs {
		job := &w.Jobs[i]
		if i > 0 && bySubmit(&w.Jobs[i-1], job) > 0 {
			return found, errOutOfOrder
		}
		if err := checkJob(job); err != nil {
			return found, fmt.Errorf("job %q: %w", job.Name, err)
		}
		number, known := numbers[job.Queue]
		if !known {
			number = int32(len(found.queues))
			numbers[job.Queue], found.queues = number, append(found.queues, cmp.Or(job.Queue, "default"))
		}
		w.jobQueue[i] = number
		if job.MinResources != nil {
			found.minimums = append(found.minimums, job.MinResources)
		}
		var pods int32
		for r := range job.Roles {
			role := &job.Roles[r]
			pods, w.HasLatePods = pods+role.Replicas, w.HasLatePods || role.Prompt() < role.Replicas
		}
		w.Pods, w.IdealEnd = w.Pods+int(pods), max(w.IdealEnd, job.Submit+job.Length())
		w.Elastic, w.HasTogether = w.Elastic || pods > job.MinAvailable, w.HasTogether || job.Together && pods > 1
		w.HasSharedWork, w.HasRecordedWaits = w.HasSharedWork || job.SharesWork, w.HasRecordedWaits || job.HasRecordedWait
		w.HasUsers, w.HasBatch, w.HasTraits = w.HasUsers || job.User != "", w.HasBatch || job.Batch != nil, w.HasTraits || job.Traits != nil
	}
	return found, nil
}

func (w *World) indexQueues(given []QueueSpec, named []string) error {
	index := map[string]int32{}
	for _, queue := range given {
		if _, twice := index[queue.Name]; twice {
			return fmt.Errorf("queue %q is defined twice", queue.Name)
		}
		index[queue.Name] = 0
	}
	w.Queues = slices.Clone(given)
	for _, name := range append([]string{"root", "default"}, named...) {
		if _, known := index[name]; !known {
			index[name] = 0
			w.Queues = append(w.Queues, QueueSpec{Name: name})
		}
	}
	slices.SortFunc(w.Queues, func(a, b QueueSpec) int { return strings.Compare(a.Name, b.Name) })
	for i := range w.Queues {
		queue := &w.Queues[i]
		index[queue.Name] = int32(i)
		queue.Weight = cmp.Or(queue.Weight, 1)
		if queue.Name != "root" {
			queue.Parent = cmp.Or(queue.Parent, "root")
		}
	}
	sorted := make([]int32, len(named))
	for number, name := range named {
		sorted[number] = index[name]
	}
	for i, number := range w.jobQueue {
		w.jobQueue[i] = sorted[number]
	}
	return w.checkAncestry(index)
}

// indexTemplates numbers the distinct templates and gives each role its number.
func (w *World) indexTemplates() []usedTemplate {
	var templates []usedTemplate
	// A map with a pointer for its key is much the faster, so there is one for each
	// value of the rest of the key.
	indexes, last := map[shapeKey]map[*Template]int32{{}: {}}, shapeKey{}
	index := indexes[last]
	grouped := slices.ContainsFunc(w.Queues, func(q QueueSpec) bool { return q.NodeGroups != nil || q.Name == NoQueue })
	reachOf := w.Speeds.reaches()
	w.firstRole = make([]int32, len(w.Jobs))
	w.roleShape = make([]int32, 0, len(w.Jobs))
	for i := range w.Jobs {
		w.firstRole[i] = int32(len(w.roleShape))
		var pods int32
		for r := range w.Jobs[i].Roles {
			pods += w.Jobs[i].Roles[r].Replicas
		}
		key := shapeKey{distinctNodes: w.Jobs[i].DistinctNodes && pods > 1}
		if reachOf != nil {
			key.reach = reachOf(&w.Jobs[i], pods)
		}
		if grouped {
			key.queue = w.jobQueue[i]
		}
		if key != last {
			indexes[last] = index
			if indexes[key] == nil {
				indexes[key] = map[*Template]int32{}
			}
			index, last = indexes[key], key
		}
		for r := range w.Jobs[i].Roles {
			role := &w.Jobs[i].Roles[r]
			id, known := index[role.Template]
			if !known {
				id = int32(len(templates))
				index = list.Foresee(index, i, len(w.Jobs))
				index[role.Template] = id
				if len(templates) == cap(templates) {
					templates = slices.Grow(templates, len(templates)) // append would copy far more
				}
				templates = append(templates, usedTemplate{shapeKey: key, template: role.Template})
			}
			templates[id].roles++
			templates[id].pods += int(role.Replicas)
			w.roleShape = append(w.roleShape, id)
		}
	}
	return templates
}

func (w *World) nameResources(templates []usedTemplate, minimums []*Amounts) {
	w.Resources = []string{CPU: "cpu", Memory: "memory", Pods: "pods"}
	name := func(amounts Amounts) {
		for _, amount := range amounts {
			if amount.Value > 0 && !slices.Contains(w.Resources, amount.Resource) {
				w.Resources = append(w.Resources, amount.Resource)
			}
		}
	}
	for i := range w.Nodes {
		name(w.Nodes[i].Capacity)
	}
	for _, key := range templates {
		name(key.template.Requests)
	}
	for _, stated := range minimums {
		name(*stated)
	}
	for i := range w.Queues {
		name(w.Queues[i].Guarantee)
		name(w.Queues[i].Deserved)
	}
	slices.Sort(w.Resources[Pods+1:])
}
