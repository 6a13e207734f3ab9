package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/folder"
)

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print Scoria's version",
		Example: "  scoria version",
		Args:    flagset.Arguments(0, 0),
		Run:     func(cmd *cobra.Command, _ []string) { fmt.Fprint(cmd.OutOrStdout(), versionLine()) },
	}
}

func versionLine() string {
	return fmt.Sprintf("scoria %s (results format %d, %s, %s/%s)\n",
		folder.Version(), folder.Format, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
