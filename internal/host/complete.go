package host

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/config"
)

// CompleteConfig completes the operands TYPE [FILE] [key=value ...] in a shell.
func (h *Host) CompleteConfig(_ *cobra.Command, words []string, partial string) ([]string, cobra.ShellCompDirective) {
	if len(words) == 0 {
		return append(h.Loader().TypeNames(), "cloud"), cobra.ShellCompDirectiveNoFileComp
	}
	newConfig := h.Types[words[0]]
	// The word after the type is most often a file, which the shell completes when there is nothing else.
	if newConfig == nil || len(words) == 1 && partial == "" {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var completions []string
	for _, key := range config.Keys(newConfig().Settings()) {
		path := strings.ReplaceAll(key.Path, "[N]", "[0]")
		if strings.HasPrefix(path, partial) {
			completions = append(completions, cobra.CompletionWithDesc(path+"=", key.Help))
		}
	}
	if len(completions) == 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return completions, cobra.ShellCompDirectiveNoSpace
}
