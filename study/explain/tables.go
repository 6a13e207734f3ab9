package explain

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/table"
)

// A Report is a [Pod], a [Job], an [Overview] or the difference of two runs. JSON can hold it, and CSV its main table.
type Report interface{ Table() table.Table }

// Table returns the waiting time by queue and blocker.
func (o *Overview) Table() table.Table {
	var queues []string
	var rows []BlockerTime
	for _, queue := range o.Waits.Queues {
		for _, cause := range queue.Causes {
			for _, blocker := range cause.Blockers {
				queues, rows = append(queues, queue.Queue), append(rows, blocker)
			}
		}
	}
	columns := append([]table.Column{table.Text("queue", func(i int) string { return queues[i] })},
		blockerColumns(func(i int) Blocker { return rows[i].Blocker })...)
	return table.Table{Rows: len(rows), Columns: append(columns,
		table.Float("seconds", func(i int) float64 { return rows[i].Seconds }),
		table.Bool("sampled", func(int) bool { return o.Waits.Samples > 0 }))}
}

// Table returns the spans of the wait.
func (j *Job) Table() table.Table {
	return table.Table{Rows: len(j.Spans), Columns: append([]table.Column{
		table.Float("start", func(i int) float64 { return j.Spans[i].Start }),
		table.Float("end", func(i int) float64 { return j.Spans[i].End }),
	}, blockerColumns(func(i int) Blocker { return j.Spans[i].Blocker })...)}
}

func blockerColumns(at func(int) Blocker) []table.Column {
	return []table.Column{
		table.Text("cause", func(i int) string { return at(i).Cause }),
		table.Text("detail", func(i int) string { return at(i).Detail }),
		table.Text("plugin", func(i int) string { return at(i).Plugin }),
		table.Text("limiting_queue", func(i int) string { return at(i).Queue }),
	}
}

// Table returns every candidate's scores.
func (r *Pod) Table() table.Table {
	var nodes []string
	var scores []Score
	if r.Stay > 0 {
		for _, c := range r.Decision.Candidates {
			nodes, scores = append(nodes, slices.Repeat([]string{c.Node}, len(c.Scores))...), append(scores, c.Scores...)
		}
	}
	return table.Table{Rows: len(scores), Columns: []table.Column{
		table.Text("node", func(i int) string { return nodes[i] }),
		table.Text("term", func(i int) string { return scores[i].Term }),
		table.Float("raw", func(i int) float64 { return scores[i].Raw }),
		table.Float("normalized", func(i int) float64 { return scores[i].Normalized }),
		table.Float("weight", func(i int) float64 { return scores[i].Weight }),
		table.Float("weighted", func(i int) float64 { return scores[i].Weighted }),
	}}
}
