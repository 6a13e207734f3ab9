package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/text"
)

// An ExitCode is an error that ends the program with that code and no message.
type ExitCode int

func (c ExitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// Execute runs a command, prints any error, and returns the exit code.
func Execute(ctx context.Context, root *cobra.Command) int {
	// A terminal is left as it is, so that commands can tell it for one.
	stdout := &watchedOutput{Writer: root.OutOrStdout()}
	if !IsTerminal(stdout.Writer) {
		root.SetOut(stdout)
	}
	cmd, err := root.ExecuteContextC(ctx)
	err = stdout.outcome(err)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[ExitCode](err); ok {
		return int(code)
	}
	stderr := root.ErrOrStderr()
	if ctx.Err() != nil {
		fmt.Fprintln(stderr, "scoria: interrupted")
		return exitInterrupted
	}
	if cmd != nil && cmd.Context() != nil {
		err = cmp.Or(context.Cause(cmd.Context()), err)
	}
	// Cobra indents its suggestions with a tab, which would be shown as an escape.
	message := strings.TrimRight(strings.ReplaceAll(err.Error(), "\n\t", "\n  "), "\n")
	fmt.Fprintln(stderr, "scoria:", text.SafeLines(message))
	if errors.As(err, &flagset.UsageError{}) {
		fmt.Fprintf(stderr, "Run '%s --help' for its flags and examples.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailure
}

// A watchedOutput remembers a failed write, so that no command has to check its own.
type watchedOutput struct {
	io.Writer
	failure error
}

func (w *watchedOutput) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	if err != nil && w.failure == nil {
		w.failure = err
	}
	return n, err
}

// outcome lets a failed write overrule a success, or an exit code that comes with no message.
func (w *watchedOutput) outcome(err error) error {
	_, silent := errors.AsType[ExitCode](err)
	if w.failure != nil && (err == nil || silent) {
		return w.failure
	}
	return err
}
