package main

import (
	"os"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/config"
)

// defaultStateDir names the variable with which the container image sets state_dir.
const defaultStateDir = "LC_DEFAULT_STATE_DIR"

// withStateDir adds state_dir=dir to a command that reads a config, unless the config has the key.
func (p *program) withStateDir(args []string, dir string) []string {
	at := 0 // of the type
	if len(args) > 0 && (args[0] == "check" || args[0] == "config") {
		at = 1
	}
	plain, asJSON := takeFlag(args, "--json")
	if dir == "" || len(plain) <= at || p.types[plain[at]] == nil && plain[at] != "cloud" {
		return args
	}
	file, words := splitFile(plain[at+1:])
	given := file == "" && plain[at] != "cloud" && p.getenv("state_dir") != ""
	for _, word := range words {
		given = given || strings.HasPrefix(strings.TrimLeft(word, "-"), "state_dir=")
	}
	if given || file != "" && !lacksStateDir(file) {
		return args
	}
	if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "=") }) {
		plain = plain[:len(plain)-len(words)] // Beside a setting, dummy words would draw a warning.
	}
	if plain = append(plain, "state_dir="+dir); asJSON {
		plain = append(plain, "--json")
	}
	return plain
}

// lacksStateDir reports whether a config file is known not to have the key.
func lacksStateDir(file string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return err == nil // A pipe can be read only once.
	}
	documents, err := config.ReadFile(file)
	lacks := err == nil
	for _, document := range documents {
		document.Walk("", func(key, _ string) { lacks = lacks && !strings.HasSuffix(key, ".state_dir") })
	}
	return lacks
}

func (p *program) getenv(name string) string {
	for _, variable := range p.environ {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}
