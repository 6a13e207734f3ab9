package folder

import "fmt"

// Revision counts the releases in which a correction changed what the same
// inputs give. A folder records it, so that a replay that differs can say why.
const Revision = 1

// Outdated reports whether Scoria has been corrected since the folder's results were worked out.
func (f *Folder) Outdated() bool { return f.manifest.Revision < Revision }

// Revision returns the [Revision] of the Scoria that worked out the folder's results.
func (f *Folder) Revision() int { return f.manifest.Revision }

// Inherit marks the draft as holding figures that were worked out for another folder.
func (d *Draft) Inherit(from *Folder) { d.revision = from.manifest.Revision }

// Unrepeatable returns the error for results that do not come out again from the
// same inputs. The format and its arguments say what differs.
func (f *Folder) Unrepeatable(format string, args ...any) error {
	what := "run"
	if f.Kind() != "run" {
		what = "study"
	}
	why := "it was made by another version of Scoria or of a plugin, or a plugin does not repeat itself"
	advice := "Repeat the " + what
	switch {
	case f.Outdated():
		why = "a correction in this version of Scoria changes what the same inputs give"
		advice = "CHANGELOG.md lists the corrections; repeat the " + what + " to get the corrected result"
	case f.manifest.Revision > Revision:
		why = "it was made by a newer Scoria, with corrections that this one lacks"
		advice = "Upgrade Scoria"
	}
	return fmt.Errorf("%s cannot be replayed, because %s (%s). %s", f.Path, why, fmt.Sprintf(format, args...), advice)
}
