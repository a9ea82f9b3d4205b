package detect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// MaxPriority is the highest priority of a report. The lowest is 0.
const MaxPriority = 10

// The bounds of a suppression's period.
const (
	shortestPeriod = time.Second
	longestPeriod  = 720 * time.Hour
)

// Rule is a detection rule that is ready to run. It holds no state, so
// evaluators can share it.
type Rule struct {
	Name       string
	File       string
	Enabled    bool
	EventTypes []string // none means all; for a rule on detections, their names
	Columns    []string // those of an event that its conditions test
	Reports    []Report

	onDetections bool
	condition    condition
	tree         tree
	matches      matcher
	sequence     *sequence // nil unless the rule has "with events"
	tests        Tests
	source       any // its record in a sync file: a node that was read, or a struct
}

// IsOnDetections reports whether it judges what other rules report.
func (r *Rule) IsOnDetections() bool { return r.onDetections }

// Reads reports whether it is run on events of a type.
func (r *Rule) Reads(eventType string) bool {
	if !r.Enabled || r.onDetections {
		return false
	}
	return len(r.EventTypes) == 0 || slices.Contains(r.EventTypes, eventType)
}

// priority is the highest of its reports.
func (r *Rule) priority() (highest int) {
	for _, report := range r.Reports {
		highest = max(highest, report.Priority)
	}
	return highest
}

// Report is one report action of a rule.
type Report struct {
	Name     string // a template over the detection
	Priority int

	name        textTemplate
	data        map[string]textTemplate
	metadata    valueTemplate
	suppression *suppression
}

// Internal reports whether the report only feeds other rules, and is never a finding.
func (r Report) Internal() bool { return strings.HasPrefix(r.Name, "__") }

// ruleRecord is a rule as it is written in a sync file.
type ruleRecord struct {
	Data struct {
		Detect  *condition `yaml:"detect"`
		Respond []action   `yaml:"respond"`
		Tests   Tests      `yaml:"tests"`
	} `yaml:"data"`
	Metadata struct {
		Enabled *bool `yaml:"enabled"`
	} `yaml:"usr_mtd"`
}

type action struct {
	Action      string               `yaml:"action"`
	Name        string               `yaml:"name"`
	Priority    int                  `yaml:"priority"`
	Suppression *Suppression         `yaml:"suppression"`
	Data        map[string]yaml.Node `yaml:"detect_data"`
	Metadata    yaml.Node            `yaml:"metadata"`
}

// Suppression limits how often a report is made. This is its written form.
type Suppression struct {
	MinCount  int64    `yaml:"min_count,omitempty"`
	MaxCount  int64    `yaml:"max_count"`
	CountPath string   `yaml:"count_path,omitempty"`
	Period    string   `yaml:"period"`
	IsGlobal  bool     `yaml:"is_global"` // makes no difference to one sensor
	Keys      []string `yaml:"keys"`

	Unknown map[string]yaml.Node `yaml:",inline"`
}

func compileRule(name string, source *yaml.Node) (*Rule, error) {
	var record ruleRecord
	if err := source.Decode(&record); err != nil {
		return nil, err
	}
	rule, err := record.compile(name)
	if err != nil {
		return nil, err
	}
	rule.source = source
	return rule, nil
}

func (record ruleRecord) compile(name string) (*Rule, error) {
	if record.Data.Detect == nil {
		return nil, errors.New("it has no detect under data")
	}
	rule := &Rule{
		Name:    name,
		Enabled: *cmp.Or(record.Metadata.Enabled, new(true)),
		tests:   record.Data.Tests,
	}
	if err := rule.compileDetect(*record.Data.Detect); err != nil {
		return nil, err
	}
	for _, action := range record.Data.Respond {
		if action.Action != "report" {
			continue // The others act on a sensor or an organization.
		}
		report, err := action.compile()
		if err != nil {
			return nil, err
		}
		rule.Reports = append(rule.Reports, report)
	}
	return rule, nil
}

func (r *Rule) compileDetect(detect condition) (err error) {
	switch detect.Target {
	case "", "edr":
	case "detection":
		r.onDetections = true
	default:
		return fmt.Errorf("its target is %q, and only events and detections can be judged here", detect.Target)
	}
	r.EventTypes = detect.eventTypes()
	r.Columns = detect.columns()
	if detect.WithEvents != nil {
		r.sequence, err = compileSequence(*detect.WithEvents, detect.ReportLatest)
		if err != nil {
			return err
		}
		detect.WithEvents = nil
	}
	r.condition = detect
	if r.tree, err = detect.compileTree(); err != nil {
		return err
	}
	r.matches = r.tree.matcher()
	return nil
}

func (a action) compile() (report Report, err error) {
	switch {
	case a.Name == "":
		return Report{}, errors.New("its report has no name")
	case a.Priority < 0 || a.Priority > MaxPriority:
		return Report{}, fmt.Errorf("its priority is %d, and must be from 0 to %d", a.Priority, MaxPriority)
	}
	report = Report{Name: a.Name, Priority: a.Priority}
	report.name, err = parseTemplate(a.Name)
	if err != nil {
		return Report{}, fmt.Errorf("the name of its report: %w", err)
	}
	report.metadata = parseValueTemplate(&a.Metadata, 0)
	report.data = map[string]textTemplate{}
	for key, source := range a.Data {
		text, err := parseTemplate(source.Value)
		if err != nil {
			continue // It may need LimaCharlie's own functions, so it is left out.
		}
		report.data[key] = text
	}
	if a.Suppression != nil {
		report.suppression, err = a.Suppression.compile()
		if err != nil {
			return Report{}, fmt.Errorf("its suppression: %w", err)
		}
	}
	return report, nil
}

func (s Suppression) compile() (*suppression, error) {
	period, err := time.ParseDuration(s.Period)
	switch {
	case len(s.Unknown) > 0:
		return nil, unknownKey(s.Unknown)
	case err != nil || period < shortestPeriod || period > longestPeriod:
		return nil, fmt.Errorf("period is %q, and must be from 1s to 720h", s.Period)
	case s.MaxCount < max(1, s.MinCount):
		return nil, errors.New("it needs a max_count of at least 1, and at least min_count")
	}
	compiled := &suppression{minCount: s.MinCount, maxCount: s.MaxCount, period: period.Milliseconds()}
	if s.CountPath != "" {
		compiled.countPath = parsePath(s.CountPath)
	}
	for _, source := range s.Keys {
		key, err := parseTemplate(source)
		if err != nil {
			return nil, err
		}
		compiled.keys = append(compiled.keys, key)
	}
	return compiled, nil
}
