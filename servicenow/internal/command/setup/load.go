package setup

import (
	"fmt"
	"math"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// This file writes the sections on the requests that the adapter will make.

func (p *setupPage) writeLoad() {
	p.heading("The load")
	p.list(
		fmt.Sprintf("About %s requests an hour while nothing happens, and %s if every feed finds new rows at every poll. "+
			"A backlog and the first start add a request for each page. At most %d run at a time.",
			roundUp(p.load.IdlePolls+p.load.Background()),
			roundUp(p.load.BusyPolls+p.load.Background()),
			p.MaxConcurrentRequests),
		p.describeLimits(),
	)
}

func (p *setupPage) writeLoadInDetail() {
	p.heading("Expected requests an hour")
	p.page.Add(tableOfLoad(p.load))

	notes := []string{
		"These are averages, computed from the schedules. A busy feed finds new rows at every poll.",
		"Each further page adds a request: in a backlog, at the first start, and when a table is read whole.",
	}
	if p.load.Comparisons > 0 {
		notes = append(notes, p.describeComparisons())
	}
	if p.AddsContext() {
		notes = append(notes, "Lookups for _context add a few requests when a new name or login appears.")
	}
	if p.load.Rechecks > 0 {
		notes = append(notes, "Rechecks count the rows of past days. They run only if the adapter keeps a state file.")
	}
	if p.HasEnd() {
		notes = append(notes, "This config catches up and exits, so the figures hold only while it runs.")
	}
	notes = append(notes,
		"It obeys a rate-limit rule's Retry-After. A rule that allows less than the busy figure can delay records.",
	)
	p.list(notes...)
}

// tableOfLoad returns the requests an hour of each kind that the adapter makes at all.
func tableOfLoad(load plan.Load) report.Table {
	table := report.Table{Columns: []report.Column{
		{},
		{Title: "Idle", IsNumber: true},
		{Title: "Every feed busy", IsNumber: true},
	}}
	addRow := func(what string, idle, busy float64) {
		if busy > 0 {
			table.Rows = append(table.Rows, []string{what, roundUp(idle), roundUp(busy)})
		}
	}
	addRow("Polls", load.IdlePolls, load.BusyPolls)
	addRow("Rechecks of past rows", load.Rechecks, load.Rechecks)
	addRow("Full comparisons of watched tables", load.Comparisons, load.Comparisons)
	addRow("Proofs of the time zone", load.ZoneProofs, load.ZoneProofs)
	addRow("Total", load.IdlePolls+load.Background(), load.BusyPolls+load.Background())
	return table
}

func (p *setupPage) describeComparisons() string {
	var intervals []string
	for _, f := range p.Feeds {
		if f.Settings.CompareInterval > 0 {
			intervals = append(intervals, when.Short(f.Settings.CompareInterval))
		}
	}
	return fmt.Sprintf("A comparison reads a watched table whole, every %s. The figure is for one page of each: "+
		"add a request for each further %s rows, or as few as a feed's page_size. "+
		"lc_adapter volume counts the rows, and gives the values that comparisons read in a day.",
		strings.Join(distinct.Sorted(intervals), " or "), report.Number(int64(p.PageSize)))
}

func (p *setupPage) describeLimits() string {
	var caps []string
	if p.Limits().RequestsPerHour > 0 {
		caps = append(caps, fmt.Sprintf("%d requests an hour", p.Limits().RequestsPerHour))
	}
	if p.Limits().LoadPercent > 0 {
		caps = append(caps, fmt.Sprintf("%g%% of one API thread", p.Limits().LoadPercent))
	}
	if len(caps) == 0 {
		return "No cap is set. For a hard one, ask the operator to set max_requests_per_hour or max_load_percent."
	}
	return "Whatever the figures above, the running adapter is capped at " + strings.Join(caps, " and ") +
		". When it reaches a cap, records arrive later."
}

// roundUp returns a number of requests as a whole number, and at least 1.
func roundUp(requests float64) string {
	const roundingError = 0.01 // of adding up fractions
	whole := math.Ceil(requests - roundingError)
	return fmt.Sprintf("%.0f", max(1, whole))
}
