package rules

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/exception"
)

// FalsePositives returns a record for each exception that names one of the rules.
func FalsePositives(exceptions []exception.Exception, rules []*detect.Rule) ([]*detect.FalsePositive, error) {
	var all []*detect.FalsePositive
	for _, e := range exceptions {
		i := slices.IndexFunc(rules, func(r *detect.Rule) bool { return r.Name == e.Rule })
		if i < 0 {
			continue
		}
		comment := e.Reason
		if !e.Until.IsZero() {
			comment += " (ends " + e.Until.UTC().Format(time.RFC3339) + ")"
		}
		fp, err := detect.NewFalsePositive(recordName(e, all), e.Reason, comment, testOf(e, rules[i]))
		if err != nil {
			return nil, fmt.Errorf("the exception for %s: %w", e.Rule, err)
		}
		all = append(all, fp)
	}
	return all, nil
}

// recordName returns a name that none of the earlier records has.
// It leaves out the exception's times, so that a new push moves its end.
func recordName(e exception.Exception, earlier []*detect.FalsePositive) string {
	sum := sha256.Sum256(fmt.Append(nil, e.Actor, 0, e.Target, 0, e.Subject, 0, e.Address, 0, e.Reason))
	name := fmt.Sprintf("%s-except-%x", e.Rule, sum[:4])
	for slices.ContainsFunc(earlier, func(other *detect.FalsePositive) bool { return other.Name == name }) {
		name += "-again"
	}
	return name
}

// testOf returns the condition under which an exception covers a rule's detection.
func testOf(e exception.Exception, rule *detect.Rule) detect.Test {
	s := subjectOf(rule)
	tests := []detect.Test{s.isOfRule(rule)}
	if e.Actor != "" {
		tests = append(tests, s.hasActor(e.Actor))
	}
	if target := cmp.Or(e.Target, e.Subject); target != "" {
		tests = append(tests, s.hasTarget(target))
	}
	if e.Address.IsValid() {
		tests = append(tests, s.hasAddressIn(e.Address))
	}

	const eventTime = "routing/event_time"
	if !e.From.IsZero() {
		tests = append(tests, detect.Test{Op: "is greater than", Path: eventTime, Value: e.From.UnixMilli() - 1})
	}
	if !e.Until.IsZero() {
		tests = append(tests, detect.Test{Op: "is lower than", Path: eventTime, Value: e.Until.UnixMilli()})
	}
	return detect.AllOf(tests...)
}

// subject is where the detections of one rule hold their event, and the types that it can have.
type subject struct {
	event      string
	eventTypes []string
}

func subjectOf(rule *detect.Rule) subject {
	s := subject{event: "detect/event/", eventTypes: rule.EventTypes}
	if rule.IsOnDetections() {
		s.event = "detect/" + s.event
	}
	if len(s.eventTypes) == 0 {
		s.eventTypes = []string{anyEventType}
	}
	return s
}

// anyEventType is none that the catalog knows, so it has all the usual places.
const anyEventType = ""

func (s subject) path(keys ...string) string { return s.event + strings.Join(keys, "/") }

func (s subject) isOfRule(rule *detect.Rule) detect.Test {
	isOwn := detect.Test{Op: "ends with", Path: "source_rule", Value: rule.Name}
	if slices.ContainsFunc(rule.Reports, func(r detect.Report) bool { return r.ID == rule.Name }) {
		isOwn = detect.Test{Op: "is", Path: "detect_mtd/id", Value: rule.Name}
	}
	// A late verdict has the record of the rule that it speaks for, and names that rule.
	return detect.AnyOf(isOwn, isName(s.path(activity.VerdictKey, "rule"), rule.Name))
}

// inItsPlaces returns the test that looks for a part wherever the event's own type has it.
// One feed's columns must not speak for another's: what is the actor in a log may be forged in a watched row.
func (s subject) inItsPlaces(part activity.Part, testsOf func(activity.Places) []detect.Test) detect.Test {
	testOf := func(eventType string) detect.Test {
		tests := testsOf(activity.PlacesOf(eventType, part))
		if len(tests) == 0 { // Its events have no such part, so no exception that names one holds.
			return lacks("detect")
		}
		return detect.AnyOf(tests...)
	}
	return testByEventType(s.eventTypes, testOf, s.isOfFeed)
}

// isOfFeed also holds of a late verdict on a record of such a feed.
func (s subject) isOfFeed(feeds []string) detect.Test {
	tests := []detect.Test{isOfType(feeds)}
	for _, feed := range feeds {
		tests = append(tests, detect.Test{Op: "is", Path: s.path(activity.VerdictKey, "feed"), Value: feed})
	}
	return detect.AnyOf(tests...)
}

// at limits a test of a column to the events in which that column holds the part.
func (s subject) at(place activity.Place, test detect.Test) detect.Test {
	if len(place.OnlyIn) == 0 {
		return test
	}
	var names []detect.Test
	for _, name := range place.OnlyIn {
		names = append(names, detect.Test{Op: "is", Path: s.path("name"), Value: name})
	}
	return detect.AllOf(detect.AnyOf(names...), test)
}

// hasActor goes by the first place that the event has, as a later one may name somebody else.
func (s subject) hasActor(name string) detect.Test {
	return s.inItsPlaces(activity.Actor, func(places activity.Places) (tests []detect.Test) {
		var lacksEarlier []detect.Test
		for _, note := range places.Notes {
			tests = append(tests, isAccount(s.path(note...), name))
			lacksEarlier = append(lacksEarlier, lacks(s.path(note...)))
		}
		if places.AreInDoubt {
			lacksEarlier = append(lacksEarlier, lacks(s.path(activity.ChangeKey)))
		}
		for _, place := range places.Columns {
			path := s.path(place.Column)
			isActor := s.at(place, isAccount(path, name))
			tests = append(tests, detect.AllOf(append(slices.Clone(lacksEarlier), isActor)...))
			if len(place.OnlyIn) == 0 {
				lacksEarlier = append(lacksEarlier, detect.Test{Op: "exists", Path: path, Truthy: true, Not: true})
			}
		}
		return tests
	})
}

// hasTarget takes any name that the event has for its target, the row's own name, or that of its table.
func (s subject) hasTarget(name string) detect.Test {
	return s.inItsPlaces(activity.Target, func(places activity.Places) (tests []detect.Test) {
		for _, note := range places.Notes {
			tests = append(tests, isName(s.path(note...), name))
		}
		for _, place := range places.Columns {
			if place.Column != "name" && place.Column != "table" {
				tests = append(tests, s.at(place, isName(s.path(place.Column), name)))
			}
		}
		return append(tests, isName(s.path("name"), name), isName(s.path("table"), name))
	})
}

func (s subject) hasAddressIn(network netip.Prefix) detect.Test {
	return s.inItsPlaces(activity.Address, func(places activity.Places) (tests []detect.Test) {
		for _, place := range places.Columns {
			isWithin := detect.Test{Op: "cidr", Path: s.path(place.Column), CIDR: network.String()}
			tests = append(tests, s.at(place, isWithin))
		}
		return tests
	})
}

// isName tests for a name as an instance compares them, without regard to case.
func isName(path, name string) detect.Test {
	return detect.Test{Op: "is", Path: path, Value: norm.NFC.String(name), CaseSensitive: new(false)}
}

// isAccount tests for an account's name, whether the row has it whole or cut short.
func isAccount(path, name string) detect.Test {
	matches := isName(path, name)
	switch {
	case username.IsLong(name):
		return detect.AnyOf(matches, isName(path, username.Cut(name)))
	case username.MayBeCut(name):
		matches.Op = "starts with"
	}
	return matches
}
