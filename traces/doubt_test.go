package traces

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/scoria-sim/scoria/sim"
)

// submitted returns a jobs.csv with the given submit times.
func submitted(times ...string) texts {
	trace := []byte("job,submit,duration,cpu,memory\n")
	for i, at := range times {
		trace = fmt.Appendf(trace, "j%05d,%s,3600,1,\n", i, at)
	}
	return texts{trace: string(trace)}
}

func TestTheColumnSettlesWhatATimeMeans(t *testing.T) {
	for written, want := range map[string]string{
		"20250314|20250401":                  "2025-03-14 00:00|2025-04-01 00:00",
		"20250314.0|2025-04-01":              "2025-03-14 00:00|2025-04-01 00:00",
		"2025031409|2025040110":              "2025-03-14 09:00|2025-04-01 10:00",
		"20250314093000|20250401T103000Z":    "2025-03-14 09:30|2025-04-01 10:30",
		"202503140930|20250401 10:30:00":     "2025-03-14 09:30|2025-04-01 10:30",
		"3/31/2025 9:00|4/1/2025 9:00":       "2025-03-31 09:00|2025-04-01 09:00",
		"3/4/2025 9:00|3/3/2026|3/31/2026":   "2025-03-04 09:00|2026-03-03 00:00|2026-03-31 00:00",
		"03-04-2025|13-04-2025|1/5/2025":     "2025-04-03 00:00|2025-04-13 00:00|2025-05-01 00:00",
		"1.5e+09|1.741944600000000000e+09":   "2017-07-14 02:40|2025-03-14 09:30",
		"2025-03-01|4/3/2025|14/3/2025 9:00": "2025-03-01 00:00|2025-03-04 00:00|2025-03-14 09:00",
	} {
		in := submitted(strings.Split(written, "|")...).mustLoad(t)
		var got []string
		for _, job := range in.Jobs {
			got = append(got, time.UnixMicro(int64(job.Submit)).UTC().Format("2006-01-02 15:04"))
		}
		wantEqual(t, written, strings.Join(got, "|"), want)
		wantEqual(t, written+" is dated", in.Dated, true)
	}
}

func TestTimesThatCannotBeSettledAreRefused(t *testing.T) {
	for written, want := range map[string]string{
		"1.74194E+09|1.74194E+09":      "trace:2: column \"submit\" has \"1.74194E+09\": a spreadsheet has rounded",
		"1741944600|1.74194e+09":       "trace:3: column \"submit\" has \"1.74194e+09\": a spreadsheet has rounded",
		`"1,7419E+09"`:                 "a spreadsheet has rounded",
		"4/1/2025|4/2/2025":            "trace:2: column \"submit\" has \"4/1/2025\": the day or the month could come first, and the other dates do not settle",
		"3/31/2025|4/1/2025|13/4/2025": "trace:4: column \"submit\" has \"13/4/2025\": earlier dates have the day and the month in the other order",
		"3/31/2025|13/4/2025|4/1/2025": "trace:4: column \"submit\" has \"4/1/2025\": the day or the month",
		"45730.375":                    "seconds or a spreadsheet's day numbers",
		"45730|45730.39583|45731.38":   "trace:2: column \"submit\" has \"45730\": the column could hold seconds or",
		"45730.3958333333|45730.4375":  "day numbers",
		`"45730,375"|"45730,395833"`:   "day numbers",
	} {
		submitted(strings.Split(written, "|")...).wantError(t, want)
	}
}

// Converted traces count seconds, and some of those look like dates by chance.
func TestSecondsThatLookLikeDatesStaySeconds(t *testing.T) {
	for _, written := range []string{
		"0|20250314", "20250314|20250401|20250499", "20250314s|20250401",
		"45730.375s", "45730.375|60000", "45730.375|45730.412", "40000.123456|45730.375",
	} {
		times := strings.Split(written, "|")
		in := submitted(times...).mustLoad(t)
		for i, job := range in.Jobs {
			want, _ := ParseDuration(times[i])
			wantEqual(t, written, job.Submit, want)
		}
		wantEqual(t, "warnings", in.Warnings, nil)
		wantRoundTrip(t, in)
	}
	wantEqual(t, "a node's only time", texts{fleet: "name,cpu,leave\nn,1,20250314\n"}.mustLoad(t).Nodes[0].Leave, 20250314*sim.Second)
}

func TestLookingAheadKeepsRowsAndLines(t *testing.T) {
	times := append(strings.Fields(strings.Repeat("4/1/2025 ", 20_000)), "4/13/2025")
	jobs := submitted(times...).mustLoad(t).Jobs
	wantEqual(t, "names", []string{jobs[0].Name, jobs[9_999].Name, jobs[20_000].Name}, []string{"j00000", "j09999", "j20000"})
	wantEqual(t, "span", jobs[20_000].Submit-jobs[0].Submit, 12*sim.Day)
	times[15_000] = "soon"
	submitted(times...).wantError(t, "trace:15002:")
}

func TestOtherNamesForAColumnAreRefused(t *testing.T) {
	for meant, names := range map[string][]string{
		sim.GPU:    {"num_gpus", "gpu_count", "GPUs", "n_gpu", "gpu_num", "Number of GPUs", "gpus_per_node", "# GPUs"},
		"cpu":      {"cores", "NCPUS", "vCPU", "cpu_request", "num_cpus", "cpu_milli"},
		"memory":   {"ram", "mem_gb", "ReqMem", "RAM (GiB)", "memory_mb"},
		"replicas": {"nodes", "num_nodes", "workers"},
	} {
		for _, name := range names {
			texts{trace: "job,submit,duration," + name + "\na,0,1,8\n"}.wantError(t, fmt.Sprintf("trace:1: unknown column %q; did you mean %q?", name, meant))
		}
	}
	texts{fleet: "name,cpu,gpu_count\nn,1,8\n"}.wantError(t, `did you mean "nvidia.com/gpu"?`)
	in := texts{trace: "job,submit,duration,cpu,cores,gpu_util,memory_used\na,0,1,1,1,1,1\n"}.mustLoad(t)
	wantEqual(t, "columns that are only warned of", len(in.Warnings), 3)
}

func TestMemoryNeedsItsUnit(t *testing.T) {
	memory := func(cells ...string) texts {
		trace := "job,submit,duration,memory\n"
		for i, text := range cells {
			trace += fmt.Sprintf("j%d,0,1,%s\n", i, text)
		}
		return texts{trace: trace}
	}
	for _, files := range []texts{
		memory("400000"), memory("16Gi", "64"), memory("400000", "16Gi"), memory("192001", "2048000"), {fleet: "name,cpu,memory\nn,1,515000\n"},
	} {
		files.wantError(t, "a number alone is bytes")
	}
	// Converted traces have such numbers, which are bytes.
	for _, files := range []texts{memory("102401", "1664299827"), memory("2Gi", "102401")} {
		in := files.mustLoad(t)
		wantEqual(t, "warnings", in.Warnings, nil)
		wantRoundTrip(t, in)
	}
	wantRoundTrip(t, memory("400k", "0.064k").mustLoad(t))
}

func TestALastRowThatIsCutOffIsRefused(t *testing.T) {
	const header = "job,submit,duration,cpu,nvidia.com/gpu\n"
	for _, rows := range []string{"a,0,3600,1,8\nb,0,36", "a,0,3600,1,8\nb,0,36\n", "a,0,3600,1,\nb,0,3600,1", "a,0,3600,1,\nb,0,36\n\n"} {
		texts{trace: header + rows}.wantError(t, "trace:3: the last row ends before", "cut off")
	}
	texts{fleet: "name,cpu,memory\nn,64,1Gi\nm,6"}.wantError(t, "fleet:3:", "cut off")
	typed := texts{trace: header + "a,0,3600,1\nb,0,3600,1,8\nc,0,3600,1\n"}.mustLoad(t)
	wantEqual(t, "jobs with no last separator", len(typed.Jobs), 3)
}

func TestANodeNeedsItsCPUsAndMemory(t *testing.T) {
	const header, jobs = "name,cpu,memory,nvidia.com/gpu\n", "job,submit,duration,cpu\na,0,1,1\n"
	texts{fleet: header + "a,,1Gi,\nb,8,1Gi,\n"}.wantError(t, `fleet:2: column "cpu" is empty`, "write 0")
	texts{fleet: header + "a,8,1Gi,\nb,8,,\n"}.wantError(t, `fleet:3: column "memory" is empty`)
	texts{fleet: header + "a,,1Gi,\n", trace: jobs}.wantError(t, `fleet:2: column "cpu" is empty`)
	texts{fleet: "sn,cpu_milli,memory_mib,gpu\na,1000,1024,0\nb,,1024,0\n"}.wantError(t, `fleet:3: column "cpu_milli" is empty`)
	wantFailure(t, Sources{Fleet: save(t, "fleet", "host,cores\na,8\nb,NA\n"), FleetMap: []string{"name=host,cpu=cores"}}, `fleet:3: column "cores" is empty`)
	for _, rows := range []string{"a,,,8\nb,,,2\n", "a,8,,\n", "a,,,\nb,8,1Gi,0\n", "a,0,1Gi,\nb,8,0,\n"} {
		wantRoundTrip(t, texts{fleet: header + rows, trace: jobs}.mustLoad(t))
	}
}

func TestDayNumbersFailEveryRecordOfSacct(t *testing.T) {
	texts{trace: "JobID|Submit|Elapsed|AllocTRES\n1|46328.3333333333|01:00|cpu=1\n2|46328.3402777778|01:00|cpu=1\n3|46328.375|01:00|cpu=1\n"}.
		wantError(t, "trace:2", "a spreadsheet's day numbers")
}

func TestAKindInAnotherCaseIsNotSkipped(t *testing.T) {
	texts{fleet: nodeManifest + "\n---\n{kind: node, metadata: {name: other}}"}.wantError(t, `the kind "node" must be written Node`)
}

func TestADumpOfOnlyUnreadableObjectsSaysWhy(t *testing.T) {
	texts{trace: "{kind: Pod, metadata: {name: p, uid: u}, spec: {containers: [{resources: {requests: {cpu: lots}}}]}}"}.
		wantError(t, "found no jobs", `Pod "p" is skipped`, "lots")
}

func TestAPastedMappingsMistakeIsNamed(t *testing.T) {
	for written, want := range map[string]string{
		"jobs:\n\tsubmit: at\n":            "mapping:2: invalid YAML: this line has a tab",
		"```yaml\njobs: {submit: at}\n```": "mapping:1: invalid YAML: remove the Markdown fence",
	} {
		if _, err := Load(t.Context(), Sources{Mapping: save(t, "mapping", written)[0]}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
