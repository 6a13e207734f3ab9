package explain

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/traces"
)

// setupDifferences compares all that steers two runs beside their configurations.
func setupDifferences(a, b *Replay) ([]config.Difference, error) {
	differences := []config.Difference{}
	if filesA, filesB := a.filesNotIn(b), b.filesNotIn(a); filesA+filesB != "" {
		differences = append(differences, config.Difference{Key: "inputs", A: filesA, B: filesB})
	}
	inA, err := a.settings()
	if err != nil {
		return nil, err
	}
	inB, err := b.settings()
	if err != nil {
		return nil, err
	}
	either := maps.Clone(inA)
	maps.Copy(either, inB)
	for _, key := range slices.Sorted(maps.Keys(either)) {
		if valueA, valueB := string(inA[key]), string(inB[key]); valueA != valueB {
			name := strings.ReplaceAll(strings.TrimSuffix(key, "_us"), "_", "-")
			differences = append(differences, config.Difference{Key: name, A: settingText(key, valueA), B: settingText(key, valueB)})
		}
	}
	return differences, nil
}

// filesNotIn names the inputs whose content the other run did not read.
func (r *Replay) filesNotIn(other *Replay) string {
	var names []string
	for _, file := range r.run.Workload.Files {
		if !slices.ContainsFunc(other.run.Workload.Files, func(f traces.File) bool { return f.SHA256 == file.SHA256 }) {
			names = append(names, filepath.Join(filepath.Base(filepath.Dir(file.Path)), filepath.Base(file.Path)))
		}
	}
	return strings.Join(names, ", ")
}

// settings returns the run's options by their stored names, so that none is missed.
func (r *Replay) settings() (map[string]json.RawMessage, error) {
	settings, source := map[string]json.RawMessage{}, r.run.Workload.Source
	for _, part := range []any{source, source.WhatIf, r.run.Options} {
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
	return settings, nil
}

func settingText(key, value string) string {
	if microseconds, err := strconv.ParseFloat(value, 64); err == nil && strings.HasSuffix(key, "_us") {
		return clock(microseconds / 1e6)
	}
	if value == "null" {
		return ""
	}
	return strings.Trim(strings.ReplaceAll(value, `"`, ""), "[]")
}
