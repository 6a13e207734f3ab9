package slurm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/jsonstream"
)

// isJSON reports whether sacct ran with --json.
func isJSON(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte{'{'}) && bytes.Contains(head, []byte(`"jobs"`)) &&
		regexp.MustCompile(`"(allocation_nodes|submission)"\s*:|"openapi\\?/(dbv|slurmdbd)`).Match(head)
}

// jsonRows gives the jobs of sacct --json as the rows that sacct -P would print,
// so that the same rules hold for both.
type jsonRows struct {
	stream *jsonstream.Stream
	next   func() ([]string, int, bool)
	// stop must be called once the rows are no longer needed.
	stop func()
	odd  build.OddRecords
}

func newJSONRows(file *input.File) *jsonRows {
	r := &jsonRows{stream: jsonstream.New(file)}
	r.next, r.stop = iter.Pull2(r.all)
	return r
}

func (r *jsonRows) Next() ([]string, int, error) {
	if cells, line, more := r.next(); more {
		return cells, line, nil
	}
	return nil, 0, io.EOF
}

// err returns what ended the rows early, if anything did.
func (r *jsonRows) err() error { return cmp.Or(r.stream.Err(), r.odd.Err()) }

func (r *jsonRows) all(yield func([]string, int) bool) {
	if !yield(strings.Fields(jsonHeader), 1) {
		return
	}
	for r.stream.More() { // exports may have been joined
		for key := range r.stream.Fields() {
			if key != "jobs" {
				r.stream.Skip()
				continue
			}
			for at := range r.stream.Items() {
				var job jsonJob
				if err := job.read(r.stream); r.odd.Note(at, err) {
					build.LeaveOut(at, build.Unreadable)
				} else if r.stream.Err() != nil || !yield(job.cells(), at.Line) {
					return
				}
			}
		}
	}
}

type jsonJob struct {
	id                                                      number
	cluster, user, group, account, partition, qos, features word
	array                                                   struct {
		Job  number `json:"job_id"`
		Task number `json:"task_id"`
	}
	het struct {
		Job    number `json:"job_id"`
		Offset number `json:"job_offset"`
	}
	state       struct{ Current word }
	reservation struct{ Name word }
	time        struct{ Submission, Eligible, Start, End, Elapsed, Suspended, Limit number }
	tres        struct{ Allocated, Requested tresList }
}

// read goes field by field, since a job's steps may be too many to hold.
func (j *jsonJob) read(stream *jsonstream.Stream) (err error) {
	fields := map[string]any{
		"job_id": &j.id, "array": &j.array, "het": &j.het, "state": &j.state, "time": &j.time, "tres": &j.tres,
		"cluster": &j.cluster, "user": &j.user, "group": &j.group, "account": &j.account, "partition": &j.partition,
		"qos": &j.qos, "constraints": &j.features, "reservation": &j.reservation,
	}
	for key := range stream.Fields() {
		switch field := fields[key]; {
		case field != nil:
			if bad := stream.Decode(field); bad != nil && err == nil {
				err = fmt.Errorf("%s: %w", key, bad)
			}
		case key == "steps":
			for range stream.Items() {
				stream.Skip()
			}
		default:
			stream.Skip()
		}
	}
	return err
}

const jsonHeader = `JobID Cluster User Group Account Partition QOS State Submit Eligible Start End
	ElapsedRaw TimelimitRaw AllocTRES ReqTRES Reservation Constraints`

func (j *jsonJob) cells() []string {
	id, t := j.id.String(), j.time
	switch {
	case j.array.Job.value > 0 && j.array.Task.set:
		id = j.array.Job.String() + "_" + j.array.Task.String()
	case j.het.Job.value > 0 && j.het.Offset.set:
		id = j.het.Job.String() + "+" + j.het.Offset.String()
	}
	// Up to Slurm 22.05, the field start holds the time at which the job became eligible.
	if start := t.End.value - t.Elapsed.value - t.Suspended.value; t.Start == t.Eligible && t.Elapsed.set && start > t.Start.value {
		t.Start = number{start, true}
	}
	return []string{
		id, string(j.cluster), string(j.user), string(j.group), string(j.account), string(j.partition), string(j.qos), string(j.state.Current),
		t.Submission.positive(), t.Eligible.positive(), t.Start.positive(), t.End.positive(), t.Elapsed.String(), t.Limit.positive(),
		j.tres.Allocated.String(), j.tres.Requested.String(), string(j.reservation.Name), string(j.features),
	}
}

// A number is plain, or from Slurm 23.02 on may be an object that says whether it is set.
type number struct {
	value int64
	set   bool
}

func (n *number) UnmarshalJSON(text []byte) (err error) {
	const noValue, infinite = 1<<32 - 2, 1<<32 - 1
	full := struct {
		Number        int64
		Set, Infinite bool
	}{Set: string(text) != "null"}
	if text[0] == '{' {
		err = json.Unmarshal(text, &full)
	} else {
		err = json.Unmarshal(text, &full.Number)
	}
	if full.Set && !full.Infinite && full.Number >= 0 && full.Number != noValue && full.Number != infinite {
		*n = number{full.Number, true}
	}
	return err
}

func (n number) String() string {
	if !n.set {
		return ""
	}
	return strconv.FormatInt(n.value, 10)
}

// positive is for a field in which 0 stands for none.
func (n number) positive() string { return number{n.value, n.value > 0}.String() }

// A word is a string, or the first of a list, as a state is from Slurm 23.11 on.
// Some versions have a meaningless number for a reservation's name, which is left out.
type word string

func (w *word) UnmarshalJSON(text []byte) error {
	switch text[0] {
	case '"':
		return json.Unmarshal(text, (*string)(w))
	case '[':
		var list []string
		err := json.Unmarshal(text, &list)
		*w = word(cmp.Or(list...))
		return err
	}
	return nil
}

type tresList []struct {
	Type, Name string
	Count      json.Number
}

func (l tresList) String() string {
	var items []string
	for _, tres := range l {
		items = append(items, strings.TrimSuffix(tres.Type+"/"+tres.Name, "/")+"="+string(tres.Count))
	}
	return strings.Join(items, ",")
}
