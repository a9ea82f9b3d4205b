package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/report"
)

// everyFinding lists the findings of check in the order in which they were made.
func everyFinding(findings []adapter.Finding, namesAdapters bool) (d report.Document) {
	var lines report.Lines
	counts := map[adapter.Status]int{}
	for _, f := range findings {
		counts[f.Status]++
		lines = append(lines, lineOfFinding(f, namesAdapters))
	}
	d.Add(lines, report.Textf("%d ok, %s", counts[adapter.Pass], countTroubles(counts)))
	return d
}

// briefFindings gives each cause of trouble once, the gravest first, and then what is healthy.
func briefFindings(findings []adapter.Finding, namesAdapters bool) (d report.Document) {
	var troubles report.Lines
	counts := map[adapter.Status]int{}
	causes := groupBy(findings, causeOf)
	for _, status := range []adapter.Status{adapter.Fail, adapter.Warn, adapter.Unknown} {
		for _, shared := range causes {
			if shared[0].Status == status {
				counts[status]++
				troubles = append(troubles, lineOfFinding(mergeFindings(shared), namesAdapters))
			}
		}
	}

	var healthy report.Lines
	feeds, healthyFeeds := 0, 0
	for _, ofAdapter := range groupBy(findings, func(f adapter.Finding) string { return f.Adapter }) {
		var summaries, ofFeeds []adapter.Finding
		for _, own := range groupBy(ofAdapter, func(f adapter.Finding) string { return f.Feed }) {
			if own[0].Feed == "" {
				summaries = sumUpAdapter(own)
				continue
			}
			feeds++
			if isHealthyFeed(own) {
				ofFeeds = append(ofFeeds, sumUpFeed(own))
			}
		}
		healthyFeeds += len(ofFeeds)
		for _, summary := range slices.Concat(summaries, foldIfMany(ofFeeds)) {
			healthy = append(healthy, lineOfFinding(summary, namesAdapters))
		}
	}

	closing := countTroubles(counts)
	if feeds > 0 {
		closing = fmt.Sprintf("%d of %s ok, %s", healthyFeeds, report.Count(feeds, "feed"), closing)
	}
	d.Add(troubles, healthy, report.Textf("%s; --verbose gives every finding", closing))
	return d
}

// maxFeedsListed is the most feeds that need no action, and are still named one by one.
const maxFeedsListed = 5

// foldIfMany takes the lines of an adapter's healthy feeds.
func foldIfMany(feeds []adapter.Finding) []adapter.Finding {
	if len(feeds) <= maxFeedsListed {
		return feeds
	}
	detail := fmt.Sprintf("%d feeds can be read", len(feeds))
	return []adapter.Finding{{Status: adapter.Pass, Adapter: feeds[0].Adapter, Detail: detail}}
}

// isHealthyFeed reports whether a feed has passed some check, and has no failure or warning.
func isHealthyFeed(own []adapter.Finding) bool {
	return len(checksWith(own, adapter.Pass)) > 0 && len(checksWith(own, adapter.Warn, adapter.Fail)) == 0
}

// sumUpAdapter returns a finding that names the checks that an adapter has wholly passed, and then its headlines.
func sumUpAdapter(own []adapter.Finding) []adapter.Finding {
	headlines := slices.DeleteFunc(slices.Clone(own), func(f adapter.Finding) bool {
		return !f.Brief.IsHeadline || f.Status != adapter.Pass
	})
	told := append(checksWith(own, adapter.Warn, adapter.Fail, adapter.Unknown), checksWith(headlines, adapter.Pass)...)
	passed := slices.DeleteFunc(checksWith(own, adapter.Pass), func(check string) bool { return slices.Contains(told, check) })
	if len(passed) == 0 {
		return headlines
	}
	summary := adapter.Finding{Status: adapter.Pass, Adapter: own[0].Adapter, Detail: strings.Join(passed, ", ")}
	return append([]adapter.Finding{summary}, headlines...)
}

func lineOfFinding(f adapter.Finding, namesAdapters bool) report.Line {
	var parts []string
	if namesAdapters && f.Adapter != "" {
		parts = append(parts, f.Adapter)
	}
	if f.Feed != "" {
		parts = append(parts, "feed "+f.Feed)
	}
	if f.Check != "" {
		parts = append(parts, f.Check)
	}
	line := strings.Join(append(parts, f.Detail), ": ")
	if f.Fix != "" {
		line += ". Fix: " + f.Fix
	}
	return report.Line{Label: string(f.Status), Text: line}
}

// causeOf returns the cause of a finding. It is the same for all the findings that one line can stand for.
func causeOf(f adapter.Finding) adapter.Finding {
	if f.Brief.Cause != "" {
		return adapter.Finding{
			Status:  f.Status,
			Adapter: f.Adapter,
			Detail:  f.Brief.Cause,
			Fix:     cmp.Or(f.Brief.Fix, f.Fix),
		}
	}
	return adapter.Finding{Status: f.Status, Adapter: f.Adapter, Check: f.Check, Detail: f.Detail, Fix: f.Fix}
}

// mergeFindings returns one finding for those of one cause.
func mergeFindings(shared []adapter.Finding) adapter.Finding {
	var names []string
	feeds := groupBy(shared, func(f adapter.Finding) string { return f.Feed })
	for _, own := range feeds {
		names = append(names, nameWithSubjects(own))
	}
	merged := causeOf(shared[0])
	switch {
	case len(feeds) > 1 && merged.Status == adapter.Unknown:
		merged.Detail += fmt.Sprintf(". %d feeds: %s", len(feeds), report.Some(names, maxFeedsListed-1))
	case len(feeds) > 1:
		merged.Detail += fmt.Sprintf(". %d feeds: %s", len(feeds), strings.Join(names, ", "))
	case len(shared) > 1 && shared[0].Brief.Subject != "":
		merged.Detail += ": " + names[0]
	default:
		merged = shared[0]
	}
	merged.Check = strings.Join(checksWith(shared, merged.Status), ", ")
	return merged
}

// nameWithSubjects names the feed of some findings, and what is its own about them.
func nameWithSubjects(own []adapter.Finding) string {
	feed := own[0].Feed
	var subjects []string
	for _, f := range own {
		if f.Brief.Subject != "" && f.Brief.Subject != feed {
			subjects = append(subjects, f.Brief.Subject)
		}
	}
	list := strings.Join(subjects, ", ")
	if feed == "" || list == "" {
		return feed + list
	}
	return feed + " (" + list + ")"
}

// sumUpFeed returns the line of a feed that has no failure or warning.
func sumUpFeed(own []adapter.Finding) adapter.Finding {
	line := adapter.Finding{Status: adapter.Pass, Adapter: own[0].Adapter, Feed: own[0].Feed, Detail: "can be read"}
	for _, f := range own {
		if f.Brief.IsHeadline {
			line.Detail = f.Detail
		}
	}
	if unknown := checksWith(own, adapter.Unknown); len(unknown) > 0 {
		line.Detail += " (unconfirmed: " + strings.Join(unknown, ", ") + ")"
	}
	return line
}

// checksWith names the checks that have a finding of one of the statuses, each once.
func checksWith(findings []adapter.Finding, statuses ...adapter.Status) (checks []string) {
	for _, f := range findings {
		if slices.Contains(statuses, f.Status) && !slices.Contains(checks, f.Check) {
			checks = append(checks, f.Check)
		}
	}
	return checks
}

// groupBy groups the findings that have the same key, in the order in which the keys first appear.
func groupBy[Key comparable](findings []adapter.Finding, keyOf func(adapter.Finding) Key) (groups [][]adapter.Finding) {
	places := map[Key]int{}
	for _, f := range findings {
		place, isKnown := places[keyOf(f)]
		if !isKnown {
			place = len(groups)
			places[keyOf(f)] = place
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], f)
	}
	return groups
}

func countTroubles(counts map[adapter.Status]int) string {
	warnings := report.Count(counts[adapter.Warn], "warning")
	return fmt.Sprintf("%s, %d unknown, %d failed", warnings, counts[adapter.Unknown], counts[adapter.Fail])
}
