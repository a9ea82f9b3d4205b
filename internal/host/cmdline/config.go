package cmdline

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

// ParseConfig reads the words that follow a type of adapter. Its errors quote a
// word only if it names a file: any other may be part of a password that lacks its quotes.
func ParseConfig(words []string) (Config, error) {
	var c Config
	if StartsWithFile(words) {
		c.File = words[0]
		words = words[1:]
	}
	for _, word := range words {
		setting, isSetting := ParseSetting(word)
		switch {
		case isSetting:
			c.Settings = append(c.Settings, setting)
		case word == "": // A shell makes one of an unset variable in quotes.
		case hasConfigExtension(word) && c.File != "":
			return c, fmt.Errorf("%q is a second config file, and only one is read: put both adapters in one file, with a line of --- between them", word)
		case hasConfigExtension(word):
			return c, fmt.Errorf("the config file %q must come right after the type of adapter", word)
		case strings.HasPrefix(word, "-"):
			return c, errStrayDash
		case c.File != "":
			return c, errors.New("an argument after the config file is not key=value: write a setting as in output=stdout, and put a value with spaces in quotes")
		default:
			c.Dummies++
		}
	}
	return c, nil
}

var errStrayDash = errors.New("an argument starts with a dash and is no flag: write a setting as key=value, and put a value with spaces in quotes")

// StartsWithFile reports whether the first word is meant as a config file. A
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
	return len(words) == 1 || hasConfigExtension(words[0])
}

// LooksLikePath reports whether a word has a folder or an extension.
func LooksLikePath(word string) bool { return strings.ContainsAny(word, `./\`) }

func hasConfigExtension(word string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(word)))
}
