// Package load is the one loader of configs. It takes the words TYPE [FILE]
// [key=value ...], and gives a Plan: the decoded settings of each adapter, from
// the words, the file, the environment or LimaCharlie, and all their problems.
// Reading a plan resolves no reference and makes no request.
//
// Five keys mean the same in every type of adapter that has them: name,
// state_dir, once, latest and client_options.
package load

import (
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/host/cmdline"
)

// Cloud stands in place of a type of adapter when LimaCharlie holds the config.
const Cloud = "cloud"

// Loader is what a config is read against.
type Loader struct {
	Types   map[string]func() adapter.Config
	Environ []string
	// StateDir is the state_dir of an adapter whose config lacks the key.
	StateDir string
	// StateHome is where such an adapter may pick a folder, if StateDir is empty.
	StateHome string
	// SkipValidation leaves out the problems that Config.Validate would find,
	// for a command that needs only a part of the settings.
	SkipValidation bool
	// SendsNothing is true of a command that only prints, and so is no first use of a credential.
	SendsNothing bool
	// Stderr takes the log of a plan that has no adapter yet.
	Stderr io.Writer
}

// Read makes a plan from a type of adapter and the words after it. Its error is
// for a command line or file that cannot be read at all, and is an adapter.ErrConfig.
func (l Loader) Read(words []string) (*Plan, error) {
	plan, err := l.read(words)
	return plan, adapter.Mark(adapter.ErrConfig, err)
}

func (l Loader) read(words []string) (*Plan, error) {
	if len(words) == 0 {
		return nil, fmt.Errorf("name a type of adapter: %s", strings.Join(l.TypeNames(), ", "))
	}
	typeName := words[0]
	if l.Types[typeName] == nil && typeName != Cloud {
		typed, _, _ := strings.Cut(typeName, "=") // What follows may be a secret.
		return nil, fmt.Errorf("%q is not a type of adapter; the nearest is %s", typed, config.Nearest(typed, append(l.TypeNames(), Cloud)))
	}
	given, err := cmdline.ParseConfig(words[1:])
	if err != nil {
		return nil, err
	}

	plan := &Plan{loader: l, words: words, file: given.File}
	if given.Dummies > 0 && len(given.Settings) > 0 {
		plan.Warnings.Addf("", "ignoring %d arguments that are not key=value; a value with spaces needs quotes", given.Dummies)
	}
	fromEnvironment := l.environment(typeName)
	if len(words) == 2 && len(fromEnvironment) > 0 && isDummy(plan.file) {
		plan.Warnings.Addf("", "there is no file %q, so the settings come from the environment", plan.file)
		plan.file = ""
	}
	overrides := settings(given.Settings)
	documents := []*config.Tree{nil}
	if plan.file == "" {
		overrides = append(fromEnvironment, overrides...)
	} else {
		documents, err = config.ReadFile(plan.file)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}

	overrides.take("sensor_type")
	plan.readHealthcheck(documents, overrides.take("healthcheck"))
	switch {
	case typeName == Cloud || documents[0].Get(Cloud).Get("conf_guid").Text() != "":
		plan.readManaged(documents, overrides)
	case plan.file == "":
		plan.add(typeName, section{}, overrides)
	default:
		for _, found := range plan.sections(documents, typeName) {
			plan.add(typeName, found, overrides)
		}
	}
	return plan, nil
}

// TypeNames lists the types of adapter in order.
func (l Loader) TypeNames() []string { return slices.Sorted(maps.Keys(l.Types)) }

func (l Loader) logger() *slog.Logger { return slog.New(slog.NewTextHandler(l.Stderr, nil)) }

// isDummy reports whether a word that could have named a file neither does nor looks as if it should.
func isDummy(word string) bool {
	_, err := os.Stat(word)
	return word != "" && err != nil && !cmdline.LooksLikePath(word)
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// environment returns the variables whose names are keys, to the letter:
// USERNAME, which Windows always sets, is not username.
func (l Loader) environment(typeName string) (found settings) {
	keys := []config.Key{{Path: "healthcheck"}}
	if typeName == Cloud {
		keys = append(keys, config.Key{Path: "conf_guid"}, config.Key{Path: "oid"}, config.Key{Path: "show_config"})
	} else {
		keys = append(keys, config.Keys(l.Types[typeName]().Settings())...)
	}
	for _, variable := range l.Environ {
		name, value, _ := strings.Cut(variable, "=")
		path := listIndex.ReplaceAllString(name, "[N]")
		isKey := slices.ContainsFunc(keys, func(key config.Key) bool {
			inMap := key.Kind == "map" && strings.HasPrefix(path, key.Path+".")
			inList := key.Kind == "list" && strings.HasPrefix(path, key.Path+"[")
			return path == key.Path || inMap || inList
		})
		isInList := strings.Contains(path, "[N].") && slices.ContainsFunc(keys, func(key config.Key) bool { // So that a misspelt one is noticed.
			return strings.HasPrefix(key.Path, path[:strings.Index(path, "[N].")+3])
		})
		if (isKey || isInList) && value != "" {
			found = append(found, cmdline.Setting{Key: name, Value: value})
		}
	}
	return found
}
