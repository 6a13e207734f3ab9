package config_test

import "testing"

func TestResourceStrategyFit(t *testing.T) {
	for argument, want := range map[string]string{
		`resourceStrategyFitWeight: "5"`:           "error Volcano exits",
		"resourceStrategyFitWeight: 2.5":           "warning reads 2.5 as 2",
		"resourceStrategyFitWeight: -1":            "warning uses its default, 10",
		"resources: {cpu: {type: MostAlocated}}":   "warning did you mean MostAllocated?",
		"resources: {cpu: {weight: 0}}":            "warning uses 1",
		"resources: {cpu: {wieght: 2}}":            "warning did you mean weight?",
		"resources: {'*': {type: LeastAllocated}}": "warning must come last",
	} {
		requireFindings(t, only("name: resource-strategy-fit\n    arguments:\n      "+argument), "6 "+want)
	}
	beside := func(resources string) string {
		return tier("allocate", "name: nodeorder", "{name: resource-strategy-fit, arguments: {resources: {"+resources+"}}}")
	}
	requireFindings(t, beside("cpu: {type: MostAllocated}"), "5 warning resource-strategy-fit (weight 10 by default) prefers full")
	requireFindings(t, beside("cpu: {type: LeastAllocated}, a/b: {type: MostAllocated}"))
}
