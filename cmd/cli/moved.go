package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/internal/folder"
)

const movedInputsHelp = `The input files must be unchanged. They are found where they were, or where they
moved together with the results. If they are elsewhere, --inputs says where.`

// movedInputs is the flag of every command that reads a saved folder's inputs again.
type movedInputs []string

func (m *movedInputs) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(m), "inputs", nil, "where a saved run's inputs are now: a `PATH` to their folder, or to one of them; may be repeated")
}

func (m movedInputs) open(path string) (*folder.Folder, error) {
	for _, place := range m {
		if _, err := os.Stat(place); err != nil {
			return nil, fmt.Errorf("--inputs: %w", err)
		}
	}
	return folder.Open(path, m...)
}
