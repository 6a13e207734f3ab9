// Package folder stores results. A folder has Arrow tables, other files and a
// manifest, and appears whole or not at all.
package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/table"
)

const (
	// Format is the version of the folders written here. All earlier ones stay readable.
	Format = 1
	// Report is the one file that Scoria adds to a finished folder.
	Report = "report.html"

	manifestName = "manifest.json"
	producer     = "scoria"
	tableSuffix  = ".arrow"
)

type manifest struct {
	Producer string `json:"producer"`
	Format   int    `json:"format"`
	Version  string `json:"version"`
	Revision int    `json:"revision"`
	Kind     string `json:"kind"`
	// Details says how the results came about, in a form that depends on Kind.
	Details json.RawMessage `json:"details"`
	Files   []file          `json:"files"`
}

type file struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	CRC32C uint32 `json:"crc32c"`
}

func newChecksum() hash.Hash32 { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) }

// Version returns the version of Scoria in this program, as the Go tool recorded it.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/scoria-sim/scoria" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}

// A Folder is a finished result.
type Folder struct {
	Path string
	// MovedInputs are files and folders in which the user says to look for its inputs.
	MovedInputs []string

	manifest manifest
}

// Open opens a folder, and checks that all its files are there.
func Open(path string, movedInputs ...string) (*Folder, error) {
	finishInterrupted(path)
	f, err := readManifest(path)
	if err != nil {
		return nil, err
	}
	f.MovedInputs = movedInputs
	for _, listed := range f.manifest.Files {
		if !isTable(listed.Name) {
			continue // other files are the user's to edit
		}
		info, err := os.Stat(filepath.Join(path, listed.Name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, f.damaged("%s is missing", listed.Name)
		case err != nil:
			return nil, err
		case info.Size() != listed.Size:
			return nil, f.damaged("%s has %d bytes, and was written with %d", listed.Name, info.Size(), listed.Size)
		}
	}
	return f, nil
}

func readManifest(path string) (*Folder, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist", path)
	} else if err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, not a folder of Scoria's results", path)
	}
	data, err := os.ReadFile(filepath.Join(path, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a folder of Scoria's results: it has no %s", path, manifestName)
	} else if err != nil {
		return nil, err
	}
	f := &Folder{Path: path}
	// A field of the wrong type does not stop the others, so a newer format is still told apart.
	err = json.Unmarshal(data, &f.manifest)
	switch m := f.manifest; {
	case !json.Valid(data):
		return nil, fmt.Errorf("%s is damaged, or is not Scoria's: %s: %w", path, manifestName, err)
	case m.Producer != producer:
		return nil, fmt.Errorf("%s is not a folder of Scoria's results: its %s is another program's", path, manifestName)
	case m.Format > Format:
		return nil, fmt.Errorf("%s was written by a newer Scoria, in format %d, and this one reads up to format %d: upgrade Scoria",
			path, m.Format, Format)
	case err != nil:
		return nil, f.damaged("%s: %v", manifestName, err)
	case m.Format < 1 || len(m.Files) == 0:
		return nil, f.damaged("%s is incomplete", manifestName)
	}
	return f, nil
}

func (f *Folder) damaged(format string, args ...any) error {
	return fmt.Errorf("%s is damaged: %s; delete it, and repeat the command that wrote it", f.Path, fmt.Sprintf(format, args...))
}

func isTable(name string) bool {
	return strings.HasSuffix(name, tableSuffix) && filepath.Base(name) == name
}

// Kind says what the folder holds, such as "run".
func (f *Folder) Kind() string { return f.manifest.Kind }

// Details unmarshals what was given to [Draft.Commit].
func (f *Folder) Details(target any) error {
	if err := json.Unmarshal(f.manifest.Details, target); err != nil {
		return f.damaged("%s: %v", manifestName, err)
	}
	return nil
}

// Tables returns the names of the tables, in the order in which they were given.
func (f *Folder) Tables() []string {
	var names []string
	for _, listed := range f.manifest.Files {
		if isTable(listed.Name) {
			names = append(names, strings.TrimSuffix(listed.Name, tableSuffix))
		}
	}
	return names
}

// Table reads a table, unless it has changed since it was written.
func (f *Folder) Table(name string) (table.Table, error) {
	i := f.index(name + tableSuffix)
	if i < 0 {
		return table.Table{}, fmt.Errorf("%s has no table %q; it has %s", f.Path, name, strings.Join(f.Tables(), ", "))
	}
	listed := f.manifest.Files[i]
	intact, err := f.intact(listed)
	if err != nil {
		return table.Table{}, err
	}
	if !intact {
		return table.Table{}, f.damaged("%s has changed since it was written", listed.Name)
	}
	in, err := os.Open(filepath.Join(f.Path, listed.Name))
	if err != nil {
		return table.Table{}, err
	}
	defer func() { _ = in.Close() }()
	t, err := table.ReadArrow(name, in)
	if err != nil {
		return t, f.damaged("%s: %v", listed.Name, err)
	}
	return t, nil
}

// Columns reads the named columns of a table, which must be ones that every version wrote.
func (f *Folder) Columns(tableName string, names ...string) (rows int, found []table.Column, err error) {
	t, err := f.Table(tableName)
	if err != nil {
		return 0, nil, err
	}
	for _, name := range names {
		column, ok := t.Column(name)
		if !ok {
			return 0, nil, f.damaged("the table %s has no column %s", tableName, name)
		}
		found = append(found, column)
	}
	return t.Rows, found, nil
}

// Lists reports whether the folder was written with a file of this name.
func (f *Folder) Lists(name string) bool { return f.index(name) >= 0 }

func (f *Folder) index(name string) int {
	return slices.IndexFunc(f.manifest.Files, func(listed file) bool { return listed.Name == name })
}
