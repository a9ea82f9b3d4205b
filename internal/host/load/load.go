// Package load is the one loader of configs. It takes the words [TYPE] [FILE]
// [key=value ...], and gives a Plan: the decoded settings of each adapter, from
// the words, the file, the environment or LimaCharlie, and all their problems.
// A file names its own types, so TYPE is needed only without one.
// Reading a plan resolves no reference and makes no request.
//
// Five keys mean the same in every type of adapter that has them: name,
// state_dir, once, latest and client_options.
package load

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/host/cmdline"
	"github.com/uspadapters/usp-adapters/internal/host/systemd"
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
	// Service lends its config, variables and state to a command that is about it.
	Service systemd.Service
	// Collects is true of the command that runs the adapters.
	Collects bool
	// SkipValidation leaves out the problems that Config.Validate would find,
	// for a command that needs only a part of the settings.
	SkipValidation bool
	// SendsNothing is true of a command that only prints, and so is no first use of a credential.
	SendsNothing bool
	// Stderr takes the log of a plan that has no adapter yet.
	Stderr io.Writer
}

// Read makes a plan from the words [TYPE] [FILE] [key=value ...]. Its error is
// for a command line or file that cannot be read at all, and is an adapter.ErrConfig.
func (l Loader) Read(words []string) (*Plan, error) {
	plan, err := l.read(words)
	if err != nil {
		return nil, adapter.Mark(adapter.ErrConfig, err)
	}
	return plan, nil
}

func (l Loader) read(words []string) (*Plan, error) {
	words, err := l.asService(words)
	switch {
	case err != nil:
		return nil, err
	case len(words) == 0:
		return nil, fmt.Errorf("name a config file, or a type of adapter: %s", l.typesAsText())
	case l.isType(words[0]):
		return l.readWithType(words)
	case cmdline.IsBareWord(words[0]):
		nearest := config.Nearest(words[0], append(l.TypeNames(), Cloud))
		return nil, fmt.Errorf("%q is not a type of adapter, nor a file; the nearest is %s", words[0], nearest)
	case strings.Contains(words[0], "=") && !cmdline.IsFile(words[0]):
		return nil, fmt.Errorf("before the settings, name a config file, or a type of adapter: %s", l.typesAsText())
	}

	given, err := cmdline.ParseSettings(words[0], words[1:])
	if err != nil {
		return nil, err
	}
	plan := &Plan{loader: l, words: words, file: given.File}
	return plan, plan.addFile("", given.Settings)
}

// readWithType reads the words TYPE [FILE] [key=value ...].
func (l Loader) readWithType(words []string) (*Plan, error) {
	typeName := words[0]
	given, err := cmdline.ParseConfig(words[1:])
	if err != nil {
		return nil, err
	}

	plan := &Plan{loader: l, words: words, file: given.File}
	if given.Dummies > 0 && len(given.Settings) > 0 {
		plan.Warnings.Addf("", "ignoring %d arguments that are not key=value; a value with spaces needs quotes",
			given.Dummies)
	}
	fromEnvironment := l.environment(typeName)
	if len(words) == 2 && len(fromEnvironment) > 0 && isDummy(plan.file) {
		plan.Warnings.Addf("", "there is no file %q, so the settings come from the environment", plan.file)
		plan.file = ""
	}
	if plan.file != "" {
		return plan, plan.addFile(typeName, given.Settings)
	}

	plan.addSettings(typeName, append(fromEnvironment, given.Settings...))
	if len(plan.Problems) > 0 && cmdline.IsFile(typeName) {
		plan.Problems.Addf("", "%s is taken for a type of adapter; to read the file of that name, write ./%[1]s",
			typeName)
	}
	return plan, nil
}

// addSettings adds the one adapter that the words and the environment describe.
func (p *Plan) addSettings(typeName string, given settings) {
	noFile := []*config.Tree{nil}
	p.takeProcessSettings(noFile, &given)
	if typeName == Cloud {
		p.readManaged(noFile, given)
	} else {
		p.add(section{typeName: typeName}, given)
	}
}

// addFile adds the adapters in the plan's file: those of one type, or all if typeName is empty.
// It reads the file once, as that may be a pipe.
func (p *Plan) addFile(typeName string, overrides settings) error {
	documents, err := readDocuments(p.file)
	if err != nil {
		return fmt.Errorf("cannot read the config: %w", err)
	}
	p.takeProcessSettings(documents, &overrides)

	wanted := []string{typeName}
	isManaged := typeName == Cloud || hasRecordInCloudBlock(documents[0])
	if typeName == "" {
		wanted = p.loader.TypeNames()
		isManaged = p.loader.impliesCloud(documents, overrides)
	}
	if isManaged {
		p.readManaged(documents, overrides)
		return nil
	}
	for _, found := range p.findSections(documents, wanted) {
		p.add(found, overrides)
	}
	return nil
}

// takeProcessSettings reads the keys that belong to no adapter, and removes them from the overrides.
func (p *Plan) takeProcessSettings(documents []*config.Tree, overrides *settings) {
	overrides.take("sensor_type")
	p.readHealthcheck(documents, overrides.take("healthcheck"))
}

// readDocuments reads a config file. Its error does not quote a name that may hold a secret,
// as a URL or the text of a config does.
func readDocuments(file string) ([]*config.Tree, error) {
	mayHoldSecret := strings.ContainsAny(file, "{@\n") || strings.Contains(file, ": ")
	if mayHoldSecret && !cmdline.IsFile(file) {
		return nil, errors.New("the argument is not the name of a file: save the config in one, and give its path")
	}
	return config.ReadFile(file)
}

func hasRecordInCloudBlock(document *config.Tree) bool {
	return document.Get(Cloud).Get("conf_guid").Text() != ""
}

// impliesCloud reports whether a file, given without a type, is for a config that LimaCharlie manages.
func (l Loader) impliesCloud(documents []*config.Tree, overrides settings) bool {
	first := documents[0]
	namesRecord := slices.ContainsFunc(documents, hasRecordInCloudBlock) ||
		first.Get("conf_guid").Text() != "" ||
		overrides.has("conf_guid", Cloud+".conf_guid")
	hasOnlyCloud := first.Has(Cloud) && !slices.ContainsFunc(l.TypeNames(), first.Has)
	return namesRecord || hasOnlyCloud
}

// FileIndex returns which of the words [TYPE] [FILE] [key=value ...] is the file, or -1.
func (l Loader) FileIndex(words []string) int {
	switch {
	case len(words) == 0:
		return -1
	case l.isType(words[0]) && cmdline.StartsWithFile(words[1:]):
		return 1
	case !l.isType(words[0]) && cmdline.IsFile(words[0]):
		return 0
	}
	return -1
}

// TypeNames lists the types of adapter in order.
func (l Loader) TypeNames() []string { return slices.Sorted(maps.Keys(l.Types)) }

func (l Loader) typesAsText() string { return strings.Join(l.TypeNames(), ", ") }

// isType reports whether a first word is a type. It is even if a file has the same name.
func (l Loader) isType(word string) bool { return l.Types[word] != nil || word == Cloud }

// emptySettings returns a type's settings struct, which describes its keys.
func (l Loader) emptySettings(typeName string) any { return l.Types[typeName]().Settings() }

func (l Loader) logger() *slog.Logger { return slog.New(slog.NewTextHandler(l.Stderr, nil)) }

// isDummy reports whether a word that could have named a file neither does nor looks as if it should.
func isDummy(word string) bool {
	_, err := os.Stat(word)
	return word != "" && err != nil && !cmdline.LooksLikePath(word)
}
