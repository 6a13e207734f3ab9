package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
)

// endWithParent is the variable by which a program asks that any command end when it does, as step always does.
const endWithParent = "SCORIA_END_WITH_PARENT"

// tieToParent ends such a command when it gets another parent, or its input is closed. Neither is
// enough: a parent's forks hold its pipes open, Windows gives no new parent, and the old one may
// have gone already. Step sees the end of its input by itself.
func tieToParent(cmd *cobra.Command) {
	steps := cmd.Name() == "step"
	if !steps && os.Getenv(endWithParent) == "" {
		return
	}
	ctx, stop := context.WithCancelCause(cmd.Context())
	cmd.SetContext(ctx)
	end := func() {
		stop(errors.New("the process that started this one has ended"))
		// The command may clear up, but could be blocked on a file.
		time.AfterFunc(2*time.Second, func() { os.Exit(exitFailure) })
	}
	if !steps {
		go func() {
			_, _ = io.Copy(io.Discard, cmd.InOrStdin()) // an error is its end too
			end()
		}()
	}
	go func(parent int) {
		for os.Getppid() == parent {
			time.Sleep(100 * time.Millisecond)
		}
		end()
	}(os.Getppid())
}
