package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/config"
)

// keysAnnotation holds the text that ends the help of a type of adapter.
const keysAnnotation = "keys"

const rootHelpStart = `lc_adapter ships a service's logs to LimaCharlie. With only a config FILE, it collects.

Usage: lc_adapter [COMMAND] [FILE] [key=value ...]
`

const rootHelpEnd = `
lc_adapter COMMAND --help says more. On Windows, -install:NAME before a command
that collects makes it a service, and -remove:NAME removes it.
Exit codes: 0 done; 1 failed or incomplete; 77 credentials refused; 78 bad config.
`

// typeHelp is for each command that takes a config.
const typeHelp = "A config file names its own type. Without a FILE, give the TYPE of adapter, such as servicenow."

// printHelp prints the help of any command.
func printHelp(command *cobra.Command, _ []string) {
	w := command.OutOrStdout()
	if !command.HasParent() {
		fmt.Fprint(w, rootHelpStart)
		printSubcommands(w, command)
		fmt.Fprint(w, rootHelpEnd)
		return
	}
	command.DisableFlagsInUseLine = true
	fmt.Fprintf(w, "Usage: %s\n\n", command.UseLine())
	fmt.Fprintln(w, strings.TrimSpace(cmp.Or(command.Long, command.Short+".")))
	if strings.Contains(command.Use, "[TYPE]") {
		fmt.Fprintf(w, "\n%s\n", typeHelp)
	}
	printSubcommands(w, command)
	if command.HasExample() {
		fmt.Fprintf(w, "\nExamples:\n%s\n", command.Example)
	}
	_ = command.Flags().MarkHidden("help") // It fails only where there is no such flag to hide.
	if flags := command.LocalFlags().FlagUsages() + command.InheritedFlags().FlagUsages(); flags != "" {
		fmt.Fprintf(w, "\nFlags:\n%s", flags)
	}
	fmt.Fprint(w, command.Annotations[keysAnnotation])
}

// printSubcommands lists the commands beneath a parent, with those that collect first.
func printSubcommands(w io.Writer, parent *cobra.Command) {
	var collecting, others strings.Builder
	for _, child := range parent.Commands() {
		line := fmt.Sprintf("  %-12s%s\n", child.Name(), child.Short)
		switch {
		case child.GroupID == collectGroup:
			collecting.WriteString(line)
		case child.IsAvailableCommand():
			others.WriteString(line)
		}
	}
	if parent.HasAvailableSubCommands() {
		fmt.Fprintf(w, "\nCommands:\n%s%s", &collecting, &others)
	}
}

// describeKeys lists the keys of a settings struct: those that most people need, and then the rest by group.
func describeKeys(settings any) string {
	const mostNeeded = "The keys that most people need"
	headings := []string{mostNeeded}
	lines := map[string]string{}
	healthcheck := config.Key{
		Path:  "healthcheck",
		Kind:  "text",
		Group: "The process (at the top level of a file)",
		Help:  "PORT or HOST:PORT, on which to serve /, /readyz and /metrics",
	}
	for _, key := range append(config.Keys(settings), healthcheck) {
		heading := cmp.Or(key.Group, "Keys")
		if key.First {
			heading = mostNeeded
		}
		if !slices.Contains(headings, heading) {
			headings = append(headings, heading)
		}
		lines[heading] += fmt.Sprintf("  %s %s\n      %s\n", key.Path, key.Kind, key.Help)
	}
	var text strings.Builder
	for _, heading := range headings {
		if lines[heading] != "" {
			fmt.Fprintf(&text, "\n%s:\n%s", heading, lines[heading])
		}
	}
	return text.String()
}
