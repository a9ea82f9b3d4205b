package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"time"
)

// This file is our reading of the part of LimaCharlie's rule language that the
// rules use. Keys outside it fail to load, and operators outside it panic.

type rule struct {
	Data struct {
		Detect  condition
		Respond []response
		Tests   *struct {
			Match    [][]event
			NonMatch [][]event `yaml:"non_match"`
		}
	}
	Metadata struct {
		Enabled bool
		Expiry  int
		Tags    []string
		Comment string
	} `yaml:"usr_mtd"`
}

type condition struct {
	Event         string
	Events        []string
	Op            string
	Path          string
	Value         string
	Re            string
	Not           bool
	CaseSensitive *bool `yaml:"case sensitive"`
	Rules         []condition

	WithEvents *condition `yaml:"with events"`
	Count      int
	Within     int // seconds
}

type response struct {
	Action      string
	Name        string
	Suppression *suppression
}

type suppression struct {
	MinCount int `yaml:"min_count"`
	MaxCount int `yaml:"max_count"`
	Period   time.Duration
	IsGlobal bool `yaml:"is_global"` // makes no difference to one sensor
	Keys     []string
}

type event struct {
	Fields  map[string]string `yaml:"event"`
	Routing struct {
		Type string `yaml:"event_type"`
	}
	happened, arrived time.Time
}

func (c condition) eventTypes() []string {
	if c.Event != "" {
		return []string{c.Event}
	}
	return c.Events
}

// matches judges one event by itself.
func (c condition) matches(e event) bool {
	if types := c.eventTypes(); types != nil && !slices.Contains(types, e.Routing.Type) {
		return false
	}
	return c.holds(e) != c.Not
}

func (c condition) holds(e event) bool {
	switch c.Op {
	case "and":
		return !slices.ContainsFunc(c.Rules, func(part condition) bool { return !part.matches(e) })
	case "or":
		return slices.ContainsFunc(c.Rules, func(part condition) bool { return part.matches(e) })
	}
	field, ok := strings.CutPrefix(c.Path, "event/")
	if !ok {
		panic(fmt.Sprintf("unknown path %q", c.Path))
	}
	got, present := e.Fields[field]
	want, pattern := c.Value, c.Re
	if c.CaseSensitive != nil && !*c.CaseSensitive {
		got, want, pattern = strings.ToLower(got), strings.ToLower(want), "(?i)"+pattern
	}
	switch c.Op {
	case "exists":
		return present
	case "is":
		return present && got == want
	case "contains":
		return present && strings.Contains(got, want)
	case "starts with":
		return present && strings.HasPrefix(got, want)
	case "ends with":
		return present && strings.HasSuffix(got, want)
	case "matches":
		return present && regexp.MustCompile(pattern).MatchString(got)
	}
	panic(fmt.Sprintf("unknown operator %q", c.Op))
}

// evaluator runs rules over the events of one sensor, in order of arrival.
type evaluator struct {
	rules   map[string]rule
	recent  map[string][]time.Time // by stateful rule
	periods map[string]period      // by suppression key
}

type period struct {
	ends  time.Time
	count int
}

func newEvaluator(rules map[string]rule) *evaluator {
	return &evaluator{rules: rules, recent: map[string][]time.Time{}, periods: map[string]period{}}
}

// reports returns the name of a rule for each report that the event causes.
func (v *evaluator) reports(e event) (names []string) {
	for name, r := range v.rules {
		detect := r.Data.Detect
		if !detect.matches(e) || detect.WithEvents != nil && !v.completes(name, *detect.WithEvents, e) {
			continue
		}
		for _, response := range r.Data.Respond {
			if response.Suppression == nil || v.allows(*response.Suppression, e) {
				names = append(names, name)
			}
		}
	}
	return names
}

// completes reports whether the event is the last that a stateful rule was waiting for.
func (v *evaluator) completes(name string, c condition, e event) bool {
	if !c.matches(e) {
		return false
	}
	oldest := e.happened.Add(-time.Duration(c.Within) * time.Second)
	v.recent[name] = append(slices.DeleteFunc(v.recent[name], oldest.After), e.happened)
	if len(v.recent[name]) < c.Count {
		return false
	}
	delete(v.recent, name)
	return true
}

// allows counts the event, and reports whether its count is one that acts.
func (v *evaluator) allows(s suppression, e event) bool {
	var key strings.Builder
	keys := template.Must(template.New("keys").Option("missingkey=error").Parse(strings.Join(s.Keys, "\n")))
	if err := keys.Execute(&key, map[string]map[string]string{"event": e.Fields}); err != nil {
		panic(fmt.Sprintf("feed %s lacks a column to count by: %v", e.Routing.Type, err))
	}
	p := v.periods[key.String()]
	if !e.arrived.Before(p.ends) {
		p = period{ends: e.arrived.Add(s.Period)}
	}
	p.count++
	v.periods[key.String()] = p
	return s.MinCount <= p.count && p.count <= s.MaxCount
}
