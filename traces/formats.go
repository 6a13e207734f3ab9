package traces

import (
	"context"
	"slices"

	"github.com/scoria-sim/scoria/traces/internal/batsim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/gavel"
	"github.com/scoria-sim/scoria/traces/internal/google"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/kube"
	"github.com/scoria-sim/scoria/traces/internal/kube/cluster"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
	"github.com/scoria-sim/scoria/traces/internal/mapping"
	"github.com/scoria-sim/scoria/traces/internal/native"
	"github.com/scoria-sim/scoria/traces/internal/openb"
	"github.com/scoria-sim/scoria/traces/internal/pbs"
	"github.com/scoria-sim/scoria/traces/internal/recording"
	"github.com/scoria-sim/scoria/traces/internal/slurm"
	"github.com/scoria-sim/scoria/traces/internal/swf"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// A format is one kind of file for one part of the inputs.
type format struct {
	name string
	part part
	// looks describes the format to someone whose file was not recognised.
	looks     string
	recognise func(head []byte) bool
	read      func(*input.File) error
	// finish, if not nil, runs after the part's last file, for a format whose
	// files refer to each other.
	finish func() error
	// mapped formats heed the user's mapping of columns.
	mapped bool
}

// Recording is the format of a folder that "scoria record" made. Its journal stands for it among the files.
const Recording = "recording"

// anyTable is the format of a table whose columns the user maps.
const anyTable = "table"

const slurmConf = "slurm.conf"

// formats lists the formats, each reading into set, in the order in which they
// are tried: the more particular first.
func formats(ctx context.Context, set *build.Set, jobs, nodes mapping.Mapping, fleetText string) []format {
	tabular := func(name string, p part, looks string, header table.Signature, read func(*table.Table, *build.Set) error) format {
		return format{name: name, part: p, looks: looks, recognise: header.Matches, read: func(file *input.File) error {
			t, err := table.Open(file, header)
			if err != nil {
				return err
			}
			return read(t, set)
		}}
	}
	mapped := func(name string, p part, looks string, shipped mapping.Mapping) format {
		recognise := func(head []byte) bool { return name != anyTable && shipped.Header().Matches(head) }
		return format{name: name, part: p, looks: looks, recognise: recognise, mapped: true, read: func(file *input.File) error {
			if p == fleet {
				return shipped.With(nodes).ReadNodes(file, set)
			}
			return shipped.With(jobs).ReadJobs(file, set)
		}}
	}
	objects := func(p part, looks string, read func(*input.File) error, finish func() error) format {
		return format{name: "kubernetes", part: p, looks: looks + " in YAML or JSON", recognise: manifest.Recognise, read: read, finish: finish}
	}
	queueReader, traceReader := cluster.NewQueueReader(set), kube.NewTraceReader(set)
	recordings := &cluster.Recordings{Context: ctx, Set: set, Queues: queueReader}
	recorded := func(p part, read func(*input.File) error) format {
		return format{name: Recording, part: p, looks: "a folder that 'scoria record' made", recognise: recording.Recognise, read: read}
	}
	records, tasks, machines := swf.NewReader(set), google.NewTaskReader(set), google.NewMachineReader(set)
	slurmNodes, accounts := slurm.NewNodeReader(set), slurm.NewAccountReader(set)
	slurmJobs, pbsLogs, workloads := slurm.NewJobReader(set, slurmNodes), pbs.NewReader(set), batsim.NewReader(set)
	training := gavel.NewReader(set)
	return []format{
		mapped(anyTable, trace, "any table whose columns --map names", mapping.ForJobs()),
		mapped(anyTable, fleet, "any table whose columns --fleet-map names", mapping.ForNodes()),
		recorded(trace, func(file *input.File) error { return traceReader.ReadRecording(recordings, file) }),
		recorded(fleet, recordings.ReadNodes), recorded(queues, recordings.ReadQueues),
		{name: "sacctmgr", part: queues, looks: "the output of sacctmgr -P show assoc or qos, or of sshare -P", recognise: slurm.RecogniseAccounts, read: accounts.Read, finish: accounts.Finish},
		{name: "swf", part: trace, looks: "the Standard Workload Format", recognise: swf.Recognise, read: records.Read, finish: records.Finish},
		{name: "pbs", part: trace, looks: "the accounting log of PBS or Torque", recognise: pbs.Recognise, read: pbsLogs.Read, finish: pbsLogs.Finish},
		{name: "batsim", part: trace, looks: "a Batsim workload", recognise: batsim.Recognise, read: workloads.Read, finish: workloads.Finish},
		{name: "gavel", part: trace, looks: "a trace of Gavel's", recognise: gavel.RecogniseTrace, read: training.ReadTrace},
		{name: "gavel-throughputs", part: speeds, looks: "Gavel's throughputs in JSON", recognise: gavel.RecogniseThroughputs, read: training.ReadThroughputs},
		objects(fleet, "Kubernetes Nodes", (&cluster.NodeReader{Set: set}).Read, nil),
		objects(queues, "Volcano Queues", queueReader.Read, queueReader.Finish),
		objects(trace, "Kubernetes' and Volcano's jobs, PodGroups and pods", traceReader.Read, traceReader.Finish),
		{name: "google2011", part: trace, looks: "Google's task events", recognise: google.RecogniseTasks, read: tasks.Read, finish: tasks.Finish},
		{name: "google2011-machines", part: fleet, looks: "Google's machine events", recognise: google.RecogniseMachines, read: machines.Read, finish: machines.Finish},
		mapped("helios", trace, "a Helios log", mapping.Helios()),
		mapped("acme", trace, "an Acme trace", mapping.Acme()),
		mapped("philly", trace, "a Philly trace", mapping.Philly()),
		mapped("philly-machines", fleet, "Philly's machine list", mapping.PhillyMachines()),
		tabular("openb-pods", trace, "an openb pod list", openb.PodsHeader(), openb.ReadPods),
		tabular("openb-nodes", fleet, "an openb node list", openb.NodesHeader(), openb.ReadNodes),
		{name: "sacct", part: trace, looks: "the output of sacct -P or --json", recognise: slurm.RecogniseJobs, mapped: true, read: func(file *input.File) error {
			return readSacct(file, slurmJobs, jobs)
		}, finish: slurmJobs.Finish},
		{name: "scontrol", part: fleet, looks: "the output of scontrol show node", recognise: slurm.RecogniseNodes, read: slurmNodes.Read, finish: slurmNodes.Finish},
		{name: slurmConf, part: fleet, looks: "slurm.conf", recognise: slurm.RecogniseConf, read: func(file *input.File) error {
			if fleetText != "" {
				return slurmNodes.ReadFleetText(file, fleetText)
			}
			return slurmNodes.ReadConf(file)
		}},
		tabular("scoria-jobs", trace, "a table with the columns job, submit and duration", native.JobsHeader(), native.ReadJobs),
		tabular("scoria-nodes", fleet, "a table with the columns name, cpu and memory", native.NodesHeader(), native.ReadNodes),
		tabular("scoria-speeds", speeds, "a table with the columns profile, gpu_model and speed", native.SpeedsHeader(), native.ReadSpeeds),
	}
}

func readSacct(file *input.File, r *slurm.JobReader, m mapping.Mapping) error {
	for field := range m.Sources {
		if field != "queue" && field != "user" {
			return file.At(0).Errorf("in the output of sacct, only queue and user can be mapped, as in --map queue=Account")
		}
	}
	return r.Read(file, m.Sources["queue"].Column, m.Sources["user"].Column)
}

// Formats returns the names that [Sources].TraceFormat may have.
func Formats() (names []string) {
	for _, f := range slices.Backward(formats(context.Background(), build.NewSet(), mapping.ForJobs(), mapping.ForNodes(), "")) {
		if f.part == trace {
			names = append(names, f.name)
		}
	}
	return names
}

// A part of the inputs is named as its flag is.
type part string

const (
	fleet  part = "fleet"
	trace  part = "trace"
	queues part = "queues"
	speeds part = "speeds"
)

func (p part) items() string {
	return map[part]string{fleet: "nodes", trace: "jobs", queues: "queues", speeds: "speeds"}[p]
}

func (p part) count(set *build.Set) int {
	return map[part]int{fleet: len(set.Nodes), trace: len(set.Jobs), queues: len(set.Queues), speeds: len(set.Speeds)}[p]
}
