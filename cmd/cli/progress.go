package cli

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// unknownTotal asks for a spinner in place of a bar.
const unknownTotal = -1

// A progress is a bar on stderr. It does nothing unless that is a terminal.
type progress struct{ bar *progressbar.ProgressBar }

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func startProgress(cmd *cobra.Command, doing string, total int) progress {
	stderr := cmd.ErrOrStderr()
	if !isTerminal(stderr) {
		return progress{}
	}
	options := []progressbar.Option{
		progressbar.OptionSetWriter(stderr),
		progressbar.OptionSetDescription(doing),
		progressbar.OptionSetWidth(24),
		progressbar.OptionThrottle(100 * time.Millisecond),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish(),
	}
	if total != unknownTotal {
		options = append(options, progressbar.OptionShowCount())
	}
	return progress{progressbar.NewOptions(total, options...)}
}

// set moves the bar. A bar that cannot be drawn is no reason to stop.
func (p progress) set(done int) {
	if p.bar != nil {
		_ = p.bar.Set(done)
	}
}

func (p progress) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
