package swf

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/traces/internal/input"
)

// A part is the record of one stretch for which a job ran. A log may have a record
// of the whole job as well, before or after its parts, so they wait until the end.
type part struct {
	at     input.Place
	fields record
	queue  string
}

func (r *Reader) joinParts() error {
	slices.SortStableFunc(r.parts, func(a, b part) int { return cmp.Compare(a.fields[jobNumber], b.fields[jobNumber]) })
	for rest := r.parts; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].fields[jobNumber] == rest[0].fields[jobNumber] {
			count++
		}
		if err := r.join(rest[:count]); err != nil {
			return rest[0].at.Wrap(err)
		}
		rest = rest[count:]
	}
	return nil
}

// join makes one job of its parts, unless it has a record of its own. Only the
// first part has the submit time, and only the last says how the job ended.
func (r *Reader) join(parts []part) error {
	first, whole := parts[0], parts[0].fields
	for _, p := range parts[1:] {
		whole[status] = p.fields[status]
		if p.fields[runTime] != unknown {
			whole[runTime] = max(whole[runTime], 0) + p.fields[runTime]
		}
	}
	reason := whole.lack()
	if _, summed := r.set.FindJob(label(whole[jobNumber])); summed {
		reason = "parts of a job that has a record of its own"
	} else if reason != "" {
		first.at.NoteGap(input.LeftOut, reason, "")
		r.set.NoteAbsent(label(whole[jobNumber]))
	}
	for _, p := range parts {
		if reason != "" {
			p.at.File.Skip(reason)
		} else {
			p.at.File.Used++
		}
	}
	if reason != "" {
		return nil
	}
	return r.add(first.at, &whole, first.queue)
}
