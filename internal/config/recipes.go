package config

import (
	"embed"
	"io/fs"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
)

// A recipe is a file recipes/NAME.conf whose first line is a comment that sums it up.
//
//go:embed recipes/*.conf
var recipeFiles embed.FS

// A Recipe is a built-in configuration.
type Recipe struct {
	Name, Summary, Text string
}

// Recipes returns the default recipe, and then the others by name.
func Recipes() []Recipe {
	files, _ := fs.ReadDir(recipeFiles, "recipes") // The folder is embedded.
	var recipes []Recipe
	for _, file := range files {
		recipe, _ := FindRecipe(strings.TrimSuffix(file.Name(), ".conf"))
		if recipe.Name == "default" {
			recipes = slices.Insert(recipes, 0, recipe)
		} else {
			recipes = append(recipes, recipe)
		}
	}
	return recipes
}

// FindRecipe returns the recipe of the given name.
func FindRecipe(name string) (Recipe, bool) {
	text, err := recipeFiles.ReadFile("recipes/" + name + ".conf")
	if err != nil {
		return Recipe{}, false
	}
	first, _, _ := strings.Cut(string(text), "\n")
	return Recipe{Name: name, Summary: strings.TrimSpace(strings.TrimPrefix(first, "#")), Text: string(text)}, true
}

// RecipeHint ends a message about a recipe that does not exist.
func RecipeHint(name string) string {
	var names []string
	for _, recipe := range Recipes() {
		names = append(names, recipe.Name)
	}
	if isTypo(name, names) {
		return text.DidYouMean(name, names)
	}
	return "; the recipes are " + strings.Join(names, ", ")
}
