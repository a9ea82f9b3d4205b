package enrich

import (
	"context"
	"regexp"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/recall"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/baseline"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// request is a row of the request log.
type request struct {
	*row
	activity.Visit
}

// guestReads matches the URLs by which a guest searches, or reads one record.
var guestReads = regexp.MustCompile(`^/(api/now/(v\d+/)?sp/search|api/sn_km_api/|kb_view)` +
	`|^/api/now/(v\d+/)?sp/.*[?&](sys_id|sys_kb_id|sysparm_article|number)=`)

// noteRequests says what each URL held, and how usual each request is.
func (e *Enricher) noteRequests(ctx context.Context, _ *catalog.Table, rows []*row) {
	ownName := e.ownName(ctx).Value
	requests := make([]request, len(rows))
	var largeReaders []string
	for i, r := range rows {
		requests[i] = request{row: r, Visit: activity.VisitIn(r.packed())}
		if baseline.IsLargeRead(requests[i].Visit) {
			largeReaders = append(largeReaders, requests[i].User)
		}
	}
	e.prefetchAccounts(ctx, largeReaders)

	for _, r := range requests {
		if r.User == catalog.Guest {
			e.noteGuestRequest(r)
			continue
		}
		r.setRequestNote(inspectParameters(string(r.URL), false))
		if isSameName(r.User, ownName) {
			e.noteOtherClient(r)
		} else {
			e.noteReading(ctx, r)
		}
	}
}

func (r request) setRequestNote(note requestNote) {
	if note != (requestNote{}) { // Most are empty, and this spares them being packed.
		r.set(activity.RequestKey, note)
	}
}

// noteGuestRequest finds a scraper, whether it keeps to one network or spreads over many addresses.
func (e *Enricher) noteGuestRequest(r request) {
	note := inspectParameters(string(r.URL), true)
	if guestReads.MatchString(string(r.URL)) {
		note.Network = activity.NetworkOf(r.Address)
	}
	readsRecord := note.Network != ""
	if readsRecord && r.shown("remote_ip") == "" {
		note.Network = transform.Redacted
	}
	r.setRequestNote(note)

	usual := noteOfNetwork(e.baseline.GuestOrigin(r.Time, r.Address))
	if readsRecord {
		usual.Many = e.baseline.GuestRead(r.Time, r.Address)
	}
	r.setUsual(usual)
}

// noteOtherClient takes a request of the adapter's own account.
func (e *Enricher) noteOtherClient(r request) {
	if !strings.Contains(r.Client, tableapi.UserAgent) {
		r.set(activity.CollectorKey, "was used by another client")
		r.setUsual(noteOfNetwork(e.baseline.GuestOrigin(r.Time, r.Address)))
	}
}

func (e *Enricher) noteReading(ctx context.Context, r request) {
	if r.User == "" {
		return
	}
	table := r.TableRead()
	asked := baseline.Request{
		Visit:       r.Visit,
		TableRead:   table,
		Sensitivity: e.sensitivityOf(table),
		IsExcepted:  e.isExpectedReading(r),
	}
	verdict := e.baseline.Request(r.Time, asked, func() bool { return e.isMachine(ctx, r.Time, r.User) })

	note := noteOfOrigin(verdict.Origin)
	note.IsRoutine = verdict.IsRoutine
	note.UnusualMegabytes = verdict.UnusualMegabytes
	note.Reading, note.Read = verdict.Doubt.Level.String(), verdict.Doubt.What
	note.IsOfVolume = verdict.Doubt.IsOfVolume
	if r.URL.OpensScripts() && !note.IsNewNetwork {
		note.IsRoutine = e.baseline.Habit(r.Time, r.User, string(activity.OpenScripts))
	}
	r.setUsual(note)
}

// sensitivities takes the tables that the site has marked, and returns the function that tells what any table holds.
func sensitivities(marked []string) func(table string) baseline.Sensitivity {
	return recall.Of(func(table string) baseline.Sensitivity {
		switch {
		case table == "":
			return baseline.Plain
		case catalog.IsOf(table, catalog.Credentials):
			return baseline.Credentials
		case catalog.IsAmong(table, marked):
			return baseline.Marked
		case catalog.IsOf(table, catalog.Personal):
			return baseline.Personal
		}
		return baseline.Plain
	})
}

// isExpectedReading reports whether one of the site's exceptions covers what a request reads.
func (e *Enricher) isExpectedReading(r request) bool {
	if e.Site == nil || !e.Site.ExceptsReading() || !r.URL.ReadsInBulk() {
		return false
	}
	event, ok := forRules(*r.Event)
	return ok && e.Site.IsExpectedReading(event)
}
