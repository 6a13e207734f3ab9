package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/study/report/web"
	"github.com/scoria-sim/scoria/study/view"
)

// Save writes a folder's page to the file out or, if that is "", into the folder.
// It replaces only a report, and keeps a whole one in place of a page that lacks parts.
func Save(ctx context.Context, f *folder.Folder, out string, registry policies.Registry) (page *view.Page, kept bool, err error) {
	earlier, err := readEarlier(Path(f, out))
	if err == nil {
		err = folder.CheckWritable(Path(f, out))
	}
	if err != nil {
		return nil, false, fmt.Errorf("%w; name another file for the page with --out", err)
	}
	if page, err = Build(ctx, f, registry); err != nil {
		return nil, false, err
	}
	poorer := len(page.Missing()) > 0 && earlier != nil && web.IsWhole(earlier)
	write := func(w io.Writer) error { return web.Write(w, page, folder.Version()) }
	switch {
	case poorer && out != "": // the earlier page may be that of other results, and must not pass for this one
		return nil, false, fmt.Errorf("%s is a whole report, and the new page would lack parts: remove it, or name another file with --out. %s", out, page.Missing()[0])
	case poorer:
		return page, true, nil
	case out != "":
		return page, false, folder.ReplaceFile(out, write)
	}
	return page, false, f.WriteReport(write)
}

// Path is where [Save] writes.
func Path(f *folder.Folder, out string) string {
	return cmp.Or(out, filepath.Join(f.Path, folder.Report))
}

// readEarlier returns nil if there is nothing at a path to lose, and fails if what is there is not a report.
func readEarlier(path string) ([]byte, error) {
	const largest = 1 << 28
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	case info.Size() == 0:
		return nil, nil
	case info.Size() < largest:
		content, err := os.ReadFile(path)
		if err != nil || web.IsReport(content) {
			return content, err
		}
	}
	return nil, fmt.Errorf("%s exists, and is not a report", path)
}
