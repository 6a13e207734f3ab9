package kube

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	batch "volcano.sh/apis/pkg/apis/batch/v1alpha1"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/kube/cluster"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// A playback hands a recording's work to a [TraceReader] a part at a time, so that
// only the jobs, and not the objects, of a long history are held at once.
type playback struct {
	*TraceReader
	recording *recording.Recording
	file      *input.File
	// waiting has the pods whose gang is in a later part.
	waiting map[recording.Gang][]ownedPod
	podState
	gaps []sim.Time // their lengths
	// unseen is how many pods like the recorded ones would have come and gone in the gaps.
	unseen float64
}

// An ownedPod is a pod's entry, with its owner's if that is recorded.
type ownedPod struct{ entry, owner *recording.Entry }

const beforeRecording = "ended before the recording began"

// ReadRecording reads the work of a recording. Any other files of the trace must be read first.
func (r *TraceReader) ReadRecording(all *cluster.Recordings, file *input.File) error {
	opened, err := all.Open(file)
	if err != nil {
		return err
	}
	p := &playback{TraceReader: r, recording: opened, file: file, waiting: map[recording.Gang][]ownedPod{}, podState: newPodState()}
	p.began, p.latest = opened.Start, max(p.latest, opened.End)
	p.set.NoteInstant(file.At(0), opened.Start, true)
	if err := p.readCluster(); err != nil {
		return err
	}
	if err := opened.Work(all.Context, p.readPart); err != nil {
		return err
	}
	// What still waits names a gang that the recording lacks.
	for _, gang := range slices.SortedFunc(maps.Keys(p.waiting), recording.Gang.Compare) {
		if err := p.addPods(p.waiting[gang]); err != nil {
			return err
		}
	}
	if err := cmp.Or(p.settleNodes(), p.Finish()); err != nil {
		return err
	}
	p.noteGaps()
	p.began = 0
	return nil
}

// readCluster reads what bears on all the work. Of objects that had one name in turn, the last stands.
func (p *playback) readCluster() error {
	configs := 0
	for _, e := range p.recording.Cluster {
		var err error
		switch e.Kind {
		case recording.NodeKind, recording.QueueKind:
		case recording.GapKind:
			p.gaps = append(p.gaps, e.Until-e.Since)
		case recording.ConfigKind:
			configs++
		case recording.SpecKind:
			p.addSpec(e)
		default:
			err = p.readEntry(e)
		}
		if err != nil {
			return err
		}
	}
	if configs > 1 {
		p.file.At(0).Warnf("config", "the scheduler's configuration changed during the recording, and %s is the last", recording.ConfigFile)
	}
	return nil
}

func (p *playback) readEntry(e *recording.Entry) error {
	o, err := manifest.Parse(p.file, e.Object)
	if err != nil {
		return err
	}
	return o.Wrap(p.read(&api.Object{Object: o, Recorded: true}))
}

func (p *playback) readPart(entries []*recording.Entry) error {
	owners := map[string]*recording.Entry{}
	var gangs []*recording.Entry
	for _, e := range entries {
		switch e.Kind {
		case recording.PodKind:
		case recording.GroupKind, recording.JobKind:
			gangs = append(gangs, e)
		default:
			owners[e.UID] = e
		}
	}
	clear(p.alike)
	clear(p.owners)
	for _, e := range entries {
		if e.Kind != recording.PodKind {
			continue
		}
		pod := []ownedPod{{entry: e}}
		if len(e.Pod.Owners) > 0 {
			pod[0].owner = owners[string(e.Pod.Owners[0].UID)]
		}
		if gang, named := p.recording.GangOf(&e.Pod); named {
			p.waiting[gang] = append(p.waiting[gang], pod...)
		} else if err := p.addPods(pod); err != nil {
			return err
		}
	}
	slices.SortStableFunc(gangs, func(a, b *recording.Entry) int { return cmp.Compare(a.Since, b.Since) })
	for _, e := range gangs {
		if err := p.addGang(e); err != nil {
			return err
		}
	}
	return p.Finish()
}

// addGang adds a PodGroup or a Volcano Job, with the pods that named it in its time.
func (p *playback) addGang(e *recording.Entry) error {
	parsed, err := manifest.Parse(p.file, e.Object)
	if err != nil {
		return err
	}
	o, key := &api.Object{Object: parsed, Recorded: true}, recording.Gang{Kind: e.Kind, Namespace: parsed.Namespace, Name: parsed.Name}
	var pods, later []ownedPod
	for _, pod := range p.waiting[key] {
		if e.Until == 0 || pod.entry.Since <= e.Until {
			pods = append(pods, pod)
		} else {
			later = append(later, pod)
		}
	}
	p.waiting[key] = later
	if later == nil {
		delete(p.waiting, key)
	}
	// It was out of the scheduler's hands for as long as all its pods were gated.
	submit, released, ran := e.Since, sim.Never, false
	for _, pod := range pods {
		released, ran = min(released, pod.entry.Released), ran || p.whyNot(pod.entry) == ""
	}
	switch ofJob := len(o.Owners) > 0 && o.Owners[0].Kind == "Job" && e.Kind == recording.GroupKind; {
	case len(pods) == 0 && ofJob && p.recording.Watched(recording.JobKind):
		o.Use() // its Volcano Job says all that it does
		return nil
	case len(pods) == 0 && (e.Until != 0 || e.Since < p.began):
		p.file.Skip("PodGroups and Jobs that had no pod during the recording")
		return nil
	case len(pods) > 0 && !ran:
		o.Use()
		return p.addPods(pods) // which skips them
	case len(pods) > 0:
		submit = max(submit, released)
	}
	jobs, groups := len(p.jobs), len(p.groups)
	if err := o.Wrap(p.read(o)); err != nil {
		return err
	}
	at := new(p.squeeze(submit))
	for _, job := range p.jobs[jobs:] {
		job.submit, job.record = at, record{ran: ran} // its pods have the better times
		if job.created != nil {
			job.created = at
		}
		for i := range pods {
			// A pod that is left out would be given the run time of another.
			if pod := &pods[i].entry.Pod; pod.Ended != 0 && pod.Ended < p.began && pod.Annotations[batch.JobNameKey] != "" {
				pod.Bound, pod.Ended = p.began-1, p.began
			}
		}
	}
	for _, group := range p.groups[groups:] {
		group.submit, group.created = at, at
	}
	return p.addPods(pods)
}

// squeeze moves a time before the recording into the second before it, keeping the order.
// What waited then arrives in that second, and what ran arrives at its start.
func (r *TraceReader) squeeze(t sim.Time) sim.Time {
	if t >= r.began {
		return t
	}
	return r.began - min((r.began-t)/sim.Second+1, sim.Second-1)
}

func (p *playback) noteGaps() {
	if len(p.gaps) == 0 {
		return
	}
	var total sim.Time
	for _, length := range p.gaps {
		total += length
	}
	what := text.Plural(len(p.gaps), "gap") + " of " + text.Duration(total.Seconds())
	if len(p.gaps) > 1 {
		what += " in all"
	}
	p.file.At(0).Warnf("gaps", "the recording has %s, and lacks any pod that came and went meanwhile", what)
	if unseen := int(math.Round(p.unseen)); unseen > 0 {
		p.file.At(0).AddGap(input.Gap{Kind: input.LeftOut, What: "an estimate for the recording's " + strings.TrimPrefix(what, "1 "), Jobs: unseen,
			Remedy: "Supply a recording with shorter gaps."})
	}
}
