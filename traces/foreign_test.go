package traces

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	lsfAccounts = `"JOB_FINISH" "10.1" 1735815600 7 1501 33554434 16 1735808400 0 0 1735812000 "ann" "work" "span[ptile=8]" ""
"JOB_FINISH" "10.1" 1735815600 8 1501 33554434 16 1735808400 0 0 0 "ann" "work" "" ""
`
	gridEngineAccounts = `# Version: 8.1.9
work:n1:lab:ann:x:7:sge:0:1735808400:1735812000:1735815600:0:0:3600:1:1:1:0:0:0:0:0:0:0:0:0:0:0:0:0:0:NONE:dept:mpi:16:0:1.0
work:n2:lab:ann:x:7:sge:0:0:1735812000:1735815600:0:0:3600:1:1:1:0:0:0:0:0:0:0:0:0:0:0:0:0:0:NONE:dept:mpi:16:0:1.0
`
)

func TestForeignFormatsAreNamed(t *testing.T) {
	const sacct, scontrol = "sacct -P --allusers", "scontrol show node > nodes.txt"
	for text, want := range map[string][]string{
		"11|ann|work|2025-01-02T09:00:00|2025-01-02T10:00:00|01:00:00|COMPLETED|cpu=16,node=2\n":   {"--noheader", sacct},
		"JobId=11 JobName=x\n   UserId=ann(1000) GroupId=lab(1000)\n":                              {"scontrol show job", sacct},
		"  JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n  11 work x ann R 1:00 1 a\n": {"squeue", sacct},
		"AVAIL|CPUS|MEMORY|HOSTNAMES|STATE|GRES|PARTITION\nup|32|64000|n1|idle|gpu:4|main\n":       {"sinfo", scontrol},
		"PARTITION AVAIL TIMELIMIT NODES STATE NODELIST\nmain* up infinite 4 idle n[1-4]\n":        {"sinfo", scontrol},
		"Job Id: 7.head\n    Job_Name = x\n":                                                       {"qstat -f", "server_priv/accounting"},
		"n1\n     Mom = n1\n     state = free\n     pcpus = 8\n":                                   {"pbsnodes", "name, cpu and memory"},
		"Job <7>, User <ann>, Project <default>\n":                                                 {"LSF", "lsb.acct"},
		strings.Repeat("=", 62) + "\nqname        work\n":                                          {"Grid Engine", "awk"},
	} {
		texts{trace: text}.wantError(t, want...)
		texts{fleet: text}.wantError(t, want...)
	}
}

func TestTheAdviceForLSFAndGridEngineWorks(t *testing.T) {
	if _, err := exec.LookPath("awk"); err != nil {
		t.Skip("needs awk")
	}
	for name, text := range map[string]string{"lsb.acct": lsfAccounts, "accounting": gridEngineAccounts} {
		paths := save(t, name, text)
		_, err := Load(t.Context(), Sources{Trace: paths})
		advice := regexp.MustCompile(`(awk .*)\n.*--trace (\S+) --map (\S+)`).FindStringSubmatch(err.Error())
		if advice == nil {
			t.Fatalf("no advice in %q", err)
		}
		export := exec.CommandContext(t.Context(), "sh", "-c", advice[1])
		export.Dir = filepath.Dir(paths[0])
		if output, err := export.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		in := mustLoad(t, Sources{Trace: []string{filepath.Join(export.Dir, advice[2])}, Map: []string{advice[3]}})
		wantEqual(t, name, jobLines(in), []string{"1 work/ann at 1735808400, 1×[cpu 16000] for 3600, waited 3600"})
	}
}
