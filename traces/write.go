package traces

import (
	"io"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/kube/cluster"
	"github.com/scoria-sim/scoria/traces/internal/native"
	"github.com/scoria-sim/scoria/traces/internal/swf"
)

// WriteNodes writes nodes.csv. It returns a line for each thing that the format
// cannot hold; with none, [Load] reads back the same nodes.
func WriteNodes(w io.Writer, nodes []sim.NodeSpec) (lost []string, err error) {
	return native.WriteNodes(w, nodes)
}

// WriteJobs writes jobs.csv. It returns a line for each thing that the format
// cannot hold; with none, [Load] reads back the same jobs.
func WriteJobs(w io.Writer, jobs []sim.JobSpec) (lost []string, err error) {
	return native.WriteJobs(w, jobs)
}

// WriteSpeeds writes speeds.csv.
func WriteSpeeds(w io.Writer, speeds []sim.Speed) error { return native.WriteSpeeds(w, speeds) }

// WriteGaps writes the gaps of files as comments to follow [WriteJobs]. [Load] reads
// them back, so that a converted trace claims no more than its source.
func WriteGaps(w io.Writer, files []File) error {
	var gaps []Gap
	for _, file := range files {
		gaps = append(gaps, file.Gaps...)
	}
	return native.WriteGaps(w, gaps)
}

// WriteSWF writes what became of jobs in the Standard Workload Format. Ran has
// each job's first start and last end, which are [sim.Never] if they did not come.
func WriteSWF(w io.Writer, nodes []sim.NodeSpec, jobs []sim.JobSpec, ran []sim.Span) error {
	return swf.Write(w, nodes, jobs, ran)
}

// WriteQueues writes queues.yaml, which holds all that there is to a queue but its Account.
func WriteQueues(w io.Writer, queues []sim.QueueSpec) error { return cluster.WriteQueues(w, queues) }
