package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
)

func newRecipes(registry policies.Registry) *cobra.Command {
	return &cobra.Command{
		Use:   "recipes [NAME]",
		Short: "List the built-in scheduler configurations, or print one",
		Long: `List the built-in scheduler configurations, or print one. --config takes
a recipe's name in place of a file.`,
		Example: `  scoria recipes
  scoria recipes spread > volcano-scheduler.conf`,
		Args: flagset.Arguments(0, 1),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			names, _ := completeConfig(cmd, args, prefix)
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				fmt.Fprint(cmd.OutOrStdout(), builtin.Formats.Catalog(registry))
				return nil
			}
			recipe, found := builtin.Formats.FindRecipe(args[0])
			if !found {
				return flagset.Usagef("there is no recipe %q%s", args[0], builtin.Formats.RecipeHint(args[0]))
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), recipe.Text)
			return err
		},
	}
}
