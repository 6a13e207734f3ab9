// Package shortcut names the ways in which a run skips work whose result it can foresee.
// None changes a result. Tests turn them off one by one, and count how often each is taken.
package shortcut

// An ID is one shortcut. docs/performance.md gives its gain, and the file that describes it.
type ID uint8

// The shortcuts.
const (
	QueueTotals ID = iota
	JobPool
	IdleCycles
	IdleEvictions
	Classes
	Formulas
	Rankings
	Shortlists
	GPUPool
	LazyFilters
	RareShapes
	ScoreMemos
	QueueRoom
	Slots
	LaneFloors
	FleetFloors
	FreshJobs
	LocalOrders
	LabelIndex
	NarrowClasses
	Traits
	Domains
	Sheets
	GroupedSheets
	LaterLists
	LoneQueues
	HierarchyTotals
	AmpleResources
	Nominees
	Rosters
	AllocateReplay
	Candidates
	ReclaimableQueues
	HopelessJobs
	FailedSearch
	PreemptReplay
	KubeBatches
	KubeFailures
	BatchVacancies
	BatchRefusals
	BatchPlans
	BatchIdle
	SlurmRoom
	SlurmForecasts
	SlurmLookahead
	SlurmDistantEnds
	JobRanks
	PreemptiveLots
	KubeSieves
	Backlogs
	OwnFilters
	Count
)

func (id ID) String() string {
	return [Count]string{
		"QueueTotals", "JobPool", "IdleCycles", "IdleEvictions", "Classes", "Formulas", "Rankings", "Shortlists", "GPUPool",
		"LazyFilters", "RareShapes", "ScoreMemos", "QueueRoom", "Slots", "LaneFloors", "FleetFloors", "FreshJobs", "LocalOrders",
		"LabelIndex", "NarrowClasses", "Traits", "Domains", "Sheets", "GroupedSheets", "LaterLists", "LoneQueues", "HierarchyTotals",
		"AmpleResources", "Nominees", "Rosters", "AllocateReplay", "Candidates", "ReclaimableQueues", "HopelessJobs", "FailedSearch",
		"PreemptReplay", "KubeBatches", "KubeFailures", "BatchVacancies", "BatchRefusals", "BatchPlans", "BatchIdle", "SlurmRoom",
		"SlurmForecasts", "SlurmLookahead", "SlurmDistantEnds", "JobRanks", "PreemptiveLots", "KubeSieves", "Backlogs", "OwnFilters",
	}[id]
}

// A Set is one run's shortcuts. The zero value has all of them on.
type Set struct {
	Off  [Count]bool
	Hits [Count]int64
}

// None returns a set with every shortcut off.
func None() *Set {
	var s Set
	for id := range Count {
		s.Off[id] = true
	}
	return &s
}

// On reports whether the run may take the shortcut.
func (s *Set) On(id ID) bool { return !s.Off[id] }

// Hit counts a use of the shortcut.
func (s *Set) Hit(id ID) { s.Hits[id]++ }
