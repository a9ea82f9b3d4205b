package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/host/cmdline"
	"github.com/uspadapters/usp-adapters/internal/version"
)

// commands returns the commands that serve any type of adapter, and then those that the types bring.
// Each has a file of its own, declares its flags with cobra, and gets every other word as an operand.
func (p *program) commands() []*cobra.Command {
	commands := []*cobra.Command{
		p.checkCommand(),
		p.cloudCommand(),
		p.configCommand(),
		p.stateCommand(),
		p.versionCommand(),
	}
	for _, mount := range p.mounts {
		commands = append(commands, mount(p.Host)...)
	}
	return commands
}

// collectGroup holds the commands that ship, which the help lists first.
const collectGroup = "collect"

// execute runs the command that args name.
func (p *program) execute(ctx context.Context, args []string) error {
	root := p.rootCommand()
	arranged, err := cmdline.Arrange(root, args)
	if err != nil {
		return adapter.Mark(adapter.ErrConfig, err)
	}
	root.SetArgs(arranged)
	command, err := root.ExecuteContextC(ctx)
	if errors.Is(err, adapter.ErrConfig) && mayBeMeantAsFile(command, args) {
		return fmt.Errorf("%w; %s is taken for a command, so to read the file of that name write ./%[2]s", err, args[0])
	}
	return err
}

// mayBeMeantAsFile reports whether the command that ran has the name of a file, and was given nothing but settings.
// The loader says the same of a type of adapter.
func mayBeMeantAsFile(command *cobra.Command, args []string) bool {
	if !command.HasParent() || command.GroupID == collectGroup {
		return false
	}
	isOtherWord := func(word string) bool { return !strings.Contains(word, "=") }
	return args[0] == command.Name() && cmdline.IsFile(args[0]) && !slices.ContainsFunc(args[1:], isOtherWord)
}

// rootCommand returns the tree of all commands. The root itself collects, if it is given a config file.
func (p *program) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "lc_adapter",
		Version:           version.String(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: p.completeRoot,
		RunE:              p.collectFromFile,
	}
	root.SetOut(p.Stdout)
	root.SetErr(p.Stderr)
	root.Flags().BoolP("version", "V", false, "print the version")
	root.SetVersionTemplate("lc_adapter {{.Version}}\n")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return adapter.Mark(adapter.ErrConfig, err) })
	root.SetHelpFunc(printHelp)

	root.AddGroup(&cobra.Group{ID: collectGroup})
	for _, name := range p.Loader().TypeNames() {
		root.AddCommand(p.runCommand(name))
	}
	root.AddCommand(p.commands()...)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	refuseMistakes(root)
	return root
}

// collectFromFile runs the words FILE [key=value ...], which name no command.
func (p *program) collectFromFile(root *cobra.Command, words []string) error {
	switch {
	case len(words) == 0:
		return needsSubcommand(root, nil)
	case cmdline.IsBareWord(words[0]):
		return unknownSubcommand(root, words[0])
	}
	return p.collect(root.Context(), words)
}

// completeRoot completes the words FILE [key=value ...] in a shell. Cobra adds the commands.
func (p *program) completeRoot(
	root *cobra.Command, words []string, partial string,
) ([]string, cobra.ShellCompDirective) {
	if len(words) == 0 {
		return host.ConfigFiles(partial), cobra.ShellCompDirectiveDefault
	}
	return p.CompleteConfig(root, words, partial)
}

// refuseMistakes makes a wrong or missing operand a usage error, in a command and all beneath it.
func refuseMistakes(command *cobra.Command) {
	for _, child := range command.Commands() {
		refuseMistakes(child)
	}
	if !command.Runnable() {
		command.Args = cobra.NoArgs
		command.RunE = needsSubcommand
	}
	checkOperands := command.Args
	if checkOperands == nil {
		return
	}
	command.Args = func(command *cobra.Command, operands []string) error {
		err := checkOperands(command, operands)
		switch {
		case err == nil:
			return nil
		case len(operands) > 0 && command.HasSubCommands():
			return unknownSubcommand(command, operands[0])
		}
		return host.Usagef("the arguments do not fit; write: %s", command.UseLine())
	}
}

func needsSubcommand(command *cobra.Command, _ []string) error {
	command.SetOut(command.ErrOrStderr())
	printHelp(command, nil)
	return host.Usagef("not enough arguments")
}

func unknownSubcommand(parent *cobra.Command, word string) error {
	word, _, _ = strings.Cut(word, "=") // What follows may be a secret.
	var names []string
	for _, child := range parent.Commands() {
		if !child.Hidden {
			names = append(names, child.Name())
		}
	}
	expected := "a command of " + parent.CommandPath()
	if !parent.HasParent() {
		expected += ", nor a file"
	}
	return host.Usagef("%q is not %s; the nearest is %s, and --help lists them all",
		word, expected, config.Nearest(word, names))
}
