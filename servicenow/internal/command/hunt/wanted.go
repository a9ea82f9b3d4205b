package hunt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
)

// This file finds the case that Options.Case names. The id may be one that a hunt has printed, or that an adapter has
// shipped. It may be that of a case which has since been merged into another.

// likeness tells a signal from the others. Its id, and either its title or its time, may depend on when it was judged.
type likeness struct{ rule, link, title, time string }

// likenessesOf returns two, of which one is enough. A link alone is not: it may be that of a record, which whoever
// cleans up will save too.
func likenessesOf(s cases.ShownSignal) []likeness {
	if s.Link == "" {
		return []likeness{{rule: s.Rule, title: s.Title, time: s.Time}}
	}
	return []likeness{{rule: s.Rule, link: s.Link, title: s.Title}, {rule: s.Rule, link: s.Link, time: s.Time}}
}

func (h *Hunt) noteIfWanted(shipped cases.Event) {
	if shipped.IsKnownAs(h.options.Case) {
		for _, s := range shipped.Signals {
			h.listed[s] = true
		}
	}
}

// WantedCase returns that case, with the name of its instance. It may be called after Run.
func (h *Hunt) WantedCase() (_ *cases.Case, instance string, _ error) {
	id := h.options.Case
	byLikeness := h.listedByLikeness()
	missing := maps.Clone(h.listed)
	isPart := map[*summary]bool{}
	for s := range h.summaries() {
		for _, signal := range s.whole.Signals {
			if isCurrent := h.caseOf[signal.ID] == s; !isCurrent {
				continue
			}
			var listed []cases.ShownSignal
			for _, like := range likenessesOf(signal.Shown()) {
				listed = append(listed, byLikeness[like]...)
			}
			if s.id == id || signal.ID == id || len(listed) > 0 {
				isPart[s] = true
			}
			for _, one := range listed {
				delete(missing, one)
			}
		}
	}
	if len(isPart) == 0 {
		return nil, "", h.whyNoCase()
	}

	byOpening := func(a, b *summary) int { return cmp.Or(cmp.Compare(a.opened, b.opened), strings.Compare(a.id, b.id)) }
	parts := slices.SortedFunc(maps.Keys(isPart), byOpening)
	if len(missing) > 0 {
		h.lacksSignals = true
		h.say("these events do not show %s that the adapter has listed for the case, so steps may be missing",
			report.Count(len(missing), "signal"))
	}
	var wholes []*cases.Case
	for _, s := range parts {
		wholes = append(wholes, s.whole)
	}
	return cases.Union(id, wholes), parts[0].instance, nil
}

func (h *Hunt) listedByLikeness() map[likeness][]cases.ShownSignal {
	byLikeness := map[likeness][]cases.ShownSignal{}
	for s := range h.listed {
		for _, like := range likenessesOf(s) {
			byLikeness[like] = append(byLikeness[like], s)
		}
	}
	return byLikeness
}

func (h *Hunt) summaries() map[*summary]bool {
	all := map[*summary]bool{}
	for _, s := range h.caseOf {
		all[s] = true
	}
	return all
}

func (h *Hunt) whyNoCase() error {
	if len(h.listed) > 0 {
		return fmt.Errorf("the adapter has shipped case %s, but its signals are not among the %d events that were read: "+
			"give the events of its whole time", h.options.Case, h.evaluated)
	}
	return fmt.Errorf("case %q is not among the %d events that were read: hunt lists the cases that are",
		h.options.Case, h.evaluated)
}

// LacksSignals reports whether an adapter has listed some for that case which the events do not show.
func (h *Hunt) LacksSignals() bool { return h.lacksSignals }
