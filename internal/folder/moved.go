package folder

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
)

// Places lists where a path that the folder stored may be now, the likeliest
// first. The caller must tell by the contents which, if any, is the right one.
//
// Whatever moved together with the results is still under one of the folders
// above them, by some ending of its old path. So no record is needed of where
// the results once were.
func (f *Folder) Places(stored string) []string {
	var places []string
	under := func(dir string) {
		for _, ending := range endings(stored) {
			places = append(places, filepath.Join(dir, ending))
		}
	}
	for _, given := range f.MovedInputs {
		places = append(places, given)
		under(given)
	}
	places = append(places, stored)
	// A link may have been followed to the results, or may have moved with them.
	asGiven, _ := filepath.Abs(f.Path)
	resolved, _ := resolve(f.Path)
	for _, start := range slices.Compact([]string{asGiven, resolved}) {
		for _, dir := range ancestors(start) {
			under(dir)
		}
	}
	return list.Unique(places)
}

// endings returns c, b/c and a/b/c for /a/b/c, whichever system wrote that.
func endings(path string) []string {
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	var all []string
	for i := len(names) - 1; i >= 0 && names[i] != ".."; i-- {
		all = append(all, filepath.Join(names[i:]...))
	}
	return all
}

// ancestors returns a path and each folder above it.
func ancestors(path string) []string {
	all := []string{path}
	for filepath.Dir(path) != path {
		path = filepath.Dir(path)
		all = append(all, path)
	}
	return all
}
