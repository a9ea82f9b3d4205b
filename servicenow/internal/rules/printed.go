package rules

import (
	"maps"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/exception"
)

// Printed returns the rules as they are pushed to LimaCharlie: those that report cases, and then the single rules,
// with the exceptions in their conditions. A push deletes nothing, so the rules that are not to run come disabled.
func Printed(enablesSignals bool, exceptions []exception.Exception) ([]*detect.Rule, error) {
	all := builtIn()
	printed := slices.Clone(all.ofCases)
	for _, rule := range all.rules {
		record := all.records[rule.Name]
		record.IsDisabled = !enablesSignals
		excepted, err := withExceptions(rule, record, exceptions)
		if err != nil {
			return nil, err
		}
		printed = append(printed, excepted)
	}

	successors := maps.Clone(all.withdrawn)
	for id, retired := range all.retired {
		successors[id] = retired.Now
	}
	for _, id := range slices.Sorted(maps.Keys(successors)) {
		rule, err := detect.NewRule(idPrefix+id, retiredRecord(successors[id]))
		if err != nil {
			return nil, err
		}
		printed = append(printed, rule)
	}
	return printed, nil
}

// withExceptions returns a rule whose condition leaves out the events that some exceptions cover.
func withExceptions(rule *detect.Rule, record detect.Record, exceptions []exception.Exception) (*detect.Rule, error) {
	var covered []detect.Test
	for _, e := range exceptions {
		test, isCovered := coverOf(e, rule)
		if !isCovered {
			test, isCovered = coverThroughNamedRule(e, rule)
		}
		if isCovered {
			covered = append(covered, detect.AllOf(append(onItsInstance(e), test)...))
			record.Comment += " Except: " + e.Reason
		}
	}
	if len(covered) == 0 {
		return detect.NewRule(rule.Name, record)
	}

	whole := detect.AllOf(conditionOf(record), detect.NoneOf(covered...))
	whole.Event, whole.Events = record.Detect.Event, record.Detect.Events
	record.Detect = whole
	narrowed, err := detect.NewRule(rule.Name, record)
	if err != nil {
		return nil, err
	}

	// LimaCharlie refuses a rule that fails one of its own tests.
	isCovered := func(events []detect.TestEvent) bool { return !slices.ContainsFunc(events, narrowed.Matches) }
	record.Tests.Match = slices.DeleteFunc(slices.Clone(record.Tests.Match), isCovered)
	return detect.NewRule(rule.Name, record)
}

// coverThroughNamedRule spells out what a detect.Exception does by itself: where the rule that it names would report
// an event, no rule of the same or a lower priority does either.
func coverThroughNamedRule(e exception.Exception, rule *detect.Rule) (_ detect.Test, isCovered bool) {
	all := builtIn()
	named := singleRule(e.Rule)
	if named == nil || all.sources[e.Rule].Priority < all.sources[rule.Name].Priority {
		return detect.Test{}, false
	}
	readByBoth := slices.DeleteFunc(slices.Clone(rule.EventTypes), func(t string) bool { return !named.Reads(t) })
	if len(readByBoth) == 0 {
		return detect.Test{}, false
	}
	test, _ := coverOf(e, named)
	return detect.AllOf(isOfType(readByBoth), test, conditionOf(all.records[e.Rule])), true
}

// conditionOf returns a rule's, without the types of event that it is run on.
func conditionOf(record detect.Record) detect.Test {
	condition := record.Detect
	condition.Event, condition.Events = "", nil
	return condition
}

// retiredRecord switches off a rule that an earlier release has pushed. Its successor may be empty.
func retiredRecord(successor string) detect.Record {
	comment := "Retired."
	if successor != "" {
		comment = "Retired: see " + idPrefix + successor + "."
	}
	return detect.Record{
		Detect:     detect.Test{Event: "retired", Op: "exists", Path: "event"},
		Reports:    []detect.Action{{Name: "__retired"}},
		Tags:       []string{Tag},
		Comment:    comment,
		IsDisabled: true,
	}
}
