package load

import (
	"slices"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/host/cmdline"
	"github.com/uspadapters/usp-adapters/internal/problem"
)

// settings are the key=value pairs of the environment and the arguments. A later one wins.
type settings []cmdline.Setting

// has reports whether any of the keys is given.
func (s settings) has(keys ...string) bool {
	return slices.ContainsFunc(s, func(setting cmdline.Setting) bool { return slices.Contains(keys, setting.Key) })
}

// take removes the given keys, and returns the last value that any of them had.
func (s *settings) take(keys ...string) (value string) {
	var kept settings
	for _, setting := range *s {
		if slices.Contains(keys, setting.Key) {
			value = setting.Value
		} else {
			kept = append(kept, setting)
		}
	}
	*s = kept
	return value
}

// over returns the tree with the settings laid over it, and those that do not fit as problems.
func (s settings) over(tree *config.Tree) (*config.Tree, problem.List) {
	var problems problem.List
	for _, setting := range s {
		var err error
		tree, err = tree.With(setting.Key, setting.Value)
		problems.Merge(setting.Key, err)
	}
	return tree, problems
}
