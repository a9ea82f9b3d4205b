package cmdline

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Config is what the words [FILE] [key=value ...] say.
type Config struct {
	File     string
	Settings []Setting
	// Dummies counts the other words. They are allowed only without a file,
	// where they are how the vendor's users ask for the environment.
	Dummies int
}

var (
	errStrayDash = errors.New("an argument starts with a dash and is no flag: " +
		"write a setting as key=value, and put a value with spaces in quotes")
	errStrayWord = errors.New("an argument after the config file is not key=value: " +
		"write a setting as in output=stdout, and put a value with spaces in quotes")
)

// ParseConfig reads the words that follow a type of adapter.
func ParseConfig(words []string) (Config, error) {
	if StartsWithFile(words) {
		return ParseSettings(words[0], words[1:])
	}
	return ParseSettings("", words)
}

// ParseSettings reads the words that follow a file, whose name is empty if there is none. Its errors quote a
// word only if it names a file: any other may be part of a password that lacks its quotes.
func ParseSettings(file string, words []string) (Config, error) {
	c := Config{File: file}
	for _, word := range words {
		setting, isSetting := ParseSetting(word)
		switch {
		case isSetting:
			c.Settings = append(c.Settings, setting)
		case word == "": // A shell makes one of an unset variable in quotes.
		case HasConfigExtension(word) && c.File != "":
			return c, fmt.Errorf("%q is a second config file, and only one is read: "+
				"put both adapters in one file, with a line of --- between them", word)
		case HasConfigExtension(word):
			return c, fmt.Errorf("the config file %q must come right after the type of adapter", word)
		case strings.HasPrefix(word, "-"):
			return c, errStrayDash
		case c.File != "":
			return c, errStrayWord
		default:
			c.Dummies++
		}
	}
	return c, nil
}

// StartsWithFile reports whether the first word after a type is meant as a config file. A
// lone word that is no key=value is, even if there is no such file.
func StartsWithFile(words []string) bool {
	if len(words) == 0 || words[0] == "" {
		return false
	}
	if _, err := os.Stat(words[0]); err == nil {
		return true
	}
	if strings.Contains(words[0], "=") {
		return false
	}
	return len(words) == 1 || HasConfigExtension(words[0])
}

// IsBareWord reports whether a word can only be the name of a command or a type, rightly spelt or not.
// It has nothing but letters, digits, dashes and underscores, and no file has that name.
func IsBareWord(word string) bool {
	return bareWord.MatchString(word) && !IsFile(word)
}

var bareWord = regexp.MustCompile(`^[\pL\pN_-]*$`)

// IsFile reports whether a word names a file or a pipe. It does not open it.
func IsFile(word string) bool {
	info, err := os.Stat(word)
	return err == nil && !info.IsDir()
}

// LooksLikePath reports whether a word has a folder or an extension.
func LooksLikePath(word string) bool { return strings.ContainsAny(word, `./\`) }

// HasConfigExtension reports whether a word ends as the name of a YAML or JSON file does.
func HasConfigExtension(word string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(word)))
}
