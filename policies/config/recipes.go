package config

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
)

// A Recipe is a built-in configuration.
type Recipe struct {
	Name, Summary, Text string
}

// Recipes returns the default recipe, and then the others by name.
func (formats Formats) Recipes() (recipes []Recipe) {
	for _, format := range formats {
		files, _ := fs.ReadDir(format.Recipes, "recipes") // The folder is embedded.
		for _, file := range files {
			recipe, _ := formats.FindRecipe(strings.TrimSuffix(file.Name(), ".conf"))
			recipes = append(recipes, recipe)
		}
	}
	// The default sorts as an empty name, and so comes first.
	slices.SortFunc(recipes, func(a, b Recipe) int {
		return strings.Compare(strings.TrimPrefix(a.Name, "default"), strings.TrimPrefix(b.Name, "default"))
	})
	return recipes
}

// FindRecipe returns the recipe of the given name.
func (formats Formats) FindRecipe(name string) (Recipe, bool) {
	for _, format := range formats {
		if text, err := fs.ReadFile(format.Recipes, "recipes/"+name+".conf"); err == nil {
			first, _, _ := strings.Cut(string(text), "\n")
			return Recipe{Name: name, Summary: strings.TrimSpace(strings.TrimPrefix(first, "#")), Text: string(text)}, true
		}
	}
	return Recipe{}, false
}

// RecipeHint ends a message about a recipe that does not exist.
func (formats Formats) RecipeHint(name string) string {
	var names []string
	for _, recipe := range formats.Recipes() {
		names = append(names, recipe.Name)
	}
	if text.IsTypo(name, names) {
		return text.DidYouMean(name, names)
	}
	return "; the recipes are " + strings.Join(names, ", ")
}

// Catalog lists each scheduler's recipes, with those that a cluster could run first.
func (formats Formats) Catalog(registry policies.Registry) string {
	var groups []string
	last := len(formats) - 1 // which has the default recipe
	for _, format := range slices.Concat(formats[last:], formats[:last]) {
		for i, heading := range []string{"%s configurations, ready for a cluster:\n", "Not %s's, for simulation only:\n"} {
			grid := text.NewGrid("", "")
			grid.Indent = "  "
			for _, recipe := range (Formats{format}).Recipes() {
				if format.parse(Source{File: recipe.Name, Text: recipe.Text, Registry: registry}).Deployable() == (i == 0) {
					grid.Add(recipe.Name, recipe.Summary)
				}
			}
			if rows := grid.String(); rows != "" {
				groups = append(groups, fmt.Sprintf(heading, format.Name)+rows)
			}
		}
	}
	return strings.Join(groups, "\n")
}
