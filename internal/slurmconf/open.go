package slurmconf

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An Opener returns the text of a file that a configuration names.
type Opener func(name string) (string, error)

// maxBytes is the most that an opener reads in all.
const maxBytes = 16 << 20

// OpenBeside returns an opener for a slurm.conf in the given folder. A file that is not where the
// name says is looked for in that folder, since configurations get copied off the head node.
func OpenBeside(folder string) Opener {
	left := int64(maxBytes)
	return func(name string) (string, error) {
		places := []string{filepath.Join(folder, name), filepath.Join(folder, filepath.Base(filepath.Dir(name)), filepath.Base(name)), filepath.Join(folder, filepath.Base(name))}
		if filepath.IsAbs(name) {
			places[0] = name
		}
		for _, place := range places {
			paths := []string{place}
			if strings.Contains(name, "*") {
				paths, _ = filepath.Glob(place) // a bad pattern matches nothing
			}
			if text, err := readAll(paths, &left); paths != nil && !errors.Is(err, fs.ErrNotExist) {
				return text, err
			}
		}
		return "", fmt.Errorf("%w; copy it to the folder of slurm.conf", fs.ErrNotExist)
	}
}

func readAll(paths []string, left *int64) (string, error) {
	var texts []string
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return "", err
		}
		if *left -= info.Size(); !info.Mode().IsRegular() || *left < 0 {
			return "", fmt.Errorf("it is no plain file, or takes the configuration past %d MiB", maxBytes>>20)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		data, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // which cannot fail
		texts = append(texts, string(data))
	}
	return strings.Join(texts, "\n"), nil
}
