package sim

// Options are the settings of a run that are not the scheduler's.
type Options struct {
	// Seed, if not nil, makes the run draw lots among tied nodes and score only
	// Volcano's rotating sample of a fleet of over 100 nodes.
	Seed *uint64
	// ScoreAllNodes turns off the sample in a seeded run.
	ScoreAllNodes bool
	// ShareGPUs tracks each GPU. A request of under one is then a share of a single
	// device, and whole GPUs must be wholly free.
	ShareGPUs bool
	// DropWaiting drops every job that does not start as it arrives.
	DropWaiting bool
	// Exhaustive turns every shortcut off. The results are the same.
	Exhaustive bool
	// Grace is how long an evicted pod holds its resources.
	Grace Time
	// Checkpoint, if not 0, is how often a pod saves its work.
	Checkpoint Time
	// Progress, if set, is told now and then how many jobs have finished.
	Progress func(finished int)
	Observer Observer
}
