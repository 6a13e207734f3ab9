// Package record makes a trace of a Kubernetes cluster, by watching it or from
// what Prometheus has kept. It is the only part of Scoria that opens a connection.
package record

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// An Output says where a recording goes, and who hears of its course.
type Output struct {
	Dir       string
	Anonymize bool
	// Note is told, in a sentence, of whatever the user should know.
	Note func(sentence string)
}

// A Summary says what one call has recorded.
type Summary struct {
	// Start and End are those of the whole recording.
	Start, End time.Time
	// Pods counts those that this call was the first to see.
	Pods, Nodes, Gaps int
}

// A recorder is what both sources share.
type recorder struct {
	*recording.Writer
	*filter
	note    func(string)
	summary Summary
}

func (o Output) open(origin recording.Origin) (r *recorder, err error) {
	var names anonymizer
	if o.Anonymize {
		if names, err = loadKey(o.Dir); err != nil {
			return nil, err
		}
	}
	r = &recorder{note: o.Note}
	if r.filter, err = newFilter(names); err != nil {
		return nil, err
	}
	origin.Key = names.fingerprint()
	if origin.Cluster != "" {
		origin.Cluster = names.hash(origin.Cluster)
	}
	r.Writer, err = recording.Create(o.Dir, origin)
	return r, err
}

func (r *recorder) close() (Summary, error) {
	r.summary.Start, r.summary.End, r.summary.Nodes = date(r.Start), date(r.End), len(r.Live(recording.NodeKind))
	return r.summary, r.Close()
}

func (r *recorder) noteGap(from, until sim.Time) {
	r.Put(recording.Entry{Kind: recording.GapKind, Since: from, Until: until})
	r.summary.Gaps++
	r.note("There is a gap from " + date(from).Format(time.RFC3339) + " to " + date(until).Format(time.RFC3339) + ": pods that came and went in it are missing.")
}

// encode gives equal values the same text.
func encode(value fields) jsontext.Value {
	text, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // it was decoded from JSON
	return text
}

func instant(t time.Time) sim.Time {
	if t.Unix() <= 0 {
		return 0
	}
	return sim.Time(t.UnixMilli()) * (sim.Second / 1000)
}

func date(t sim.Time) time.Time { return time.UnixMicro(int64(t)).UTC() }
