package rules

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/uspadapters/usp-adapters/internal/detect"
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

func testOf(e exception.Exception, rule *detect.Rule) detect.Test {
	event := "detect/event/"
	if rule.IsOnDetections() {
		event = "detect/" + event
	}
	is := func(column, value string) detect.Test { return isName(event+column, value) }
	lacks := func(column string) detect.Test { return detect.Test{Op: "exists", Path: event + column, Not: true} }

	tests := []detect.Test{{Op: "is", Path: "detect_mtd/id", Value: rule.Name}}
	if !slices.ContainsFunc(rule.Reports, func(r detect.Report) bool { return r.ID == rule.Name }) {
		tests[0] = detect.Test{Op: "ends with", Path: "source_rule", Value: rule.Name}
	}
	// A late verdict has the record of the rule that it speaks for, and names that rule.
	tests[0] = detect.AnyOf(tests[0], is("_verdict/rule", rule.Name))
	if a := e.Actor; a != "" { // A row's own columns count only without _context, which knows when they cannot be believed.
		isActor := func(column string) detect.Test { return isAccount(event+column, a) }
		byColumns := detect.AnyOf(isActor("sys_updated_by"), detect.AllOf(lacks("sys_updated_by"), isActor("sys_created_by")))
		withoutContext := detect.AllOf(lacks("_context"), lacks("_change"), byColumns)
		tests = append(tests, detect.AnyOf(isActor("_context/actor"), isActor("by"), withoutContext))
	}
	if t := cmp.Or(e.Target, e.Subject); t != "" {
		tests = append(tests, detect.AnyOf(is("_context/target", t), is("user.user_name", t), is("_version/name", t), is("name", t), is("table", t), is("feed", t)))
	}
	if e.Address.IsValid() {
		within := func(column string) detect.Test {
			return detect.Test{Op: "cidr", Path: event + column, CIDR: e.Address.String()}
		}
		tests = append(tests, detect.AnyOf(within("remote_ip"), within("parm2")))
	}
	if !e.From.IsZero() {
		tests = append(tests, detect.Test{Op: "is greater than", Path: "routing/event_time", Value: e.From.UnixMilli() - 1})
	}
	if !e.Until.IsZero() {
		tests = append(tests, detect.Test{Op: "is lower than", Path: "routing/event_time", Value: e.Until.UnixMilli()})
	}
	if len(tests) == 1 {
		return tests[0]
	}
	return detect.AllOf(tests...)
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
