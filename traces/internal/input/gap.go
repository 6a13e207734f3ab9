package input

import "slices"

// A GapKind is a way in which a replay falls short of the cluster that a file describes.
type GapKind string

// The kinds of gap.
const (
	// LeftOut is work that took room on the cluster, and is not in the replay.
	// Rows that hold no work, such as a job's steps, are skipped without a gap.
	LeftOut GapKind = "left out"
	// Assumed is work whose run time the file does not give.
	Assumed GapKind = "assumed"
	// Unmodelled is something that work asks for, and that a replay ignores.
	Unmodelled GapKind = "unmodelled"
	// Unrecorded is a resource that nodes have, but whose use the trace cannot show.
	Unrecorded GapKind = "unrecorded"
)

// A Gap counts the jobs that one thing keeps from being replayed as they ran.
type Gap struct {
	Kind GapKind `json:"kind"`
	// What names the thing in a noun phrase, such as "minSuccess" or "a kind that
	// is not read (PyTorchJob)". For Unrecorded, it is the resource.
	What string `json:"what"`
	// Remedy, if there is one, is a sentence that says what to supply.
	Remedy string `json:"remedy,omitempty"`
	Jobs   int    `json:"jobs"`
	// First is the FILE:LINE of the first of them.
	First string `json:"first"`
}

// NoteGap counts one job as having the gap.
func (p Place) NoteGap(kind GapKind, what, remedy string) {
	p.AddGap(Gap{Kind: kind, What: what, Remedy: remedy, Jobs: 1})
}

// AddGap is like [Place.NoteGap] for any number of jobs.
func (p Place) AddGap(gap Gap) {
	f := p.File
	find := func() int {
		return slices.IndexFunc(f.Gaps, func(known Gap) bool { return known.Kind == gap.Kind && known.What == gap.What })
	}
	i := find()
	if i < 0 && len(f.Gaps) >= maxTopics {
		gap.What, gap.Remedy = "other things", ""
		i = find()
	}
	if i >= 0 {
		f.Gaps[i].Jobs += gap.Jobs
		return
	}
	gap.First = p.String()
	f.Gaps = append(f.Gaps, gap)
}
