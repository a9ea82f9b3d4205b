package rules

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v4"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// source is a rule as it is written.
type source struct {
	ID      string `yaml:"id"`
	Summary string `yaml:"summary"`
	// A rule has a Priority, or else takes it from a column of its event.
	Priority     int    `yaml:"priority"`
	PriorityFrom string `yaml:"priority_from"`

	// Form is how the act shows in some feeds, and Also how it shows in others.
	Form form   `yaml:",inline"`
	Also []form `yaml:"also"`

	Limit  *limit `yaml:"limit"`
	Signal Signal `yaml:",inline"`
	// Covers are the rules that see its act in another way, so that an exception to it holds for them too.
	Covers []string `yaml:"covers"`
	// CoversForTarget are those for which it holds only if it names a target.
	CoversForTarget []string `yaml:"covers_for_target"`
	// Quotes is the field that names another rule, if this one only passes on what that says.
	Quotes string `yaml:"quotes"`
	// FiresOnAnySave means that it alerts on a save, whether or not that made things worse.
	FiresOnAnySave bool `yaml:"fires_on_any_save"`

	Triage         []string `yaml:"triage"`
	FalsePositives string   `yaml:"false_positives"`
	Unconfirmed    string   `yaml:"unconfirmed"`
	Attack         []string `yaml:"attack"`
	References     []string `yaml:"references"`

	// Tests are read only by this package's tests.
	Tests yaml.Node `yaml:"tests"`
}

// form is one way in which an act shows.
type form struct {
	// Title may be left out of any form but the first.
	Title  string    `yaml:"title"`
	Feeds  []string  `yaml:"feeds"`
	Except []string  `yaml:"except"`
	When   yaml.Node `yaml:"when"`
}

// limit lets one report through in a period: that of the first event, or of the one that reaches a count.
type limit struct {
	Count  int    `yaml:"count"`
	Period string `yaml:"period"`
	// Per are the fields that each have a count of their own.
	Per []string `yaml:"per"`
	// SharedAs names a count that several rules share. One that begins with an underscore is a field that has the name.
	SharedAs string `yaml:"shared_as"`
}

// shared is what shared.yaml has.
type shared struct {
	Conditions map[string]yaml.Node `yaml:"conditions"`
	Phrases    map[string]string    `yaml:"phrases"`
	References map[string]string    `yaml:"references"`
	// Retired are the rules of earlier releases.
	Retired map[string]retirement `yaml:"retired"`
	// Withdrawn are more of those, with their successors. No exception may name one.
	Withdrawn map[string]string `yaml:"withdrawn"`
}

// retirement names the rule that now reports an act, if one does. In are the act's feeds, if that rule reads more.
type retirement struct {
	Now string   `yaml:"now"`
	In  []string `yaml:"in"`
}

// load reads and compiles the rules of a folder that is laid out as this package's is.
func load(folder fs.FS) (*library, error) {
	var w writer
	if err := errors.Join(readYAML(folder, "shared.yaml", &w.shared), readSamples(folder, &w.samples)); err != nil {
		return nil, err
	}
	names, err := fs.Glob(folder, "source/*.yaml")
	if err != nil {
		return nil, err
	}

	all := &library{
		sources:   map[string]*source{},
		records:   map[string]detect.Record{},
		retired:   w.shared.Retired,
		withdrawn: w.shared.Withdrawn,
	}
	for _, name := range names {
		var sources []*source
		if err := readYAML(folder, name, &sources); err != nil {
			return nil, err
		}
		for _, s := range sources {
			if err := all.add(&w, path.Base(name), s); err != nil {
				return nil, fmt.Errorf("%s: the rule %s: %w", name, s.ID, err)
			}
		}
	}
	return all, all.checkNames()
}

// checkNames finds a rule that is named, and does not exist.
func (all *library) checkNames() error {
	var named []string
	for _, retired := range all.retired {
		named = append(named, retired.Now)
	}
	for _, s := range all.sources {
		named = slices.Concat(named, s.Covers, s.CoversForTarget)
	}
	for _, id := range named {
		if id != "" && all.sources[idPrefix+id] == nil {
			return fmt.Errorf("covers or retired names %s, which is no rule", id)
		}
	}
	return nil
}

func readYAML(folder fs.FS, name string, into any) error {
	text, err := fs.ReadFile(folder, name)
	if err != nil {
		return err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func readSamples(folder fs.FS, into *map[string]detect.Tests) error {
	text, err := fs.ReadFile(folder, "samples.json")
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func (all *library) add(w *writer, file string, s *source) error {
	if err := s.validate(); err != nil {
		return err
	}
	for _, member := range s.family() {
		id := idPrefix + member.ID
		if all.sources[id] != nil {
			return errors.New("another rule has its id")
		}
		record, err := w.record(member)
		if err != nil {
			return err
		}
		rule, err := detect.NewRule(id, record)
		if err != nil {
			return err
		}
		rule.File = file
		all.sources[id] = member
		all.records[id] = record
		if s.reportsCases() {
			all.ofCases = append(all.ofCases, rule)
		} else {
			all.rules = append(all.rules, rule)
		}
	}
	return nil
}

func (s *source) validate() error {
	switch {
	case s.ID == "" || s.Summary == "":
		return errors.New("it needs an id and a summary")
	case !slices.Contains(kinds, s.Signal.Kind):
		return fmt.Errorf("its kind must be one of %q", kinds[1:])
	case !slices.Contains(handovers, s.Signal.HandsOver):
		return fmt.Errorf("hands_over must be one of %q", handovers[1:])
	case !slices.Contains(wholes, s.Signal.PartOf):
		return fmt.Errorf("part_of must be one of %q", wholes[1:])
	case (s.Priority == 0) == (s.PriorityFrom == ""):
		return errors.New("it needs either priority or priority_from")
	case s.Form.Title == "" || len(s.Triage) == 0 || s.FalsePositives == "":
		return errors.New("it needs a title, triage steps and false_positives")
	case len(s.Attack) == 0 || len(s.References) == 0:
		return errors.New("it needs ATT&CK tags under attack, and references")
	}
	return nil
}

func (s *source) reportsCases() bool { return slices.Contains(s.Form.Feeds, catalog.CaseEvent) }

// highestPriority is that of the worst built-in rule.
const highestPriority = 9

// family returns the rules that a source stands for. A report's priority is fixed, so one that
// takes it from its event becomes a rule for each priority that alerts. The N in its id and summary stands for that.
func (s *source) family() []*source {
	if s.PriorityFrom == "" {
		return []*source{s}
	}
	var members []*source
	for priority := AlertPriority; priority <= highestPriority; priority++ {
		member := *s
		member.Priority = priority
		member.ID = strings.TrimSuffix(s.ID, "N") + strconv.Itoa(priority)
		member.Summary = strings.ReplaceAll(s.Summary, "priority N", "priority "+strconv.Itoa(priority))
		members = append(members, &member)
	}
	return members
}

// forms returns all of a rule's, each with a title.
func (s *source) forms() []form {
	forms := append([]form{s.Form}, s.Also...)
	for i := range forms {
		forms[i].Title = cmp.Or(forms[i].Title, s.Form.Title)
	}
	return forms
}

// eventTypes returns those that a form names. $watches stands for every watch,
// and $ before a class for the feeds of all tables of that class.
func (f form) eventTypes() ([]string, error) {
	var all []string
	for _, name := range f.Feeds {
		named := eventTypesNamed(name)
		if len(named) == 0 {
			return nil, fmt.Errorf("%q is no feed, no event of the adapter's, and no class that has a feed", name)
		}
		all = append(all, named...)
	}
	if len(all) == 0 {
		return nil, errors.New("it needs feeds")
	}
	return slices.DeleteFunc(all, func(name string) bool { return slices.Contains(f.Except, name) }), nil
}

func eventTypesNamed(name string) (all []string) {
	if slices.Contains(catalog.OwnEvents, name) {
		return []string{name}
	}
	class, isSet := strings.CutPrefix(name, "$")
	for _, feed := range catalog.Feeds() {
		isInSet := feed.Table.Is(catalog.Class(class)) || (class == "watches" && feed.IsWatch)
		if feed.Name == name || (isSet && isInSet) {
			all = append(all, feed.Name)
		}
	}
	return all
}
