package traces

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// googleTable returns where a copy of Google's trace has the table for a part.
func (p part) googleTable() string {
	return map[part]string{fleet: "machine_events", trace: "task_events"}[p]
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// expand returns the files that a path stands for: itself, or a folder's parts in order.
func (p part) expand(path string) ([]string, error) {
	if !isFolder(path) {
		return []string{path}, nil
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
		if strings.HasPrefix(entry.Name(), "part-") {
			parts = append(parts, filepath.Join(path, entry.Name()))
		}
	}
	if parts == nil {
		return nil, fmt.Errorf("%s is a folder with no files named part-*; name the files in it", path)
	}
	return parts, nil
}

// impliedFleet returns the machine events that come with a trace.
func impliedFleet(traces []string) []string {
	for _, path := range traces {
		if machines := filepath.Join(path, fleet.googleTable()); isFolder(machines) {
			return []string{machines}
		}
	}
	return nil
}
