package check

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file judges a counted page of a feed's recent rows:
// how many there are, how many are hidden, and how long it took.

// slowResponse is the longest that a counted page should take.
const slowResponse = 5 * time.Second

func (p *preflight) checkVolume(recent reader.Sample) {
	f := p.feed
	unit := f.Kind.Traits(f).Unit
	if recent.Total == 1 {
		unit = strings.Replace(unit, "rows", "row", 1)
	}
	hasFocus := catalog.FocusOf(f.Table).Rows != ""
	isTooLargeToWatch := f.Settings.Watch && recent.Total > catalog.MaxWatchedRows && !hasFocus
	switch {
	case recent.Total == reader.Unknown:
		p.note(adapter.Unknown, "volume", "",
			"the instance gives no counts for this table, so each poll lists the lag window")
	case isTooLargeToWatch:
		p.note(adapter.Warn, "volume", "narrow its query, or split it into several feeds",
			"%d %s; above %d a watch follows only their timestamps", recent.Total, unit, catalog.MaxWatchedRows)
	default:
		p.note(adapter.Pass, "volume", "", "%d %s", recent.Total, unit)
		p.lastFinding().Brief.IsHeadline = recent.Total > 0
	}
}

// checkHiddenRows holds the rows that came against those that the instance has counted.
func (p *preflight) checkHiddenRows(recent reader.Sample) {
	const grant = "grant the account read access to those rows, if they are wanted"
	asked := min(recent.Total, sampleRows, p.feed.PageSize)
	hidden := asked - len(recent.Rows)
	isFullSampleHidden := hidden == asked && asked == sampleRows
	switch {
	case asked <= 0:
		p.note(adapter.Unknown, "hidden rows", "", "there is no recent row to tell by")
		if p.isBlank {
			p.shareNoRows()
		}
	case hidden <= 0:
		p.note(adapter.Pass, "hidden rows", "", "ACLs hide none of %d rows", asked)
	case hidden == recent.Total || isFullSampleHidden:
		p.note(adapter.Fail, "hidden rows", grant, "ACLs hide all of %d rows (100%%)", asked)
		p.share("", "", "ACLs hide all of their rows (100%%)")
		p.isBlind = true
	default:
		percent := 100 * hidden / asked
		p.note(adapter.Warn, "hidden rows", grant, "ACLs hide %d of %d rows (%d%%)", hidden, asked, percent)
		p.share(fmt.Sprintf("%d%%", percent), "", "ACLs hide some of their rows")
	}
}

func (p *preflight) checkResponseTime(recent reader.Sample) {
	took := recent.Took.Round(time.Millisecond)
	detail := fmt.Sprintf("%v for a counted page of %d rows", took, len(recent.Rows))
	if took <= slowResponse {
		p.note(adapter.Pass, "response time", "", "%s", detail)
		return
	}
	const askLess = "lower page_size, list fewer fields, or ask for "
	column := p.feed.Table + "." + cmp.Or(p.feed.TimeField, catalog.UpdatedOn)
	p.note(adapter.Warn, "response time", askLess+"an index on "+column, "%s", detail)
	p.share(took.String(), askLess+"the indexes that lc_adapter setup lists",
		"a counted page takes over %v", slowResponse)
}
