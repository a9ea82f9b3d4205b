// Package distinct keeps short lists of texts free of repeats.
package distinct

import "slices"

// Sorted returns a new list with the texts in order, each once.
func Sorted(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// Add appends the texts that a list does not have yet.
func Add(list *[]string, texts ...string) {
	for _, text := range texts {
		if !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
}
