// Package console ties a command to its process: the terminal, warnings, progress, the parent and the exit code.
package console

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/scoria-sim/scoria/internal/text"
)

// Warn writes a line on stderr, which may quote a user's file.
func Warn(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), text.Safe(fmt.Sprintf(format, args...)))
}

// Width is 0 for anything but a terminal.
func Width(w io.Writer) int {
	if !IsTerminal(w) {
		return 0
	}
	width, _, _ := term.GetSize(int(w.(*os.File).Fd()))
	return cmp.Or(width, 80)
}

// IsTerminal reports whether w is one.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// EscapeJSON escapes what encoding/json leaves in for a terminal to act on.
func EscapeJSON(encoded string) string {
	var safe strings.Builder
	for _, r := range encoded {
		if r != '\n' && text.Unsafe(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// EscapedLines takes whole lines of JSON, which a user who tries the protocol sees on a terminal.
type EscapedLines struct{ io.Writer }

func (w EscapedLines) Write(line []byte) (int, error) {
	_, err := io.WriteString(w.Writer, EscapeJSON(string(line)))
	return len(line), err
}

// WarnOf writes a line for each warning.
func WarnOf(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		Warn(cmd, "warning: %s", warning)
	}
}
