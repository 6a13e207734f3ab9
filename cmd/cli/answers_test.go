package cli

import (
	"regexp"
	"strings"
	"testing"
)

// TestAnswersOnRealTraces needs the data in ../shared. Each pattern ends at the
// end of the finding if it ends in $, so that a caveat would fail it.
func TestAnswersOnRealTraces(t *testing.T) {
	const (
		faults = "cd ../shared/faults/answers/"
		dump   = faults + "dump-plan; scoria plan --fleet nodes.json --queues queues.json --config values.yaml --target 'wait.p95<=30m' --kind h100-000"
		openb  = " --fleet fleet.csv --trace ../../../data/openb/openb_pod_list_default.csv --warmup 115d"
		kth    = " --trace ../shared/data/swf/KTH-SP2-filtered.swf.gz"
	)
	for name, c := range map[string]struct{ command, want string }{
		"a dump":    {dump + " --trace dump.json.gz --default-duration 1h", `No recommendation: much of the work is cut off\. 80 of 95 jobs .* Supply a history`},
		"its month": {dump + " --trace month.csv.gz", `Use 58 NVIDIA-H100-80GB-HBM3 nodes, 22 fewer than now: .* the fleet has 178\. Some jobs do far worse .* 15h34m for jobs with 17-64 GPUs\. To hold each to it, add .*$`},
		"a warm-up under load": {
			faults + "load-warmup; scoria plan --load 1.5 --config binpack --target 'wait.mean<=1m'" + openb, `Use 14 nodes .* and misses\. Some jobs do far worse .* 5-16 GPUs\..* Under binpack, the fit to the recorded waits is rough[^.]*\. To look [^.]*\.$`,
		},
		"one terrible seed": {
			faults + "keep-the-loser; scoria compare --config least-used --config gpu-pack" + openb, `Choose gpu-pack over least-used: it takes the mean wait from \w+ to 0s`,
		},
		"a gap to the record": {
			faults + "recorded-gap; scoria plan --fleet ../dump-plan/nodes.json --trace jobs.csv.gz --config ../dump-plan/values.yaml --kind h100-000 --target 'wait.p99<=10m' --seeds 1",
			`No recommendation: the replay does not reproduce the recorded waits\. .* is 0s in the replay, and was 1h31m`,
		},
		"KTH is ranked":  {"scoria compare --config fcfs --config easy --seeds 3" + kth, `Choose easy over fcfs: [^.]* in every run\. Under fcfs, the fit [^.]*\. The ranking holds [^.]*\. To look [^.]*\.$`},
		"KTH by default": {"scoria run" + kth, `under the configuration easy Under easy, the fit to the recorded waits is poor[^J]*Jobs .* max 3d1h`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := runCommands(t, []transcript{{command: c.command}})[0]
			if !regexp.MustCompile(c.want).MatchString(strings.Join(strings.Fields(got), " ")) {
				t.Errorf("%s\nprints:\n%s\nwant %s", c.command, got, c.want)
			}
		})
	}
}
