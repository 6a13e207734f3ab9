package console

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

// TieToParent ends such a command when it gets another parent, or its input is closed. Neither is
// enough: a parent's forks hold its pipes open, Windows gives no new parent, and the old one may
// have gone already.
func TieToParent(cmd *cobra.Command) {
	asked := os.Getenv(endWithParent) != ""
	if !asked && cmd.Name() != "step" {
		return
	}
	ctx, stop := context.WithCancelCause(cmd.Context())
	cmd.SetContext(ctx)
	end := func() {
		stop(errors.New("the process that started this one has ended"))
		// The command may clear up, but could be blocked on a file.
		time.AfterFunc(2*time.Second, func() { os.Exit(exitFailure) })
	}
	if asked {
		// Only step is sent anything, and from the first byte on it sees the end by itself.
		in := cmd.InOrStdin()
		first, passOn := io.Pipe()
		cmd.SetIn(io.MultiReader(first, in))
		go func() {
			if _, err := io.CopyN(passOn, in, 1); err != nil {
				end()
			}
			_ = passOn.Close() // which never fails
		}()
	}
	go func(parent int) {
		for os.Getppid() == parent {
			time.Sleep(100 * time.Millisecond)
		}
		end()
	}(os.Getppid())
}
