package enrich

import (
	"context"
	"regexp"
	"strings"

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
		requests[i] = request{row: r, Visit: activity.VisitOf(r.packed())}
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
			r.noteOtherClient()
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
		note.Network = baseline.NetworkOf(r.Address)
	}
	readsRecord := note.Network != ""
	if readsRecord && r.shown("remote_ip") == "" {
		note.Network = transform.Redacted
	}
	r.setRequestNote(note)

	if !readsRecord {
		return
	}
	if addresses := e.baseline.GuestRead(r.Time, r.Address); addresses > 0 {
		r.set(activity.UsualKey, usualNote{Many: addresses})
	}
}

// noteOtherClient takes a request of the adapter's own account.
func (r request) noteOtherClient() {
	if !strings.Contains(r.Client, tableapi.UserAgent) {
		r.set(activity.CollectorKey, "was used by another client")
	}
}

func (e *Enricher) noteReading(ctx context.Context, r request) {
	reading := e.baseline.Request(r.Time, r.Visit, func() bool { return e.isMachine(ctx, r.Time, r.User) })
	if reading == (baseline.Reading{}) {
		return
	}
	r.set(activity.UsualKey, usualNote{
		IsNewNetwork:     reading.IsNewNetwork,
		IsNewClient:      reading.IsNewClient,
		IsRoutine:        reading.IsRoutine,
		UnusualMegabytes: reading.UnusualMegabytes,
	})
}
