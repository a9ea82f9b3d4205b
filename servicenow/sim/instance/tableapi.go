package instance

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultLimit = 10000
	timeQuota    = 60 * time.Second
)

// Request describes an authenticated table request.
type Request struct {
	N      int       // from 1
	Time   time.Time // on the instance's clock, when the rows were selected
	Table  string
	Params url.Values
	Header http.Header
	Rows   int // in the answer, so after row ACLs
	Values int // Rows times the columns in each

	IsAggregate bool // it went to the Aggregate API
}

// Counts reports whether the request asks the instance to count its matches.
func (r Request) Counts() bool { return r.Params.Get("sysparm_no_count") != "true" }

func (in *Instance) serveTable(w http.ResponseWriter, r *http.Request) {
	if !in.authenticate(r) {
		in.write(w, r, statusReply(http.StatusUnauthorized))
		return
	}
	w.Header().Set("X-Is-Logged-In", "true")
	in.write(w, r, in.answerInSession(w, r))
}

func (in *Instance) answerInSession(w http.ResponseWriter, r *http.Request) *reply {
	defer in.countInProgress()()
	if session := in.session(w, r); session != nil {
		if session.heldFor() > sessionPatience || !session.enter(r.Context()) {
			return statusReply(http.StatusAccepted)
		}
		defer session.leave()
	}
	if !in.threads.enter(r.Context()) {
		return statusReply(http.StatusTooManyRequests)
	}
	request, answer := in.answer(r)
	in.threads.leave()

	if choose := in.currentOptions().Fault; choose != nil {
		if fault := choose(request); fault != nil {
			fault(answer)
		}
	}
	return answer
}

func (in *Instance) countInProgress() (done func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.atOnce++
	in.stats.MaxAtOnce = max(in.stats.MaxAtOnce, in.atOnce)
	return func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.atOnce--
	}
}

// answer is the work of an API thread.
func (in *Instance) answer(r *http.Request) (Request, *reply) {
	request := Request{Table: r.PathValue("table"), Params: r.URL.Query(), Header: r.Header.Clone()}
	request.IsAggregate = strings.Contains(r.URL.Path, "/stats/")
	found, answer := in.selectPage(r, &request)
	if answer == nil {
		answer = found.render()
	}
	o := in.currentOptions()
	switch {
	case found != nil && found.overQuota:
		if !o.Quota.AtOnce {
			sleep(r.Context(), timeQuota)
		}
		o.Quota.fail(answer)
	case o.Latency != nil:
		took := o.Latency(request.Values)
		sleep(r.Context(), min(took, timeQuota))
		if took > timeQuota {
			CancelledValidJSON(answer)
		}
	}
	return request, answer
}

// selectPage fills in the rest of request, and returns a page or a refusal.
func (in *Instance) selectPage(r *http.Request, request *Request) (*page, *reply) {
	in.mu.Lock()
	defer in.mu.Unlock()
	o, params := &in.options, request.Params
	in.served++
	request.N, request.Time = in.served, o.now()

	roles := in.rolesLocked(r)
	if refusal := in.refusalLocked(request, roles); refusal != nil {
		return nil, refusal
	}
	t := walker{in.tables[request.Table], request.Table, in}
	s, refusal := in.searchLocked(t, request, roles)
	if refusal != nil {
		return nil, refusal
	}
	if request.IsAggregate {
		return nil, o.aggregate(s, request)
	}
	offset, limit := o.bounds(params)
	p := &page{
		records:    s.page(offset, limit, o.tieSeed(request)),
		columns:    t.visibleColumns(params.Get("sysparm_fields"), roles),
		display:    params.Get("sysparm_display_value"),
		zone:       o.zone(),
		header:     http.Header{},
		omitBroken: o.OmitBrokenDotWalks,
		overQuota:  o.Quota.exceededBy(s, request),
	}
	if params.Get("sysparm_exclude_reference_link") != "true" {
		p.linkRoot = origin(r) + "/api/now/table/"
	}
	selected := len(p.records)
	p.records = slices.DeleteFunc(p.records, func(r record) bool { return r.hidden })
	if refusal := o.setPagingHeaders(p, r, s, request, selected); refusal != nil {
		return nil, refusal
	}
	if len(p.records) == 0 && strings.HasPrefix(r.URL.Path, "/api/now/v1/") {
		return nil, statusReply(http.StatusNotFound)
	}

	request.Rows, request.Values = len(p.records), len(p.records)*len(p.columns)
	in.stats.Values += request.Values
	if request.Counts() && !o.CountCoversPage {
		in.stats.Counted += s.count()
	}
	if p.overQuota {
		in.stats.OverQuota++
	}
	in.updateServedLocked(p, request)
	if walks := walksFor(p.columns); len(walks) > 0 {
		for i, row := range p.records {
			p.records[i] = t.withWalks(row, walks)
		}
	}
	return p, nil
}

// refusalLocked returns the answer to a request whose query is not even read, or nil.
func (in *Instance) refusalLocked(request *Request, roles roles) *reply {
	switch {
	case request.Time.Before(in.options.RateLimitedUntil):
		in.stats.RateLimited++
		refusal := &reply{}
		RateLimitResetOnly(in.options.RateLimitedUntil.Sub(request.Time))(refusal)
		return refusal
	case roles.forbidden[request.Table]:
		return statusReply(http.StatusForbidden)
	case in.tables[request.Table] == nil:
		return failure(http.StatusBadRequest, "Invalid table "+request.Table, "")
	}
	return nil
}

// setPagingHeaders gives a page its X-Total-Count and Link, or returns a
// refusal. selected is the page's size before row ACLs.
func (o *Options) setPagingHeaders(p *page, r *http.Request, s *search, request *Request, selected int) *reply {
	counts := request.Counts() && !o.CountCoversPage
	total := selected
	if counts {
		total = s.count()
	} else if o.NoCountAfterACL {
		total = len(p.records)
	}
	if !o.NoTotalCount {
		p.header.Set("X-Total-Count", strconv.Itoa(total))
	}
	if !counts && o.NoCountKeepsLinks {
		total = s.count()
	}
	offset, limit := o.bounds(request.Params)
	onlyPage := offset == 0 && total <= limit
	if onlyPage || request.Params.Get("sysparm_suppress_pagination_header") == "true" {
		return nil
	}
	if o.MaxQueryForLinks > 0 && len(request.Params.Get("sysparm_query")) > o.MaxQueryForLinks {
		return failure(http.StatusBadRequest, "Pagination not supported",
			"The requested query is too long to build the response pagination header URLs. "+
				"Shorten it, set sysparm_suppress_pagination_header=true, or raise sysparm_limit.")
	}
	if !o.NoLink {
		p.header.Set("Link", links(r, offset, limit, total))
	}
	return nil
}

// updateServedLocked applies Options.UpdateWhileServed to a page.
func (in *Instance) updateServedLocked(p *page, request *Request) {
	choose := in.options.UpdateWhileServed
	if choose == nil {
		return
	}
	for i, r := range p.records {
		if changes := choose(*request, maps.Clone(r.fields)); changes != nil {
			p.records[i] = in.updateLocked(request.Table, r.id, request.Time, changes)
		}
	}
}

func (in *Instance) searchLocked(t walker, request *Request, roles roles) (*search, *reply) {
	o := &in.options
	q := schema{
		has:     t.has,
		noRange: func(column string) bool { return roles.noRange[request.Table+"."+column] },
		zone:    o.literalZone(),
	}.parse(strings.ReplaceAll(request.Params.Get("sysparm_query"), "javascript:gs.getUserID()", UserID))
	if q.denied && !o.DropDeniedTerms {
		return nil, failure(http.StatusForbidden, "Insufficient rights to query records",
			"Field(s) present in the query do not have permission to be read")
	}
	if q.invalid && o.InvalidQueryReturnsNoRows {
		q.branches = nil
	}
	if view, ok := o.Views[request.Table]; ok {
		view.distort(&q)
	}
	if t.columns()[domainColumn] && request.Params.Get("sysparm_query_no_domain") != "true" {
		q.keepToGlobalDomain()
	}
	return newSearch(t, q, request.Time), nil
}

// tieSeed decides the order of the rows that a request's sort does not tell apart.
func (o *Options) tieSeed(request *Request) uint64 {
	if view, ok := o.Views[request.Table]; ok && !view.Shuffled {
		return 0
	}
	return uint64(request.N)
}

func (o *Options) literalZone() *time.Location {
	if o.LiteralsInUTC {
		return time.UTC
	}
	return o.zone()
}

func (o *Options) zone() *time.Location { return cmp.Or(o.Zone, time.UTC) }

func (o *Options) bounds(params url.Values) (offset, limit int) {
	number := func(name string) int {
		n, _ := strconv.ParseInt(params.Get(name), 10, 32)
		return max(0, int(n))
	}
	limit = cmp.Or(number("sysparm_limit"), defaultLimit)
	if o.MaxLimit > 0 {
		limit = min(limit, o.MaxLimit)
	}
	return number("sysparm_offset"), limit
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
