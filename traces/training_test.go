package traces

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

const (
	trainingCSV = `job,submit,duration,role,profile,after,think_time,shared_work,after_roles,attribute.team
a,0,10,,bert,,,true,,vision
b,0,10,ps,,"a, c",5,,,
b,0,10,worker,gpt,,,,ps,speech
b,0,10,chief,,,,,ps|worker,
c,0,10,,,,,,,
`
	speedsCSV   = "profile,gpu_model,gpus,spread,speed\nbert,Tesla V100,2,Node,1.5\n,,,wider,0\n"
	throughputs = `{"k80": {"('A3C', 1)": {"null": 2, "('A3C', 1)": [1, 1]}, "('LM (batch size 5)', 2)": {"null": 0.0}},
"v100": {"('A3C', 1)": {"null": 8}, "('LM (batch size 5)', 2)": {"null": 10}},
"v100_unconsolidated": {"('LM (batch size 5)', 2)": {"null": 5}}}`
	gavelTrace = "A3C\tpython3 main.py\trl\t--max-steps\t0\t800\t1\t1\t-1.000000\t0\nLM (batch size 5)\tpython3 main.py\tlm\t--steps\t1\t50\t2\t5\t1.2\t7\n"
)

func traitLines(in *Inputs) (lines []string) {
	for i := range in.Jobs {
		lines = append(lines, fmt.Sprint(in.Jobs[i].Name, " ", in.Jobs[i].OwnTraits()))
	}
	return lines
}

func TestTraitsAreReadAndConverted(t *testing.T) {
	in := texts{trace: trainingCSV}.mustLoad(t)
	wantEqual(t, "traits", traitLines(in), []string{"a {bert map[team:vision] [] 0}", "b {gpt map[team:speech] [a c] 5000000}", "c { map[] [] 0}"})
	wantEqual(t, "shared work", in.Jobs[0].SharesWork, true)
	wantEqual(t, "the chief's roles", in.Jobs[1].Roles[2].DependsOn, &sim.DependsOn{Roles: []string{"ps", "worker"}, Any: true})
	wantRoundTrip(t, in)

	for change, want := range map[[2]string]string{
		{"a, c", "a, z"}:              `trace:3: job "b" comes after "z", but there is no such job`,
		{"c,0,10,,,", "c,0,10,,,b"}:   `trace:3: the jobs wait for each other in a cycle: "b" comes after "c" comes after "b"`,
		{"bert,,", "bert,a,"}:         `trace:2: the jobs wait for each other in a cycle: "a" comes after "a"`,
		{"ps|worker", "pss"}:          `trace:5: role "chief" comes after "pss", but there is no such role`,
		{"chief,", "chief,bert"}:      `trace:5: column "profile" has "bert": expected the same`,
		{"c,0,10,,,,", "c,0,10,,,,1"}: `trace:6: column "think_time"`,
	} {
		texts{trace: strings.Replace(trainingCSV, change[0], change[1], 1)}.wantError(t, want)
	}
}

func TestAttributes(t *testing.T) {
	own := Sources{Trace: save(t, "jobs", "job,submit,duration,Team\na,0,1,x\n"), Attributes: []string{"team"}}
	in := mustLoad(t, own)
	wantEqual(t, "traits and warnings", append(traitLines(in), in.Warnings...), []string{"a { map[team:x] [] 0}"})
	own.Attributes = []string{"tem"}
	wantFailure(t, own, `--attribute "tem": the trace has no such column`)

	in = mustLoad(t, Sources{
		Trace: save(t, "runs", "id,at,began,time,net,needs,team\n9,0,0,5,bert,,x\n10,0,0,5,,\"9,11\",\n11,0,,5,,,\n"), Attributes: []string{"team"},
		Map: []string{"job=id,submit=at,start=began,duration=time,profile=net,after=needs,cpu==1"},
	})
	wantEqual(t, "traits", traitLines(in), []string{"09 {bert map[team:x] [] 0}", "10 { map[] [09] 0}"})
}

func TestPrecedingJobsInSWF(t *testing.T) {
	record := func(job, run, preceding, think int) string {
		return fmt.Sprintf("%d %d 0 %d 1 -1 -1 1 -1 -1 1 1 1 1 -1 -1 %d %d\n", job, job, run, preceding, think)
	}
	log := record(1, 10, -1, -1) + record(2, -1, -1, -1) + record(3, 10, 1, 30) + record(4, 10, 2, 5)
	in := texts{trace: log}.mustLoad(t)
	wantEqual(t, "traits", traitLines(in), []string{"1 { map[] [] 0}", "3 { map[] [1] 30000000}", "4 { map[] [] 0}"})
	wantText(t, strings.Join(gapLines(in), "\n"), "waiting for a job that is not replayed, 1 from line 4")
	wantRoundTrip(t, in)
	texts{trace: log + record(5, 10, 77, 0)}.wantError(t, `trace:5: job "5" comes after "77"`)
}

func TestVolcanoTasksDependOnOthers(t *testing.T) {
	tasks := func(first, second string) texts {
		task := "replicas: 1, template: {spec: {" + oneCPU + "}}"
		return texts{trace: vcjob("j", "tasks: [{name: a, "+first+task+"}, {name: b, "+second+task+"}]")}
	}
	in := tasks("", "dependsOn: {name: [a]}, ").mustLoad(t)
	wantEqual(t, "dependsOn", in.Jobs[0].Roles[1].DependsOn, &sim.DependsOn{Roles: []string{"a"}})
	tasks("", "dependsOn: {name: [z]}, ").wantError(t, "trace:5", `comes after "z"`)
	tasks("dependsOn: {name: [b]}, ", "dependsOn: {name: [a]}, ").wantError(t, "trace:5", "cycle")
}

func TestSpeeds(t *testing.T) {
	in := mustLoad(t, Sources{Speeds: save(t, "speeds", speedsCSV)})
	want := []sim.Speed{{Profile: "bert", Model: "Tesla-V100", GPUs: 2000, Spread: "node", Speed: 1.5}, {Spread: "wider"}}
	wantEqual(t, "speeds", in.Speeds, want)
	var written strings.Builder
	if err := WriteSpeeds(&written, in.Speeds); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "speeds read back", mustLoad(t, Sources{Speeds: save(t, "speeds", written.String())}).Speeds, want)

	fleet := save(t, "nodes", "name,nvidia.com/gpu,labels\nn,1,nvidia.com/gpu.product=Tesla-V10\n")
	for row, want := range map[string]string{
		"bert,tesla-v100,2,node,3": "speeds:2 already gives", ",,,,-1": "a speed must be 0, or from", "x,,,,": `"speed" is empty`,
		"Total,,,,3": "a row of totals", ",,,rack,1": "a label that some node has", ",,0,,1": "expected more than 0",
	} {
		wantFailure(t, Sources{Fleet: fleet, Speeds: save(t, "speeds", speedsCSV+row+"\n")}, "speeds:4: ", want)
	}
	in = mustLoad(t, Sources{Fleet: fleet, Speeds: save(t, "speeds", speedsCSV), Trace: save(t, "jobs", "job,submit,duration,profile\na,0,1,berd\n")})
	wantText(t, strings.Join(in.Warnings, "\n"), `profile "berd"; did you mean "bert"?`, `GPU model "tesla-v10"; did you mean "tesla-v100"?`)
}

func TestGavelsFiles(t *testing.T) {
	speeds := save(t, "speeds", throughputs)
	in := mustLoad(t, Sources{Trace: save(t, "trace", gavelTrace+"A3C\tcd x && python3 main.py\t--max-steps\t0\t16\t9.000000\t1\n"), Speeds: speeds})
	wantEqual(t, "jobs", jobLines(in), []string{
		"0 default/ at 0, 1×[gpu 1000] for 100", "1 default/ at 7, 2×[gpu 1000] for 5", "2 default/ at 9, 1×[gpu 1000] for 2",
	})
	wantEqual(t, "traits", traitLines(in)[1], "1 {LM (batch size 5) map[slo:1.2 weight:5] [] 0}")
	wantEqual(t, "speeds", fmt.Sprint(in.Speeds),
		"[{A3C k80 1000  0.25} {LM (batch size 5) k80 2000  0} {A3C v100 1000  1} {LM (batch size 5) v100 2000  1} {LM (batch size 5) v100 2000 wider 0.5}]")
	wantRoundTrip(t, in)

	wantFailure(t, Sources{Trace: save(t, "trace", gavelTrace)}, "add --speeds")
	wantFailure(t, Sources{Speeds: save(t, "speeds", strings.Replace(throughputs, ": 8", ": null", 1))}, "speeds:2: expected the steps a second of ('A3C', 1)")
	for change, want := range map[[2]string]string{
		{"\t50\t2", "\t50\t4"}: `none above 0 for "LM (batch size 5)" on 4 GPUs`, {"\t50\t", "\tmany\t"}: `field 6 has "many"`, {"\t7", ""}: "this one has 9",
	} {
		wantFailure(t, Sources{Trace: save(t, "trace", strings.Replace(gavelTrace, change[0], change[1], 1)), Speeds: speeds}, "trace:2: ", want)
	}
}

func FuzzTraining(f *testing.F) {
	f.Add(trainingCSV, speedsCSV)
	f.Add(gavelTrace, throughputs)
	f.Fuzz(func(t *testing.T, trace, speeds string) {
		if in, err := Load(t.Context(), Sources{Trace: save(t, "trace", trace), Speeds: save(t, "speeds", speeds)}); err == nil {
			wantValid(t, in)
		}
	})
}
