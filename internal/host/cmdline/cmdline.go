// Package cmdline is the one parser of lc_adapter's arguments. It takes the
// words as they were typed, and gives cobra the command and the flags that the
// command declares. Every other word reaches the command as an operand, in order.
package cmdline

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uspadapters/usp-adapters/internal/config"
)

// Setting is one key=value, from an argument or the environment.
type Setting struct{ Key, Value string }

// ParseSetting splits a word at its first =. The key may have dashes before it.
func ParseSetting(word string) (Setting, bool) {
	key, value, isSetting := strings.Cut(word, "=")
	return Setting{Key: strings.TrimLeft(key, "-"), Value: value}, isSetting
}

// Arrange returns args in the form in which cobra reads them as they were meant:
// the command, its flags, and the operands after "--". Without that, cobra
// would take --page_size=5 and -2h for flags. It refuses a flag that is given
// twice and takes one value, as cobra would drop the first in silence.
func Arrange(root *cobra.Command, args []string) ([]string, error) {
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		return args, nil
	}
	command, path, words := findCommand(root, args)
	if slices.ContainsFunc(words, AsksForHelp) {
		return append(path, "--help"), nil
	}

	var flags, operands []string
	isGiven := map[*pflag.Flag]bool{}
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		flag := declaredFlag(command, word)
		switch {
		case word == "--":
			operands = append(operands, words...)
			words = nil
		case flag != nil:
			if isGiven[flag] && !takesSeveral(flag) {
				return nil, fmt.Errorf("--%s is given twice: give it once", flag.Name)
			}
			isGiven[flag] = true
			flags = append(flags, word)
			takesNextWord := flag.NoOptDefVal == "" && !strings.Contains(word, "=")
			if !takesNextWord {
				continue
			}
			if len(words) == 0 {
				return nil, fmt.Errorf("%s needs a value after it", word)
			}
			flags = append(flags, words[0])
			words = words[1:]
		case looksLikeFlag(word):
			return nil, unknownFlag(command, word, operands)
		default:
			operands = append(operands, word)
		}
	}
	return slices.Concat(path, flags, []string{"--"}, operands), nil
}

// takesSeveral reports whether a flag collects its values in a list.
func takesSeveral(flag *pflag.Flag) bool {
	_, isList := flag.Value.(pflag.SliceValue)
	return isList
}

// findCommand returns the command that args name, the words that name it, and the rest.
func findCommand(root *cobra.Command, args []string) (command *cobra.Command, path, rest []string) {
	command = root
	for i, word := range args {
		if strings.HasPrefix(word, "-") || strings.Contains(word, "=") {
			rest = append(rest, word)
			continue
		}
		children := command.Commands()
		isNamed := func(child *cobra.Command) bool { return child.Name() == word || child.HasAlias(word) }
		at := slices.IndexFunc(children, isNamed)
		if at < 0 {
			return command, path, append(rest, args[i:]...)
		}
		command = children[at]
		path = append(path, word)
	}
	return command, path, rest
}

// AsksForHelp reports whether a word is one of the flags for help.
func AsksForHelp(word string) bool { return word == "--help" || word == "-h" || word == "-help" }

// declaredFlag returns the command's flag that the word names, or nil.
func declaredFlag(command *cobra.Command, word string) *pflag.Flag {
	name, _, _ := strings.Cut(word, "=")
	for _, flag := range flagsOf(command) {
		isShorthand := flag.Shorthand != "" && name == "-"+flag.Shorthand
		if name == "--"+flag.Name || isShorthand {
			return flag
		}
	}
	return nil
}

func flagsOf(command *cobra.Command) (flags []*pflag.Flag) {
	add := func(flag *pflag.Flag) { flags = append(flags, flag) }
	command.LocalFlags().VisitAll(add)
	command.InheritedFlags().VisitAll(add)
	return flags
}

// looksLikeFlag reports whether a word is meant as a flag. A setting, a time such as -2h and a lone dash are not.
func looksLikeFlag(word string) bool {
	name, hasDash := strings.CutPrefix(word, "-")
	return hasDash && name != "" && !unicode.IsDigit(rune(name[0])) && !strings.Contains(word, "=")
}

// unknownFlag returns the error for a word that looks like a flag, given the operands before it.
func unknownFlag(command *cobra.Command, word string, before []string) error {
	const maxSlips = 2
	names := []string{"--help"}
	for _, flag := range flagsOf(command) {
		names = append(names, "--"+flag.Name)
	}
	nearest := config.Nearest(word, names)
	// After a setting, a word that is no slip for a flag may be the rest of a password that lacks its quotes.
	afterSetting := len(before) > 0 && strings.Contains(before[len(before)-1], "=")
	if afterSetting && levenshtein.ComputeDistance(word, nearest) > maxSlips {
		return errStrayDash
	}
	return fmt.Errorf("%q is not a flag of %s; the nearest is %s, and a setting is written key=value, as in once=true",
		word, command.CommandPath(), nearest)
}
