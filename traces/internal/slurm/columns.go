package slurm

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// Advice ends a message about jobs that cannot be read.
const Advice = "to get all that a replay needs, run:\n" +
	"  sacct -P --allusers --allocations --duplicates --starttime now-30days " +
	"--format JobID,User,Account,Partition,QOS,State,Submit,Eligible,Start,End,Elapsed,Timelimit,AllocTRES,ReqTRES > sacct.txt"

// header has names that hardly any other table has, and then common ones.
func header(common ...string) table.Signature {
	return table.Signature{Need: 2, Unquoted: true, Columns: append(common,
		"JobID", "JobIDRaw", "AllocTRES", "ReqTRES", "NCPUS", "AllocCPUS", "ReqCPUS", "ElapsedRaw", "TimelimitRaw")}
}

func anyHeader() table.Signature {
	return header("JobName", "Partition", "State", "Submit", "Start", "End", "Elapsed")
}

// RecogniseJobs reports whether a file is the output of sacct.
func RecogniseJobs(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte{'\n'})
	// sinfo also prints a partition and a state between bars.
	ofJobs := header("JobName", "Submit", "Start", "End", "Elapsed")
	ofJobs.Need = 1
	return header().Matches(head) || bytes.Contains(first, []byte{'|'}) && anyHeader().Matches(first) && ofJobs.Matches(first) ||
		isAligned(head) || unusualDelimiter(head) != "" || isJSON(head)
}

// isAligned reports whether sacct ran without -P.
func isAligned(head []byte) bool {
	return regexp.MustCompile(`^.*\bJobID\b.*\n-+ -+`).Match(head[:min(len(head), 4096)])
}

// columns are those of sacct's that are read. Where several say the same, each
// is the first that the file has.
type columns struct {
	id, user, queue, partition, state        table.Column
	account, qos                             table.Column
	cluster, reservation, features           table.Column
	submit, eligible, start, end             table.Column
	elapsed, elapsedRaw, limit, limitRaw     table.Column
	allocated, requested, nodeList           table.Column
	cpus, nodes, memory, gres, requestedGRES table.Column
}

// openText opens what sacct -P prints.
func openText(file *input.File) (*table.Table, error) {
	delimiter := unusualDelimiter(file.Head)
	switch {
	case delimiter != "":
		return table.New(file, newDelimitedRows(file, delimiter))
	case isAligned(file.Head):
		return nil, file.At(1).Errorf("sacct cuts its cells short unless it is given -P; %s", Advice)
	case !anyHeader().Matches(file.Head):
		return nil, file.At(1).Errorf("found no header of sacct's; %s", Advice)
	}
	return table.Open(file, anyHeader())
}

// findColumns claims the columns. The queue and the user may be taken from others than the usual.
func findColumns(t *table.Table, queue, user string) (columns, error) {
	// sacct prints a column as often as it is asked for.
	written := slices.Clone(t.Header)
	var repeats []repeat
	for i, name := range written {
		if first := slices.Index(written, name); first < i && name != "" {
			t.Header[i], repeats = "", append(repeats, repeat{first, i})
		}
	}
	first := func(names ...string) (c table.Column) {
		for _, name := range names {
			c = t.Column(name)
			if c.Present() {
				break
			}
		}
		return c
	}
	c := columns{
		id: first("JobID", "JobIDRaw"), state: first("State"), partition: first("Partition"),
		account: first("Account"), qos: first("QOS"),
		cluster: first("Cluster"), reservation: first("Reservation"), features: first("Constraints"),
		queue: first(cmp.Or(queue, "Partition")), user: first(cmp.Or(user, "User"), cmp.Or(user, "UID")),
		submit: first("Submit", "Eligible"), eligible: first("Eligible"), start: first("Start"), end: first("End"),
		elapsed: first("Elapsed"), elapsedRaw: first("ElapsedRaw"), limit: first("Timelimit"), limitRaw: first("TimelimitRaw"),
		allocated: first("AllocTRES"), requested: first("ReqTRES"), nodeList: first("NodeList"),
		cpus: first("AllocCPUS", "NCPUS", "ReqCPUS"), nodes: first("NNodes", "AllocNodes", "ReqNodes"),
		memory: first("ReqMem"), gres: first("AllocGRES"), requestedGRES: first("ReqGRES"),
	}
	if missing := c.missing(queue, user); missing != nil {
		return c, t.Place().Errorf("this output of sacct lacks %s; %s", strings.Join(missing, ", and "), Advice)
	}
	t.Header = written
	t.Mend(func(t *table.Table, rows input.Rows) input.Rows { return mend(t, rows, repeats) })
	return c, t.Err()
}

func (c *columns) missing(queue, user string) (missing []string) {
	need := func(what string, present bool) {
		if !present {
			missing = append(missing, what)
		}
	}
	need("JobID", c.id.Present())
	need("Submit", c.submit.Present())
	need("Elapsed or both Start and End", c.elapsed.Present() || c.elapsedRaw.Present() || c.start.Present() && c.end.Present())
	need("AllocTRES or NCPUS", c.allocated.Present() || c.requested.Present() || c.cpus.Present())
	need(queue, queue == "" || c.queue.Present())
	need(user, user == "" || c.user.Present())
	return missing
}
