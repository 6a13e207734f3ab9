package traces

import (
	"bytes"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/kube"
	"github.com/scoria-sim/scoria/traces/internal/native"
	"github.com/scoria-sim/scoria/traces/internal/openb"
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
	// finish, if not nil, runs after the last file, for a format whose files
	// refer to each other.
	finish func() error
}

// formats lists the formats, each reading into set, in the order in which they
// are tried: the more particular first.
func formats(set *build.Set) []format {
	tabular := func(name string, p part, looks string, header table.Signature, read func(*table.Table, *build.Set) error) format {
		return format{name: name, part: p, looks: looks, recognise: header.Matches, read: func(file *input.File) error {
			t, err := table.Open(file, header)
			if err != nil {
				return err
			}
			return read(t, set)
		}}
	}
	objects := func(p part, looks string, read func(*input.File) error, finish func() error) format {
		return format{name: "kubernetes", part: p, looks: looks + " in YAML or JSON", recognise: kube.Recognise, read: read, finish: finish}
	}
	queueReader, traceReader := kube.NewQueueReader(set), kube.NewTraceReader(set)
	swfReader := swf.NewReader(set)
	return []format{
		{name: "swf", part: trace, looks: "the Standard Workload Format", recognise: swf.Recognise, read: swfReader.Read, finish: swfReader.Finish},
		objects(fleet, "Kubernetes Nodes", func(file *input.File) error { return kube.ReadNodes(file, set) }, nil),
		objects(queues, "Volcano Queues", queueReader.Read, queueReader.Finish),
		objects(trace, "Volcano Jobs, PodGroups and pods", traceReader.Read, traceReader.Finish),
		tabular("openb-pods", trace, "an openb pod list", openb.PodsHeader(), openb.ReadPods),
		tabular("openb-nodes", fleet, "an openb node list", openb.NodesHeader(), openb.ReadNodes),
		tabular("scoria-jobs", trace, "a table with the columns job, submit and duration", native.JobsHeader(), native.ReadJobs),
		tabular("scoria-nodes", fleet, "a table with the columns name, cpu and memory", native.NodesHeader(), native.ReadNodes),
	}
}

// recognise returns the format of a file that was given for a part.
func recognise(all []format, p part, file *input.File) (format, error) {
	if i := slices.IndexFunc(all, func(f format) bool { return f.recognise(file.Head) }); i >= 0 {
		found := all[i]
		if j := slices.IndexFunc(all, func(f format) bool { return f.name == found.name && f.part == p }); j >= 0 {
			return all[j], nil
		}
		return format{}, file.At(0).Errorf("this looks like %s, which --%s reads, but --%s takes %s", found.looks, found.part, p, expected(all, p))
	}
	first, _, _ := bytes.Cut(bytes.TrimSpace(file.Head), []byte{'\n'})
	switch {
	case len(first) == 0:
		return format{}, file.At(0).Errorf("the file is empty")
	case bytes.HasPrefix(first, []byte("PK\x03\x04")):
		return format{}, file.At(0).Errorf("this is a workbook or a zip archive; save the sheet as CSV, or unpack the archive")
	}
	return format{}, file.At(0).Errorf("unknown format, starting with %.80q; --%s takes %s", bytes.TrimSpace(first), p, expected(all, p))
}

func expected(all []format, p part) string {
	var looks []string
	for _, f := range slices.Backward(all) {
		if f.part == p {
			looks = append(looks, f.looks)
		}
	}
	return strings.Join(looks, ", or ")
}

// A part of the inputs is named as its flag is.
type part string

const (
	fleet  part = "fleet"
	trace  part = "trace"
	queues part = "queues"
)

func (p part) items() string {
	return map[part]string{fleet: "nodes", trace: "jobs", queues: "queues"}[p]
}

func (p part) count(set *build.Set) int {
	return map[part]int{fleet: len(set.Nodes), trace: len(set.Jobs), queues: len(set.Queues)}[p]
}
