package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/problem"
)

// setting is one key=value, from an argument or the environment.
type setting struct{ key, value string }

type settings []setting

// take removes a key, and returns its last value.
func (s *settings) take(keys ...string) (value string) {
	*s = slices.DeleteFunc(*s, func(one setting) bool {
		if slices.Contains(keys, one.key) {
			value = one.value
			return true
		}
		return false
	})
	return value
}

// over returns the tree with the settings laid over it, in order.
func (s settings) over(t *config.Tree, problems *problem.List) *config.Tree {
	for _, one := range s {
		var err error
		t, err = t.With(one.key, one.value)
		problems.Merge(one.key, err)
	}
	return t
}

// splitFile returns the config file that the words start with, if any. A lone
// word that is no key=value is meant as one even if it does not exist.
func splitFile(words []string) (file string, rest []string) {
	if len(words) == 0 {
		return "", nil
	}
	_, err := os.Stat(words[0])
	named := len(words) == 1 || slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(words[0])))
	if err == nil || named && !strings.Contains(words[0], "=") {
		return words[0], words[1:]
	}
	return "", words
}

// parseWords splits each word at its first =. It skips a word without one, and
// does not quote it, because it may be part of a password that lacks its quotes.
func parseWords(words []string, warnings *problem.List) (s settings) {
	skipped := 0
	for _, word := range words {
		if key, value, ok := strings.Cut(word, "="); ok {
			s = append(s, setting{strings.TrimLeft(key, "-"), value})
		} else {
			skipped++
		}
	}
	if skipped > 0 && len(s) > 0 { // Dummy words alone are how the vendor's users ask for the environment.
		warnings.Addf("", "ignoring %d arguments that are not key=value; a value with spaces needs quotes", skipped)
	}
	return s
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// fromEnvironment returns the variables whose names are keys, to the letter:
// USERNAME, which Windows always sets, is not username.
func fromEnvironment(environ []string, keys []config.Key) (s settings) {
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		general := listIndex.ReplaceAllString(name, "[N]")
		if slices.ContainsFunc(keys, func(k config.Key) bool {
			return general == k.Path || k.Kind == "map" && strings.HasPrefix(general, k.Path+".") || k.Kind == "list" && strings.HasPrefix(general, k.Path+"[")
		}) {
			s = append(s, setting{name, value})
		}
	}
	return s
}
