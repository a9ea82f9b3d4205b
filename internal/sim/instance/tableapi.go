package instance

import (
	"cmp"
	"context"
	"hash/crc32"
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
}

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
	in.stats.MostAtOnce = max(in.stats.MostAtOnce, in.atOnce)
	return func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.atOnce--
	}
}

// answer is the work of an API thread.
func (in *Instance) answer(r *http.Request) (Request, *reply) {
	request := Request{Table: r.PathValue("table"), Params: r.URL.Query(), Header: r.Header.Clone()}
	found, answer := in.selectPage(r, &request)
	if answer == nil {
		answer = found.render()
	}
	if latency := in.currentOptions().Latency; latency != nil {
		took := latency(request.Values)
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

	s, refusal := in.searchLocked(request)
	if refusal != nil {
		return nil, refusal
	}
	offset, limit := o.bounds(params)
	p := &page{
		records: s.page(offset, limit, uint64(request.N)),
		columns: o.visibleColumns(request, s.table),
		display: params.Get("sysparm_display_value"),
		zone:    o.zone(),
		header:  http.Header{},
	}
	total := len(p.records)
	p.records = slices.DeleteFunc(p.records, func(r record) bool { return r.hidden })

	noCount := params.Get("sysparm_no_count") == "true"
	if !noCount {
		total = s.count()
	} else if o.NoCountAfterACL {
		total = len(p.records)
	}
	if !o.NoTotalCount {
		p.header.Set("X-Total-Count", strconv.Itoa(total))
	}
	if noCount && o.NoCountKeepsLinks {
		total = s.count()
	}
	if params.Get("sysparm_suppress_pagination_header") != "true" && (total > limit || offset > 0) {
		if o.MaxQueryForLinks > 0 && len(params.Get("sysparm_query")) > o.MaxQueryForLinks {
			return nil, failure(http.StatusBadRequest, "Pagination not supported",
				"The requested query is too long to build the response pagination header URLs. "+
					"Shorten it, set sysparm_suppress_pagination_header=true, or raise sysparm_limit.")
		}
		p.header.Set("Link", links(r, offset, limit, total))
	}
	if len(p.records) == 0 && strings.HasPrefix(r.URL.Path, "/api/now/v1/") {
		return nil, statusReply(http.StatusNotFound)
	}

	request.Rows, request.Values = len(p.records), len(p.records)*len(p.columns)
	in.stats.Values += request.Values
	return p, nil
}

func (in *Instance) searchLocked(request *Request) (*search, *reply) {
	o, t := &in.options, in.tables[request.Table]
	if o.Forbidden[request.Table] {
		return nil, statusReply(http.StatusForbidden)
	}
	if t == nil {
		return nil, failure(http.StatusBadRequest, "Invalid table "+request.Table, "")
	}
	q := schema{
		columns: t.columns(),
		noRange: func(column string) bool { return o.NoRange[request.Table+"."+column] },
		zone:    o.zone(),
	}.parse(request.Params.Get("sysparm_query"))
	if q.denied && !o.DropDeniedTerms {
		return nil, failure(http.StatusForbidden, "Insufficient rights to query records",
			"Field(s) present in the query do not have permission to be read")
	}
	if q.invalid && o.InvalidQueryReturnsNoRows {
		q.branches = nil
	}
	if t.columns()[domainColumn] && request.Params.Get("sysparm_query_no_domain") != "true" {
		q.keepToGlobalDomain()
	}
	return newSearch(t, q, request.Time), nil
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

// visibleColumns are in an order that is fixed but, like the real one, means nothing.
func (o *Options) visibleColumns(request *Request, t table) []string {
	fields := request.Params.Get("sysparm_fields")
	wanted := strings.Split(strings.ReplaceAll(fields, " ", ""), ",")
	columns := slices.DeleteFunc(slices.Sorted(maps.Keys(t.columns())), func(column string) bool {
		return o.HiddenFields[request.Table+"."+column] || fields != "" && !slices.Contains(wanted, column)
	})
	slices.SortStableFunc(columns, func(a, b string) int {
		return cmp.Compare(crc32.ChecksumIEEE([]byte(a)), crc32.ChecksumIEEE([]byte(b)))
	})
	return columns
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
