// Package world has a run's inputs and its outcome: the specs of nodes, jobs and queues, the
// [World] that they are compiled into, and the [Record].
//
// Invariants: a World never changes once it is made. Times and amounts are integers, and small
// enough that no sum of them overflows. Nodes, jobs, queues, shapes and resources each have a
// dense index.
package world

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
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
	// Elastic is set if some job has more pods than its minimum.
	Elastic bool
	// HasLatePods is set if some pod may arrive after its job, and HasTogether if some job has
	// several pods that work together.
	HasLatePods, HasTogether bool
	// HasSharedWork is set if some job [JobSpec.SharesWork].
	HasSharedWork bool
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
	if !slices.IsSortedFunc(jobs, bySubmit) {
		w.Jobs = slices.Clone(jobs)
		slices.SortStableFunc(w.Jobs, bySubmit)
	}
	if err := w.checkJobs(); err != nil {
		return nil, err
	}
	if err := w.indexQueues(queues); err != nil {
		return nil, err
	}
	var mistake *DependencyError
	if w.dependents, mistake = Dependents(w.Jobs); mistake != nil {
		return nil, mistake
	}
	if len(speeds) > 0 {
		var err error
		if w.Speeds, err = compileSpeeds(speeds, nodes); err != nil {
			return nil, err
		}
	}
	templates := w.indexTemplates()
	w.nameResources(templates)
	w.compileShapes(templates)
	w.capacity = make([]Vector, len(nodes))
	for i := range nodes {
		w.capacity[i] = w.Vector(nodes[i].Capacity)
	}
	return w, w.checkTotals()
}

func bySubmit(a, b JobSpec) int {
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

func (w *World) indexQueues(given []QueueSpec) error {
	index := map[string]int32{}
	for _, queue := range given {
		if _, twice := index[queue.Name]; twice {
			return fmt.Errorf("queue %q is defined twice", queue.Name)
		}
		index[queue.Name] = 0
	}
	w.Queues = slices.Clone(given)
	imply := func(name string) {
		if _, known := index[name]; !known {
			index[name] = 0
			w.Queues = append(w.Queues, QueueSpec{Name: name})
		}
	}
	imply("root")
	imply("default")
	for i := range w.Jobs {
		imply(cmp.Or(w.Jobs[i].Queue, "default"))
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
	w.jobQueue = make([]int32, len(w.Jobs))
	for i := range w.Jobs {
		w.jobQueue[i] = index[cmp.Or(w.Jobs[i].Queue, "default")]
	}
	return w.checkAncestry(index)
}

// indexTemplates numbers the distinct templates and gives each role its number.
func (w *World) indexTemplates() []shapeKey {
	var templates []shapeKey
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
			role := &w.Jobs[i].Roles[r]
			pods, w.HasLatePods = pods+role.Replicas, w.HasLatePods || role.Prompt() < role.Replicas
		}
		w.HasTogether = w.HasTogether || pods > 1 && w.Jobs[i].Together
		w.Elastic = w.Elastic || pods > w.Jobs[i].MinAvailable
		key := shapeKey{distinctNodes: w.Jobs[i].DistinctNodes && pods > 1}
		w.HasSharedWork = w.HasSharedWork || w.Jobs[i].SharesWork
		if reachOf != nil {
			key.reach = reachOf(&w.Jobs[i], pods)
		}
		if grouped {
			key.queue = w.jobQueue[i]
		}
		if key != last {
			if indexes[key] == nil {
				indexes[key] = map[*Template]int32{}
			}
			index, last = indexes[key], key
		}
		for r := range w.Jobs[i].Roles {
			template := w.Jobs[i].Roles[r].Template
			id, known := index[template]
			if !known {
				id = int32(len(templates))
				index[template] = id
				templates = append(templates, shapeKey{template, key.distinctNodes, key.queue, key.reach})
			}
			w.roleShape = append(w.roleShape, id)
		}
	}
	return templates
}

func (w *World) nameResources(templates []shapeKey) {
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
	for i := range w.Jobs {
		if stated := w.Jobs[i].MinResources; stated != nil {
			name(*stated)
		}
	}
	for i := range w.Queues {
		name(w.Queues[i].Guarantee)
		name(w.Queues[i].Deserved)
	}
	slices.Sort(w.Resources[Pods+1:])
}
