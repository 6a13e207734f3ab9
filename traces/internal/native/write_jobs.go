package native

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// A roleRow is one row of jobs.csv.
type roleRow struct {
	job  *sim.JobSpec
	role *sim.RoleSpec
	*sim.Constraints
}

// WriteJobs writes jobs.csv, and returns what it could not hold.
func WriteJobs(w io.Writer, jobs []sim.JobSpec) ([]string, error) {
	rows := make([]roleRow, 0, len(jobs))
	unconstrained := &sim.Constraints{}
	for j := range jobs {
		for r := range jobs[j].Roles {
			role := &jobs[j].Roles[r]
			rows = append(rows, roleRow{&jobs[j], role, cmp.Or(role.Template.Constraints, unconstrained)})
		}
	}
	return describeLosses("jobs.csv", "rows", rows, jobLosses()), writeTable(w, rows, jobColumns(rows))
}

func jobColumns(rows []roleRow) []column[roleRow] {
	unit := submitUnit(rows)
	return slices.Concat(
		[]column[roleRow]{
			{"job", always, func(r roleRow) string { return table.Guard(r.job.Name) }},
			{"submit", always, func(r roleRow) string { return cell.FormatSeconds(r.job.Submit) + unit }},
			{"duration", always, func(r roleRow) string { return cell.FormatSeconds(r.role.Duration) }},
			{"estimate", "", func(r roleRow) string { return optionalTime(r.job.Estimate) }},
			{"queue", "default", func(r roleRow) string { return table.Guard(cmp.Or(r.job.Queue, "default")) }},
			{"user", "", func(r roleRow) string { return table.Guard(r.job.User) }},
			{"priority", "0", func(r roleRow) string { return strconv.Itoa(int(r.job.Priority)) }},
			{"role", "main", func(r roleRow) string { return table.Guard(r.role.Name) }},
			{"replicas", "1", func(r roleRow) string { return strconv.Itoa(int(r.role.Replicas)) }},
			{"min_available", "", func(r roleRow) string {
				if r.role.MinAvailable == r.role.Replicas && r.role.Parallelism == 0 {
					return ""
				}
				return strconv.Itoa(int(r.role.MinAvailable))
			}},
			{"job_min_available", "", func(r roleRow) string {
				if rolesGiveMinimum(r.job) {
					return ""
				}
				return strconv.Itoa(int(r.job.MinAvailable))
			}},
		},
		resourceColumns(rows, func(r roleRow) sim.Amounts { return r.role.Template.Requests }, nil),
		[]column[roleRow]{
			{"node_selector", "", func(r roleRow) string {
				if r.NodeSelector == nil {
					return ""
				}
				return r.NodeSelector.String()
			}},
			{"tolerations", "", func(r roleRow) string { return cell.FormatTolerations(r.Tolerations) }},
			{"distinct_nodes", "false", func(r roleRow) string { return strconv.FormatBool(r.job.DistinctNodes) }},
			{"together", "false", func(r roleRow) string { return strconv.FormatBool(r.job.Together) }},
			{"shared_work", "false", func(r roleRow) string { return strconv.FormatBool(r.job.SharesWork) }},
			{"plain_pods", "false", func(r roleRow) string { return strconv.FormatBool(r.job.PlainPods) }},
			{"delay", "", func(r roleRow) string { return optionalTime(r.role.Delay) }},
			{"parallelism", "", func(r roleRow) string {
				if r.role.Parallelism == 0 {
					return ""
				}
				return strconv.Itoa(int(r.role.Parallelism))
			}},
			{"roleless", "false", func(r roleRow) string { return strconv.FormatBool(r.role.Roleless) }},
			{"preemptable", "true", func(r roleRow) string { return strconv.FormatBool(!r.role.Unpreemptable) }},
			{"recorded_wait", "", func(r roleRow) string {
				if !r.job.HasRecordedWait {
					return ""
				}
				return cell.FormatSeconds(r.job.RecordedWait)
			}},
			{"cut_off", "false", func(r roleRow) string { return strconv.FormatBool(r.job.CutOff) }},
		},
		traitColumns(rows))
}

// submitUnit returns "s" if the submit times would otherwise look like dates.
func submitUnit(rows []roleRow) string {
	counting := cell.CountingOf(func(yield func(string) bool) {
		for _, r := range rows {
			if !yield(cell.FormatSeconds(r.job.Submit)) {
				return
			}
		}
	})
	if counting == cell.InSeconds {
		return ""
	}
	return "s"
}

// rolesGiveMinimum reports whether a job needs just its roles' minimums, and has the pods for them.
func rolesGiveMinimum(job *sim.JobSpec) bool {
	left := job.MinAvailable
	for i := range job.Roles {
		role := &job.Roles[i]
		if role.Replicas < max(role.MinAvailable, 1) {
			return false
		}
		left -= role.MinAvailable
	}
	return left == 0
}

func jobLosses() []loss[roleRow] {
	return []loss[roleRow]{
		{"a job's own minimum resources", func(r roleRow) bool { return r.job.MinResources != nil }},
		{"what Slurm's scheduler reads of a job, such as its account and QOS", func(r roleRow) bool { return r.job.Batch != nil }},
		{"a dependency on a job with a comma in its name", func(r roleRow) bool {
			return slices.ContainsFunc(r.job.After(), func(name string) bool { return strings.Contains(name, ",") })
		}},
		{"sla waiting times", func(r roleRow) bool { return r.job.MaxWait != 0 }},
		{"pods' own names and times", func(r roleRow) bool { return r.role.Pods != nil }},
		{"that pods start in order", func(r roleRow) bool { return r.role.Ordered }},
		{"that a job was already running", func(r roleRow) bool { return r.job.Underway }},
		{"a priority other than the job's", func(r roleRow) bool { return r.role.Priority != r.job.Priority }},
		{"preemptionPolicy: Never", func(r roleRow) bool { return r.role.NeverPreempts }},
		{"that pods are critical", func(r roleRow) bool { return r.role.Critical }},
		{"that only a limit implies a request", func(r roleRow) bool { return r.role.Template.Declared != nil }},
		{"what scoring assumes of each container", func(r roleRow) bool { return r.role.Template.Assumed != nil }},
		{"resources whose names have no domain", func(r roleRow) bool { return slices.ContainsFunc(r.role.Template.Requests, hasNoColumn) }},
		{"affinity", func(r roleRow) bool { return r.Affinity != nil }},
		{"topology spread", func(r roleRow) bool { return len(r.Spread) > 0 }},
		{"the default topology spread", func(r roleRow) bool { return r.Owner != nil }},
		{"disruption budgets", func(r roleRow) bool { return len(r.Budgets) > 0 }},
		{"schedulerName", func(r roleRow) bool { return r.Scheduler != "" && r.Scheduler != build.Volcano }},
		{"host ports", func(r roleRow) bool { return len(r.HostPorts) > 0 }},
		{"images", func(r roleRow) bool { return len(r.Images) > 0 }},
		{"pods' labels and namespaces", func(r roleRow) bool { return len(r.Labels) > 0 || r.Namespace != "" }},
	}
}
