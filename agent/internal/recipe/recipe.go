// Package recipe picks worked examples for a request. A small model copies the
// shape of a near example far better than it recalls a flag.
package recipe

import (
	"cmp"
	_ "embed" // for the book
	"math"
	"slices"
	"strings"
	"unicode"
)

//go:embed recipes.txt
var book string

// Recipe is a request and its answer.
type Recipe struct {
	Request, Command, Explanation string
}

// For lists the recipes that work with GNU or BSD tools.
func For(tools string) (recipes []Recipe) {
	other := "BSD "
	if tools == "BSD" {
		other = "GNU "
	}
	for line := range strings.Lines(book) {
		fields := strings.Split(strings.TrimSpace(line), " => ")
		if len(fields) == 3 && !strings.HasPrefix(line, other) {
			request := strings.TrimPrefix(strings.TrimPrefix(fields[0], "GNU "), "BSD ")
			recipes = append(recipes, Recipe{request, fields[1], fields[2]})
		}
	}
	return recipes
}

// Nearest sorts recipes by the words that they share with a request, the best
// first. A word counts for more the fewer recipes have it.
func Nearest(recipes []Recipe, request string) []Recipe {
	terms, uses := map[Recipe][]string{}, map[string]float64{}
	for _, recipe := range recipes {
		terms[recipe] = stems(recipe.Request)
		for _, term := range terms[recipe] {
			uses[term]++
		}
	}
	wanted, scores := stems(request), map[Recipe]float64{}
	for recipe, own := range terms {
		var shared, all float64
		for _, term := range own {
			weight := math.Log(float64(len(recipes)) / uses[term])
			if all += weight; slices.Contains(wanted, term) {
				shared += weight
			}
		}
		scores[recipe] = shared / math.Sqrt(all)
	}
	return slices.SortedStableFunc(slices.Values(recipes), func(a, b Recipe) int { return cmp.Compare(scores[b], scores[a]) })
}

var fillers = []string{
	"a", "an", "the", "of", "in", "to", "into", "is", "are", "and", "or",
	"it", "its", "my", "me", "i", "this", "that", "with", "from", "as", "for",
}

// stems lists the words of text once each, without their endings.
func stems(text string) []string {
	var found []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains(fillers, word) {
			continue
		}
		for _, ending := range []string{"s", "ing", "ed", "e"} {
			if len(word) > len(ending)+2 {
				word = strings.TrimSuffix(word, ending)
			}
		}
		found = append(found, word)
	}
	slices.Sort(found)
	return slices.Compact(found)
}
