package diff

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/study/explain"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/traces"
)

// setupDifferences compares all that steers two runs beside their configurations.
func setupDifferences(a, b *explain.Replay) ([]config.Difference, error) {
	differences := []config.Difference{}
	if filesA, filesB := filesNotIn(a, b), filesNotIn(b, a); filesA+filesB != "" {
		differences = append(differences, config.Difference{Key: "inputs", A: filesA, B: filesB})
	}
	inA, err := Settings(a.Run().Workload.Source, a.Run().Options)
	if err != nil {
		return nil, err
	}
	inB, err := Settings(b.Run().Workload.Source, b.Run().Options)
	if err != nil {
		return nil, err
	}
	either := maps.Clone(inA)
	maps.Copy(either, inB)
	for _, key := range slices.Sorted(maps.Keys(either)) {
		if inA[key] != inB[key] {
			differences = append(differences, config.Difference{Key: key, A: inA[key], B: inB[key]})
		}
	}
	return differences, nil
}

// filesNotIn names the inputs whose content the other run did not read.
func filesNotIn(r *explain.Replay, other *explain.Replay) string {
	var names []string
	for _, file := range r.Run().Workload.Files {
		if !slices.ContainsFunc(other.Run().Workload.Files, func(f traces.File) bool { return f.SHA256 == file.SHA256 }) {
			names = append(names, filepath.Join(filepath.Base(filepath.Dir(file.Path)), filepath.Base(file.Path)))
		}
	}
	return strings.Join(names, ", ")
}

// Settings returns the options that steer a run. They are taken from their stored
// form, so that none is missed.
func Settings(source scenario.Source, options scenario.Options) (map[string]string, error) {
	settings := map[string]json.RawMessage{}
	for _, part := range []any{source, source.WhatIf, options} {
		encoded, err := json.Marshal(part)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(encoded, &settings); err != nil {
			return nil, err
		}
	}
	// These are compared otherwise, or change no decision.
	for _, key := range []string{"fleet", "trace", "queues", "what_if", "exhaustive", "warmup_us", "interval_us"} {
		delete(settings, key)
	}
	written := map[string]string{}
	for key, value := range settings {
		written[strings.ReplaceAll(strings.TrimSuffix(key, "_us"), "_", "-")] = settingText(key, string(value))
	}
	return written, nil
}

func settingText(key, value string) string {
	if microseconds, err := strconv.ParseFloat(value, 64); err == nil && strings.HasSuffix(key, "_us") {
		return explain.Clock(microseconds / 1e6)
	}
	if value == "null" {
		return ""
	}
	return strings.Trim(strings.ReplaceAll(value, `"`, ""), "[]")
}
