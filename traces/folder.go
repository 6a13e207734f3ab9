package traces

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// googleTable returns where a copy of Google's trace has the table for a part.
func (p part) googleTable() string {
	return map[part]string{fleet: "machine_events", trace: "task_events"}[p]
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isPart(path string) bool { return strings.HasPrefix(filepath.Base(path), "part-") }

// wholeOf returns the folder of a file that is one of its parts, and any other file itself.
func wholeOf(path string) string {
	if isPart(path) {
		return filepath.Dir(path)
	}
	return path
}

// expand returns the files that a path stands for: itself, or a folder's parts in order.
func (p part) expand(path string) ([]string, error) {
	if !isFolder(path) {
		return []string{path}, nil
	}
	if recording.Is(path) {
		return []string{filepath.Join(path, recording.JournalFile)}, nil
	}
	if table := filepath.Join(path, p.googleTable()); isFolder(table) {
		path = table
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var parts []string
	for _, entry := range entries {
		if isPart(entry.Name()) {
			parts = append(parts, filepath.Join(path, entry.Name()))
		}
	}
	if parts == nil {
		return nil, fmt.Errorf("%s is a folder with no files named part-*; name the files in it", path)
	}
	return parts, nil
}

// impliedFleet returns the machine events or the nodes that come with a trace.
func impliedFleet(traces []string) []string {
	for _, path := range traces {
		if machines := filepath.Join(path, fleet.googleTable()); isFolder(machines) {
			return []string{machines}
		}
	}
	return recordingsIn(traces)
}

func recordingsIn(paths []string) []string {
	return list.Keep(paths, recording.Is)
}

// RecordedConfig returns the file with the scheduler's configuration that a recording among the files has, or "".
func RecordedConfig(files []File) string {
	for _, file := range files {
		path := filepath.Join(filepath.Dir(file.Path), recording.ConfigFile)
		if _, err := os.Stat(path); err == nil && file.Format == Recording {
			return path
		}
	}
	return ""
}
