package traces

import (
	"regexp"

	"github.com/scoria-sim/scoria/traces/internal/slurm"
)

// A foreignFormat is one that users have at hand, but that Scoria does not read.
type foreignFormat struct {
	// pattern matches the start of a file.
	pattern string
	// advice names the format, and says how to get one that is read.
	advice string
}

const (
	nodesAdvice = "for the fleet, run:\n  scontrol show node > nodes.txt"
	// tableAdvice follows a command that writes the columns of tableHeader.
	tableHeader = `BEGIN {print "submit,start,end,cpu,user,queue"} `
	tableAdvice = " > history.csv\nand give: --trace history.csv --map submit=submit,start=start,end=end,cpu=cpu,user=user,queue=queue"
	lsfAdvice   = "make a table of LSF's accounting file:\n" +
		`  awk -v OFS=, '` + tableHeader + `$1 ~ /^"JOB_FINISH"/ && $11 {print $8, $11, $3, $7, $12, $13}' lsb.acct` + tableAdvice
	gridEngineAdvice = "make a table of Grid Engine's accounting file:\n" +
		`  awk -F: -v OFS=, '` + tableHeader + `!/^#/ && $9 && $10 {print $9, $10, $11, $35, $4, $1}' accounting` + tableAdvice +
		"\nIf the times have 13 digits, add :ms after each of their three columns."
)

func foreignFormats() []foreignFormat {
	return []foreignFormat{
		{
			`(?m)^\s*JobId=\d+ `,
			"this is the output of scontrol show job, or a log of completed jobs, which Scoria does not read; " + slurm.Advice,
		},
		{
			`JOBID.*NODELIST|^\s*\{(?s:.*)"job_state"\s*:`,
			"this is the output of squeue, which has no finished jobs; " + slurm.Advice,
		},
		{
			`^\s*(.*\|)?\d[\d_+]*\|(.*\|)?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\|`,
			"this looks like the output of sacct with --noheader, so its columns are not known; " + slurm.Advice,
		},
		{
			`\b(HOSTNAMES|NODELIST)\b.*\b(AVAIL|CPUS|PARTITION)\b|\b(AVAIL|CPUS|PARTITION)\b.*\b(HOSTNAMES|NODELIST)\b`,
			"this is the output of sinfo, which Scoria does not read; " + nodesAdvice,
		},
		{
			`^\s*Job Id: \S+\s+Job_Name = `,
			"this is the output of qstat -f, which Scoria does not read; give PBS's accounting log, from server_priv/accounting",
		},
		{
			`^\s*\S+\s+(Mom|state) = (?s:.*)\s(np|pcpus|resources_available\.ncpus) = `,
			"this is the output of pbsnodes, which Scoria does not read; write the fleet as a table with the columns name, cpu and memory",
		},
		{
			`(?m)^"JOB_[A-Z_]+" "\d|^Job <\d+(\[\d+\])?>, |^JOBID +USER +STAT +QUEUE +FROM_HOST`,
			"this is from LSF, which Scoria does not read; " + lsfAdvice,
		},
		{
			`(?m)^([^:\n]*:){5}\d+:[^:\n]*:-?\d+:\d+:\d{10,}:\d{10,}:|^={20,}\s+qname `,
			"this is from Grid Engine, which Scoria does not read; " + gridEngineAdvice,
		},
	}
}

// foreignAdvice returns what to tell the user of a foreign format, or "" if the file is not of one.
func foreignAdvice(head []byte) string {
	for _, f := range foreignFormats() {
		if regexp.MustCompile(f.pattern).Match(head) {
			return f.advice
		}
	}
	return ""
}
