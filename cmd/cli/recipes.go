package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
)

func newRecipes(registry policies.Registry) *cobra.Command {
	return &cobra.Command{
		Use:   "recipes [NAME]",
		Short: "List the built-in scheduler configurations, or print one",
		Long: `List the built-in scheduler configurations, or print one. --config takes
a recipe's name in place of a file.`,
		Example: `  scoria recipes
  scoria recipes spread > volcano-scheduler.conf`,
		Args: arguments(0, 1),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			names, _ := completeConfig(cmd, args, prefix)
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				fmt.Fprint(cmd.OutOrStdout(), recipeList(registry))
				return nil
			}
			recipe, found := config.FindRecipe(args[0])
			if !found {
				return usagef("there is no recipe %q%s", args[0], config.RecipeHint(args[0]))
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), recipe.Text)
			return err
		},
	}
}

func recipeList(registry policies.Registry) string {
	var list string
	for _, group := range []struct {
		heading    string
		forVolcano bool
	}{{"Volcano configurations, ready for a cluster:\n", true}, {"\nNot Volcano's, for simulation only:\n", false}} {
		grid := text.NewGrid("", "")
		grid.Indent = "  "
		for _, recipe := range config.Recipes() {
			if config.Parse(recipe.Name, []byte(recipe.Text), registry).ForVolcano() == group.forVolcano {
				grid.Add(recipe.Name, recipe.Summary)
			}
		}
		if rows := grid.String(); rows != "" {
			list += group.heading + rows
		}
	}
	return list
}
