package volcano_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	pt "github.com/scoria-sim/scoria/policies/policytest"
)

// tier returns a configuration whose first entry is on line 4.
func tier(actions string, entries ...string) string {
	return "actions: " + actions + "\ntiers:\n- plugins:\n  - " + strings.Join(entries, "\n  - ") + "\n"
}

func only(entry string) string { return tier("enqueue, allocate", entry) }

// requireFindings matches each finding, in order, with "LINE severity" and a
// part of its message. A note of what is not modelled is written "unmodelled".
func requireFindings(t *testing.T, text string, want ...string) {
	t.Helper()
	findings := parse(text).Findings
	matches := slices.EqualFunc(findings, want, func(f config.Finding, want string) bool {
		kind := f.Severity.String()
		if f.Unmodelled {
			kind = "unmodelled"
		}
		part, ok := strings.CutPrefix(want, fmt.Sprintf("%d %s ", f.Line, kind))
		return ok && strings.Contains(f.Message, part)
	})
	if !matches {
		t.Errorf("%.600s\n got %q\nwant %q", text, findings, want)
	}
}

func TestUnknownNames(t *testing.T) {
	requireFindings(t, "actions: allocate, bakfill", "1 error did you mean backfill?")
	requireFindings(t, "actions: allocate, shuffle", "1 unmodelled action shuffle")
	requireFindings(t, "actions: allocate,", "1 error extra comma")
	requireFindings(t, "tiers: []", "1 error no actions")
	requireFindings(t, "actions: allocate\nteirs: []", "2 warning did you mean tiers?")
	requireFindings(t, "actions: allocate\nmetrics: {type: prometheus}", "2 unmodelled metrics")
	requireFindings(t, "actions: allocate\ntiers:\n- name: gang", "3 warning check the indentation")
	requireFindings(t, only("name: tdm"), "4 unmodelled Volcano's plugin tdm")
	requireFindings(t, only("name: proportionpf"), "4 unmodelled vendor's")
	requireFindings(t, only("name: xgpu"), "4 unmodelled vendor's")
	for typo, meant := range map[string]string{"binpak": "binpack", "nodeOrder": "nodeorder", "predicate": "predicates", "dfr": "drf", "binpacking": "binpack"} {
		requireFindings(t, only("name: "+typo), "4 warning did you mean "+meant)
	}
	requireFindings(t, only("name: backfill"), "4 warning is an action")
	requireFindings(t, only("name: mostrequested"), "4 warning set mostrequested.weight")
	requireFindings(t, only("name: bestnode"), "4 note not Volcano's")
	requireFindings(t, only("name: gang\n    enableOverused: false"), "5 warning did you mean enabledOverused?")
	requireFindings(t, only("name: binpack\n    binpack.weight: 2"), `5 warning belongs under "arguments:" of binpack`)
	requireFindings(t, only("name: \"a\\e[2J\"\n    x: 1"), "4 unmodelled vendor's", `5 warning of plugin a\x1b[2J`)
}

func TestArguments(t *testing.T) {
	for argument, want := range map[string]string{
		"binpack binpack.wieght: 2":                    "warning did you mean binpack.weight?",
		"binpack weight: 2":                            "warning it takes binpack.cpu, binpack.memory",
		"binpack binpack: {weight: 2}":                 "warning one key with dots",
		"binpack mostrequested.weight: 2":              "warning an argument of nodeorder",
		"binpack enableNodeOrder: false":               "warning it is a switch",
		`binpack binpack.weight: "100"`:                `warning "100" is ignored and the default, 1, stays; remove the quotes`,
		"binpack binpack.weight: 0.5":                  "warning so 0.5 is ignored",
		"binpack binpack.weight: 2.0":                  "warning so 2.0 is ignored and the default, 1, stays; write 2",
		"binpack binpack.weight:":                      "warning so null is ignored",
		"binpack binpack.weight: 010":                  "warning reads 010 as 8",
		"binpack binpack.cpu: -1":                      "warning uses its default, 1",
		"binpack binpack.resources: [a/b]":             "warning no brackets",
		"binpack binpack.resources: a/b c/d":           "warning with commas",
		"binpack binpack.resources.a/b: 2":             "warning a/b is missing from binpack.resources",
		"binpack binpack.resources.cpu: 2":             "warning set binpack.cpu",
		"overcommit overcommit-factor: 0.9":            "warning uses its default, 1.2",
		"predicates predicate.GPUSharingEnable: true":  "warning older Volcano",
		"predicates predicate.GPUSharingEnable: false": "note older Volcano",
		"predicates volumebinding.weight: 3":           "unmodelled volumebinding.weight",
		"predicates volumebinding.weight: '3'":         "error Volcano exits",
		"sla sla-waiting-time: 1d":                     `warning ignores "1d"`,
		"sla sla-waiting-time: 60":                     "warning must be a string",
	} {
		plugin, argument, _ := strings.Cut(argument, " ")
		requireFindings(t, only("name: "+plugin+"\n    arguments:\n      "+argument), "6 "+want)
	}
	const configured = "actions: allocate\nconfigurations:\n- name: "
	requireFindings(t, configured+"backfill", "3 warning not among the actions")
	requireFindings(t, configured+"alocate", "3 warning did you mean allocate?")
	requireFindings(t, configured+"binpack", "3 warning under tiers")
	requireFindings(t, configured+"init-params", "3 unmodelled vendor's")
	requireFindings(t, configured+"allocate\n- name: allocate", "4 warning those at line 3")
	requireFindings(t, configured+"allocate\n  arguments:\n    depth: 1", `5 warning no argument "depth"`)
}

func TestWrongShapesAndRepeats(t *testing.T) {
	requireFindings(t, "actions: [enqueue, allocate]", "1 error expected one string")
	requireFindings(t, only("gang"), "4 error expected a plugin")
	requireFindings(t, only("name: binpack\n    arguments:\n    - binpack.weight: 2"), `6 error expected lines of "key: value", but found a list`)
	requireFindings(t, only("name: gang\n    enableJobOrder: 'false'"), "5 error without quotes")
	requireFindings(t, only("name: gang\n\t- name: drf"), "5 error has a tab")
	requireFindings(t, "```yaml\nactions: allocate\n```", "1 error Markdown fence")
	requireFindings(t, "# Ours\nactions:\u00a0allocate\ntiers: []", "2 error no-break space")
	requireFindings(t, "actions: enqueue\nactions: allocate", "2 warning also set at line 1")
	requireFindings(t, tier("allocate", "name: binpack", "name: binpack"), "5 warning also listed at line 4")
	requireFindings(t, "actions: allocate\n---\nactions: enqueue", "3 warning only the first")
	requireFindings(t, "# nothing\n", "1 error empty")
	requireFindings(t, "kind: Queue", "1 error no scheduler configuration")
}

func TestTermsThatPullAgainstEachOther(t *testing.T) {
	nodeorder := func(arguments string) string { return "{name: nodeorder, arguments: {" + arguments + "}}" }
	requireFindings(t, only(nodeorder("mostrequested.weight: 100")), "4 warning to pack, set leastrequested.weight: 0")
	requireFindings(t, only(nodeorder("mostrequested.weight: 100, leastrequested.weight: 0")))
	requireFindings(t, only(nodeorder("mostrequested.weight: 1, leastrequested.weight: -1")))
	for _, test := range [][]string{
		{"", "name: binpack", "5 note stock configuration"},
		{"", "{name: binpack, arguments: {binpack.weight: 10}}", "5 warning to pack, set leastrequested.weight: 0"},
		{"leastrequested.weight: 5", "name: binpack", "4 warning to spread, set binpack.weight: 0"},
		{"", "{name: binpack, arguments: {binpack.weight: 10, binpack.cpu: 0, binpack.memory: 0, binpack.resources: a/b}}"},
	} {
		requireFindings(t, tier("allocate", nodeorder(test[0]), test[1]), test[2:]...)
	}
}

func TestCombinations(t *testing.T) {
	const hierarchical = "{name: drf, enableHierarchy: true}"
	requireFindings(t, tier("allocate", "name: overcommit"), "4 warning without the action enqueue")
	requireFindings(t, tier("allocate", "name: conformance"), "4 note stock configuration")
	requireFindings(t, tier("enqueue, backfill", "name: gang"), "1 warning without the action allocate")
	requireFindings(t, only("{name: binpack, enableNodeOrder: false}"), "4 note switches turn it off")
	requireFindings(t, only("{name: binpack, enableNodeOrder: false, arguments: {binpack.cpu: 2}}"), "4 warning arguments of binpack have no effect")
	requireFindings(t, tier("allocate", hierarchical, "name: proportion"), "4 error Volcano refuses")
	requireFindings(t, tier("allocate", hierarchical)+"- plugins: [{name: proportion}]", "4 warning their tiers differ")
	requireFindings(t, only("{name: proportion, enableHierarchy: true}"), "4 warning only capacity, drf and nodegroup")
	requireFindings(t, only("{name: capacity, enableHierarchy: true}"))
	requireFindings(t, tier("allocate", "name: capacity", "name: proportion"), "5 warning keep one")
	requireFindings(t, tier("allocate, reclaim", "name: priority", "name: drf"), "1 warning no plugin offers victims")
	requireFindings(t, tier("allocate, reclaim", "name: priority", hierarchical))
	requireFindings(t, tier("allocate, reclaim", "name: proportion"), "1 warning only for starving jobs")
	requireFindings(t, tier("allocate, preempt", "{name: gang, enablePreemptable: false}"), "1 warning no plugin offers victims")
	requireFindings(t, tier("allocate, preempt", "name: xgpu"), "4 unmodelled vendor's")
}

func indent(text string, width int) string {
	margin := strings.Repeat(" ", width)
	return margin + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin) + "\n"
}

func TestFilesAsPeopleKeepThem(t *testing.T) {
	bare := only("name: binpack\n    arguments:\n      binpack.cpu: 2\n      binpack.memory: '3'")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(bare)
	configMap := "kind: ConfigMap\ndata:\n  volcano-scheduler.conf: |\n" + indent(bare, 4)
	for _, test := range []struct {
		text string
		line int
	}{
		{"\ufeff" + strings.ReplaceAll(bare, "\n", "\r\n"), 7},
		{utf16, 7},
		{indent(bare, 4), 7},
		{configMap, 10},
		{"kind: Role\n---\n" + configMap + "---\n", 12},
		{"kind: List\nitems:\n-\n" + indent(configMap, 2), 13},
		{fmt.Sprintf("{\n\t\"data\": {\"volcano-scheduler.conf\": %q}}", bare), 2},
		{fmt.Sprintf("metadata:\n  annotations:\n    a.io/last-applied: %q\n", bare) + configMap, 13},
		{"volcano:\n  custom:\n    scheduler_config_override: |\n" + indent(bare, 6), 10},
	} {
		requireFindings(t, test.text, fmt.Sprint(test.line, " warning remove the quotes"))
		if got := parse(test.text).Text; got != bare {
			t.Errorf("the text of\n%s\nis\n%s", test.text, got)
		}
	}
	requireFindings(t, "data:\n  a.conf: 'actions: enqueue'\n  volcano-scheduler.conf: 'actions: allocate'", "2 warning several configurations")
	requireFindings(t, "data:\n  volcano-scheduler.conf: |2\n      actions: allocate\n      tiers: []\n", "3 error is itself indented")
	requireFindings(t, "data:\n  volcano-scheduler.conf: |\n"+indent(only("name: expr\n    arguments:\n      score: 1 + x"), 4),
		"6 note not Volcano's", "8 error column 22: unknown name x")
	requireFindings(t, "USER-SUPPLIED VALUES:\ncustom:\n  scheduler_config_override: |\n"+indent(bare, 4), "10 warning remove the quotes")
}

func TestHelmValuesWithNoOverrideAreTheChartsDefault(t *testing.T) {
	for _, text := range []string{
		"USER-SUPPLIED VALUES:\nnull\n", "USER-SUPPLIED VALUES:\r\nnull\r\n", "USER-SUPPLIED VALUES:\n{}\n", "null\n", "{}",
		"USER-SUPPLIED VALUES:\nfullnameOverride: v\n",
		"COMPUTED VALUES:\nbasic: {scheduler_config_file: config/volcano-scheduler.conf}\n",
		"custom:\n  scheduler_config_override: ~\n", "custom: {metrics_enable: true}", `{"basic": {"image_tag_version": "v1.15.1"}}`,
		"volcano:\n  custom: {scheduler_replicas: 2}",
	} {
		if c := parse(text); config.Worst(c.Findings) != config.Note || c.Text != pt.Recipe(t, "default") {
			t.Errorf("%q gives %v", text, c.Findings)
		}
	}
	requireFindings(t, "basic:\n  scheduler_config_file: config/ours.conf", "2 error give that file")
	requireFindings(t, "custom:\n  scheduler_config_override:\n    actions: allocate", "2 error must be text")
}

func TestAMappingWhereVolcanoWantsAString(t *testing.T) {
	requireFindings(t, "actions: allocate\nmetrics:\n  tls:\n    insecureSkipVerify: 'false'",
		"4 error under metrics must be one string, but tls is a mapping; write one key with dots, such as tls.insecureSkipVerify")
	requireFindings(t, "actions: allocate\nmetrics: [a]", "2 error under metrics")
	requireFindings(t, only("name: [gang]"), "4 error expected a name", "4 warning has no name")
}

func TestLimits(t *testing.T) {
	bomb := "actions: allocate\na0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		bomb:                                    "more than 10000 values",
		"actions: allocate\na: &a [*a]":         "nested more than 64 deep",
		"tiers: &a {<<: *a}":                    "nested more than 64 deep",
		strings.Repeat("#", 3<<20):              "larger than 2 MiB",
		"actions: " + strings.Repeat("[", 1e6):  "exceeded max depth",
		"actions: " + strings.Repeat("a,", 1e3): "more than 200 actions and plugins",
		"actions: &a " + strings.Repeat("a", 1e4) + "\nb: [" + strings.Repeat("*a,", 300) + "]": "larger than 2 MiB",
		"actions: " + strings.Repeat("a", 1e6):                                                  "longer than 16 KiB",
	} {
		if findings := parse(text).Findings; len(findings) != 1 || findings[0].Severity != config.Error || !strings.Contains(findings[0].Message, want) {
			t.Errorf("%.40q: got %.200v, want %s", text, findings, want)
		}
	}
}

func TestPublishedConfigurationsRaiseNoFalseAlarm(t *testing.T) {
	const folder = "../../../shared/data/volcano-conf"
	files, err := os.ReadDir(folder)
	if err != nil {
		t.Skip("the published configurations are not beside the checkout")
	}
	mistakes := map[string][]string{
		"PaddlePaddle": {"is itself indented", `unknown action "preemptpf"`, "pull against each other"},
		"data-infra":   {"pull against each other"},
		"dipanjank":    {"reclaim never evicts"},
	}
	for _, file := range files {
		c, err := builtin.Formats.Load(filepath.Join(folder, file.Name()), builtin.Registry())
		if err != nil {
			t.Fatal(err)
		}
		owner, _, _ := strings.Cut(file.Name(), "__")
		found := slices.DeleteFunc(slices.Clone(c.Findings), func(f config.Finding) bool { return f.Severity == config.Note })
		if !slices.EqualFunc(found, mistakes[owner], func(f config.Finding, want string) bool { return strings.Contains(f.Message, want) }) || len(c.Terms()) == 0 {
			t.Errorf("%s: %q, with %d terms", file.Name(), found, len(c.Terms()))
		}
	}
}

func TestArgumentsThatNeedSomethingElse(t *testing.T) {
	level := func(actions, hierarchy, level string) string {
		return tier(actions, "name: gang", "{name: capacity, enableHierarchy: "+hierarchy+", arguments: {ancestorReclaimLevel: "+level+"}}")
	}
	requireFindings(t, level("allocate, reclaim", "true", "1"))
	requireFindings(t, level("allocate", "false", "0"))
	requireFindings(t, level("allocate, reclaim", "true", "-1"), "5 warning below 0, so Volcano uses its default, 0")
	requireFindings(t, level("allocate, reclaim", "false", "1"), "5 warning without enableHierarchy: true")
	requireFindings(t, level("allocate", "true", "1"), "5 warning without the action reclaim")
	requireFindings(t, only("{name: nodegroup, enablePredicate: false, arguments: {strict: false}}"), "4 warning without enablePredicate: true")
	requireFindings(t, only("{name: resource-strategy-fit, enablePredicate: false, arguments: {proportional: {enable: true, resources: a/b}}}"),
		"4 warning without enablePredicate: true")
	evicting := tier("allocate, backfill, preempt", "name: gang") + "configurations:\n- "
	requireFindings(t, evicting+"{name: preempt, arguments: {minCandidateNodesAbsolute: 5}}",
		"6 unmodelled minCandidateNodesAbsolute", "6 warning without enableTopologyAwarePreemption: true")
	requireFindings(t, evicting+"{name: backfill, arguments: {predicateErrorCacheEnable: false}}", "6 note changes nothing for backfill")
}
