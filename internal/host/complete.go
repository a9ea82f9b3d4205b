package host

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/host/cmdline"
	"github.com/uspadapters/usp-adapters/internal/host/load"
)

// CompleteConfig completes the operands [TYPE] [FILE] [key=value ...] in a shell.
// It reads no file, as that may be a pipe.
func (h *Host) CompleteConfig(
	_ *cobra.Command, words []string, partial string,
) ([]string, cobra.ShellCompDirective) {
	allTypes := h.Loader().TypeNames()
	switch {
	case len(words) == 0:
		return slices.Concat(allTypes, []string{load.Cloud}, ConfigFiles(partial)), cobra.ShellCompDirectiveDefault
	case words[0] == load.Cloud:
		return nil, cobra.ShellCompDirectiveDefault
	case h.Types[words[0]] == nil: // It is a file, which may name any type.
		return h.completeKey(allTypes, partial)
	case len(words) == 1 && partial == "": // The word after a type is most often a file.
		return nil, cobra.ShellCompDirectiveDefault
	}
	return h.completeKey(words[:1], partial)
}

// ConfigFiles returns the config files in the working folder whose names start with a prefix.
// They must be offered beside other words, because a shell looks for files only if it is offered nothing.
func ConfigFiles(prefix string) (names []string) {
	entries, _ := os.ReadDir(".") // A folder that cannot be read offers nothing.
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && cmdline.HasConfigExtension(name) {
			names = append(names, name)
		}
	}
	return names
}

// completeKey offers the keys of some types that start with a prefix.
func (h *Host) completeKey(typeNames []string, prefix string) ([]string, cobra.ShellCompDirective) {
	var completions []string
	for _, typeName := range typeNames {
		for _, key := range config.Keys(h.Types[typeName]().Settings()) {
			path := strings.ReplaceAll(key.Path, "[N]", "[0]")
			completion := cobra.CompletionWithDesc(path+"=", key.Help)
			if strings.HasPrefix(path, prefix) && !slices.Contains(completions, completion) {
				completions = append(completions, completion)
			}
		}
	}
	if len(completions) == 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return completions, cobra.ShellCompDirectiveNoSpace
}
