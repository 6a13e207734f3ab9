// Package report makes the page of a stored run or study. To what package view
// says of it, it adds what takes a replay: causes of waiting, and use over time
// and by node. Packages web and chart draw that.
package report

import (
	"context"
	"path/filepath"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/view"
)

// Build makes the report of a folder. Parts that need a replay are left out, with
// the reason, if the inputs are no longer as they were.
func Build(ctx context.Context, f *folder.Folder, registry policies.Registry) (*view.Page, error) {
	path, err := filepath.Abs(f.Path)
	if err != nil {
		return nil, err
	}
	build := runPage
	if experiment.IsStudy(f) {
		build = studyPage
	}
	page, err := build(ctx, f, registry)
	if err != nil {
		return nil, err
	}
	page.Name = filepath.Base(path)
	return page, ctx.Err()
}
