package console

import (
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
)

// UnknownTotal asks for a spinner in place of a bar.
const UnknownTotal = -1

// A Progress is a bar on stderr. It does nothing unless that is a terminal.
type Progress struct{ bar *progressbar.ProgressBar }

// StartProgress draws an empty bar.
func StartProgress(cmd *cobra.Command, doing string, total int) Progress {
	stderr := cmd.ErrOrStderr()
	if !IsTerminal(stderr) {
		return Progress{}
	}
	options := []progressbar.Option{
		progressbar.OptionSetWriter(stderr),
		progressbar.OptionSetDescription(doing),
		progressbar.OptionSetWidth(24),
		progressbar.OptionThrottle(100 * time.Millisecond),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish(),
	}
	if total != UnknownTotal {
		options = append(options, progressbar.OptionShowCount())
	}
	return Progress{progressbar.NewOptions(total, options...)}
}

// Set moves the bar. A bar that cannot be drawn is no reason to stop.
func (p Progress) Set(done int) {
	if p.bar != nil {
		_ = p.bar.Set(done)
	}
}

// Clear takes the bar away.
func (p Progress) Clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
