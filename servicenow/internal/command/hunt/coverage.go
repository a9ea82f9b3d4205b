package hunt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// maxEventTypes bounds the memory of a coverage. Further types are judged, but not counted.
const maxEventTypes = 1000

// coverage notes how well the events fit the rules, so that "nothing was found" can be told from "nothing was seen".
type coverage struct {
	rules     []*detect.Rule
	columnsOf func(feed string) []string

	byType map[string]*typeSeen
}

// typeSeen is what has been seen of one type of event.
type typeSeen struct {
	count          int
	missingColumns []string // that rules test, and that no event has had
}

func newCoverage(rules []*detect.Rule, columnsOf func(feed string) []string) coverage {
	return coverage{rules: rules, columnsOf: columnsOf, byType: map[string]*typeSeen{}}
}

// add counts an event, and strikes its columns off those that are missing.
func (c *coverage) add(e detect.Event) {
	seen := c.byType[e.Type]
	if seen == nil {
		if len(c.byType) == maxEventTypes {
			return
		}
		seen = &typeSeen{missingColumns: c.testedColumns(e.Type)}
		c.byType[e.Type] = seen
	}
	seen.count++

	isInEvent := func(column string) bool { return e.Object().Has(column) }
	seen.missingColumns = slices.DeleteFunc(seen.missingColumns, isInEvent)
}

// testedColumns returns the columns of a feed that some rule tests.
func (c *coverage) testedColumns(feed string) (tested []string) {
	for _, column := range c.columnsOf(feed) {
		testsColumn := func(r *detect.Rule) bool { return r.Reads(feed) && slices.Contains(r.Columns, column) }
		if slices.ContainsFunc(c.rules, testsColumn) {
			tested = append(tested, column)
		}
	}
	return tested
}

// eventTypes returns those that have been seen, in order.
func (c *coverage) eventTypes() []string {
	return slices.Sorted(maps.Keys(c.byType))
}

func (c *coverage) hasRuleFor(eventType string) bool {
	return slices.ContainsFunc(c.rules, func(r *detect.Rule) bool { return r.Reads(eventType) })
}

// unreadTypes lists the event types that no rule reads, each with its count.
func (c *coverage) unreadTypes() (unread []string) {
	for _, eventType := range c.eventTypes() {
		if !c.hasRuleFor(eventType) && eventType != catalog.CaseEvent { // A hunt works the cases out again.
			unread = append(unread, fmt.Sprintf("%s (%d)", eventType, c.byType[eventType].count))
		}
	}
	return unread
}

// idleRules names the rules that had no event to read.
func (c *coverage) idleRules() (idle []string) {
	eventTypes := c.eventTypes()
	for _, rule := range c.rules {
		if rule.Enabled && !rule.IsOnDetections() && !slices.ContainsFunc(eventTypes, rule.Reads) {
			idle = append(idle, rules.ShortID(rule.Name))
		}
	}
	return idle
}

// SayRepeats tells the user how many copies of events were dropped, if any were.
func (h *Hunt) SayRepeats() {
	if repeats := h.batch.Repeats(); repeats > 0 {
		h.say("%d events came more than once, and count once", repeats)
	}
}

// sayWhatWasMissed tells the user each reason for which a finding may be absent.
func (h *Hunt) sayWhatWasMissed() {
	eventTypes := h.coverage.eventTypes()
	for _, eventType := range eventTypes {
		if missing := h.coverage.byType[eventType].missingColumns; len(missing) > 0 {
			h.say("no event of %s has these columns, which rules test, so export them too: %s",
				eventType, strings.Join(missing, ", "))
		}
	}
	if h.instances[""] != nil && len(h.instances) > 1 {
		h.say("some events name no instance, and count toward thresholds apart from the others")
	}
	h.SayRepeats()
	if unread := h.coverage.unreadTypes(); len(unread) > 0 {
		h.say("no rule reads these event types: %s", strings.Join(unread, ", "))
	}
	if idle := h.coverage.idleRules(); len(idle) > 0 && h.evaluated > 0 {
		h.say("%d of %d rules had no input: %s", len(idle), len(h.options.Rules), strings.Join(idle, ", "))
	}
	h.sayWhichRulesAreOff()
	h.sayWhatWasSilenced()

	forgotten := h.forgotten
	for _, on := range h.instances {
		forgotten += on.Evaluator.Forgotten()
	}
	if forgotten > 0 {
		h.say("%d signals or counts toward thresholds were dropped to bound memory, so findings or cases may be missed: "+
			"hunt less at a time", forgotten)
	}

	table := h.options.Import.Table
	isAnyTypeRead := slices.ContainsFunc(eventTypes, h.coverage.hasRuleFor)
	if h.coverage.byType[table] != nil && !isAnyTypeRead {
		h.reportIncomplete(fmt.Errorf("no rule has looked at any row: see whether --table %s is spelt right", table))
	}
}

func (h *Hunt) sayWhichRulesAreOff() {
	disabled := 0
	for _, rule := range h.options.Rules {
		if !rule.Enabled {
			disabled++
		} else if len(rule.Reports) == 0 {
			h.say("rule %q has no report action, so it finds nothing", rule.Name)
		}
	}
	if disabled > 0 {
		h.say("%d of %d rules are disabled, and were passed over", disabled, len(h.options.Rules))
	}
}

// sayWhatWasSilenced has a line for each exception to a rule. Those that have the same rule and reason share one.
func (h *Hunt) sayWhatWasSilenced() {
	type name struct{ rule, reason string }
	silenced := map[name]int{}
	for _, on := range h.instances {
		for _, x := range on.Evaluator.Exceptions {
			silenced[name{x.Rule, x.Reason}] += x.Silenced
		}
	}
	isSaid := map[name]bool{}
	for _, e := range h.options.Exceptions {
		own := name{e.Rule, e.Reason}
		if !e.IsForCheck && !isSaid[own] {
			isSaid[own] = true
			h.say("silenced %d by %s: %s", silenced[own], e.Rule, e.Reason)
		}
	}
}
