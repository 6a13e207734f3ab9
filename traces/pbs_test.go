package traces

import (
	"strings"
	"testing"
)

const (
	pbsEnd = "01/02/2025 11:00:00;E;7.head;user=ann group=lab jobname=x queue=work ctime=1735808400 qtime=1735808400 etime=1735808400 start=1735812000 " +
		"exec_host=n1/0*8+n2/0*8 Resource_List.ncpus=16 Resource_List.nodect=2 Resource_List.walltime=02:00:00 end=1735815600 Exit_status=0\n"
	pbsSample = `01/01/1970 01:00:10;Q;1.s;queue=work
01/01/1970 01:00:20;S;1.s;qtime=10 etime=15 start=20 exec_host=a/0
01/01/1970 01:00:20;S;2[].s;qtime=10 start=20 array_indices=0-1 Resource_List.ncpus=1
01/01/1970 01:00:20;S;2[0].s;qtime=10 start=20 exec_host=a/1
01/01/1970 01:00:21;S;3.s;qtime=11 start=21 exec_host=a/2
01/01/1970 01:00:22;S;4.s;qtime=12 start=22 exec_host=a/3
01/01/1970 01:00:30;R;1.s;qtime=10 etime=15 start=20 exec_host=a/0 end=30
01/01/1970 01:00:31;A;3.s;Job deleted as result of a node's failure
01/01/1970 01:00:32;D;4.s;requestor=ann@login
01/01/1970 01:00:35;E;4.s;qtime=12 start=22 exec_host=a/3 end=35
01/01/1970 01:00:36;E;5.s;qtime=12 start=0 end=36
01/01/1970 01:00:37;L;license;floating license hour:0
01/01/1970 01:00:40;E;6.s;qtime=12 start=22 exec_host=a/4 Resource_List.mem=lots end=40
01/01/1970 01:01:40;E;1.s;account="a user=eve" qtime=10 etime=15 start=50 exec_host=a/0 end=100
`
)

func TestPBS(t *testing.T) {
	in := texts{trace: pbsEnd + pbsEnd}.mustLoad(t)
	wantEqual(t, "jobs", jobLines(in), []string{"7 work/ann at 1735808400, 2×[cpu 8000] for 3600, estimate 7200, waited 3600"})
	wantEqual(t, "format", in.Files[0].Format, "pbs")
	wantEqual(t, "dated, and on distinct nodes", in.Dated && in.Jobs[0].DistinctNodes, true)
	wantEqual(t, "skipped", in.Files[0].Skipped, []Skip{{"repeats of a run", 1}})
	wantEqual(t, "gaps", gapLines(in), nil)
}

func TestPBSRuns(t *testing.T) {
	want := []string{
		"2[0] default/ at 10, 1×[cpu 1000] for 80, waited 10, cut off",
		"3 default/ at 11, 1×[cpu 1000] for 10, waited 10",
		"4 default/ at 12, 1×[cpu 1000] for 13, waited 10",
		"1 default/ at 15, 1×[cpu 1000] for 10, waited 5",
		"1~2 default/ at 30, 1×[cpu 1000] for 50, waited 20",
	}
	in := texts{trace: pbsSample}.mustLoad(t)
	wantEqual(t, "jobs", jobLines(in), want)
	wantEqual(t, "skipped", in.Files[0].Skipped, []Skip{
		{"entries that neither start nor end a run", 2}, {"entries of a whole array, whose jobs have their own", 1},
		{"ended without starting", 1}, {"records that cannot be read", 1},
	})
	wantEqual(t, "gaps", gapLines(in), []string{"left out: records that cannot be read, 1 from line 13"})
	wantText(t, in.Warnings[0], `trace:13: skipped: Resource_List.mem is "lots"`)

	midnight := strings.Index(pbsSample, "01/01/1970 01:00:30")
	in = mustLoad(t, Sources{Trace: append(save(t, "monday", pbsSample[:midnight]), save(t, "tuesday", pbsSample[midnight:])...)})
	wantEqual(t, "jobs of two days' files", jobLines(in), want)
}

func TestPBSSizes(t *testing.T) {
	for attributes, want := range map[string]string{
		// PBS, with two chunks on one host, and a chunk of two vnodes.
		"exec_host=a/0*2+a/1*2 exec_vnode=(a:ncpus=2:mem=1kb)+(a:ncpus=2:mem=1kb) Resource_List.nodect=2": "1×[cpu 4000 memory 2048] for 5",
		"exec_host=a/0+b/0*4+c/0*4 exec_vnode=(a:ncpus=1:mem=1kw)+(b[0]:ncpus=2:ngpus=1+b[1]:ncpus=2)+(c:ncpus=4:ngpus=1) Resource_List.ncpus=9": "" +
			"1×[cpu 1000 memory 8192] for 5, 2×[cpu 4000 gpu 1000] for 5",
		"exec_host=a/0*2+b/0*2 exec_vnode=(a:ncpus=2)+(b:ncpus=2) Resource_List.mem=2MB": "2×[cpu 2000 memory 1048576] for 5",
		"Resource_List.ncpus=4 Resource_List.ngpus=2 Resource_List.nodect=2":             "2×[cpu 2000 gpu 1000] for 5",
		// Torque, old and new.
		"exec_host=a/0+a/1+b/0+b/1 Resource_List.ncpus=1 Resource_List.pmem=1kb":      "2×[cpu 2000 memory 2048] for 5",
		"exec_host=a/0-1,5+b/1-3 Resource_List.nodes=2:ppn=3:gpus=2:shared":           "2×[cpu 3000 gpu 2000] for 5",
		"exec_host=a/0+b/0 Resource_List.nodes=a:gpus=1+b:gpus=1 Resource_List.mem=8": "2×[cpu 1000 memory 4 gpu 1000] for 5",
	} {
		in := texts{trace: "01/01/1970 00:00:15;E;1.s;qtime=10 start=10 end=15 " + attributes}.mustLoad(t)
		wantEqual(t, attributes, jobLines(in), []string{"1 default/ at 10, " + want + ", waited 0"})
	}
}

func TestPBSGaps(t *testing.T) {
	trace := strings.Replace(pbsEnd, " end=", " Resource_List.place=scatter:excl end=", 1)
	wantEqual(t, "full nodes", gapLines(texts{fleet: "name,cpu,memory\na,8,1Gi", trace: trace}.mustLoad(t)), nil)
	wantEqual(t, "gaps", gapLines(texts{fleet: "name,cpu,memory\na,16,1Gi", trace: strings.Replace(trace, " end=", " resvID=R1.head end=", 1)}.mustLoad(t)), []string{
		"unmodelled: a reservation, 1 from line 1", "unmodelled: exclusive use of a node that the job does not fill, 1 from line 1",
	})
}

func TestBadPBS(t *testing.T) {
	texts{trace: strings.Replace(pbsEnd, "start=1", "start=x", 1)}.wantError(t, `trace:1: start is "x735812000"`)
	texts{trace: strings.Replace(pbsEnd, " end=", " fin=", 1)}.wantError(t, "trace:1: the job's end is missing")
}

func FuzzPBS(f *testing.F) {
	fuzzFormat(f, pbsSample, strings.Replace(pbsEnd, " end=", " exec_vnode=(n1:ncpus=8:mem=1gb)+(n2:ncpus=8) Resource_List.nodes=2:gpus=1 end=", 1))
}
