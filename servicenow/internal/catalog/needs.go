package catalog

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
)

//go:embed needs.yaml
var needsText []byte

// need is an entry of needs.yaml.
type need struct {
	Feeds, Values   []string
	Column, Warning string
}

var needs = sync.OnceValue(func() (all []need) {
	if err := yaml.Unmarshal(needsText, &all); err != nil {
		panic(err) // The file is built in, and the tests of volume read it.
	}
	return all
})

// Warning says what the built-in rules lose without those rows of a feed that have these values in these columns, or is "".
func Warning(feed string, columns, values []string) string {
	for _, n := range needs() {
		i := slices.Index(columns, n.Column) // Rows that are told apart by other columns may have any value in it.
		fits := i < 0 || slices.ContainsFunc(n.Values, func(value string) bool { return strings.EqualFold(value, values[i]) })
		if fits && slices.Contains(n.Feeds, feed) {
			return n.Warning
		}
	}
	return ""
}
