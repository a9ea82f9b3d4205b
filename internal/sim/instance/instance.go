// Package instance simulates a ServiceNow instance: the Table API and the ways
// of logging in to it. It shares no code with the adapter, so that a mistake in
// one is not hidden by the same mistake in the other.
package instance

import (
	"math/rand/v2"
	"net/http"
	"sync"
	"time"
)

// The credentials that an instance accepts.
const (
	Username     = "lc.collector"
	Password     = "sim-password"
	ClientID     = "sim-client-id"
	ClientSecret = "sim-client-secret"
	APIKey       = "sim-api-key"
)

// Options are the ways in which instances differ. The zero value is a healthy
// one. Keys that name a column are written "table.column".
type Options struct {
	// Skew is how far the instance's clock is ahead of this process's.
	Skew time.Duration
	// Zone is the zone of date literals in a query and of display values; nil is UTC.
	Zone *time.Location

	// MaxLimit silently lowers a larger sysparm_limit.
	MaxLimit int
	// MaxQueryForLinks is the longest query that gets a Link header. A longer
	// one that needs the header is refused with 400.
	MaxQueryForLinks int
	// InvalidQueryReturnsNoRows empties the result of a query with an unknown
	// column, an unknown operator or a malformed date, instead of dropping the term.
	InvalidQueryReturnsNoRows bool

	// Forbidden tables answer 403.
	Forbidden map[string]bool
	// HiddenFields are left out of rows, but can still be queried.
	HiddenFields map[string]bool
	// NoRange columns lack query_range: sorting on one, or any operator other
	// than equality, IN and the empty tests, answers 403.
	NoRange map[string]bool
	// DropDeniedTerms drops what NoRange denies and answers 200.
	DropDeniedTerms bool

	// NoTotalCount leaves out X-Total-Count, as remote tables do.
	NoTotalCount bool
	// NoCountAfterACL makes X-Total-Count under sysparm_no_count the number of
	// rows returned, rather than the size of the page before row ACLs.
	NoCountAfterACL bool
	// NoCountKeepsLinks bases Link on the true total even under sysparm_no_count.
	NoCountKeepsLinks bool
	// Gzip compresses answers for clients that accept it.
	Gzip bool

	// Password is the account's current password; empty means the constant.
	Password string
	// TokenLife is the life of new access tokens; zero means 30 minutes.
	TokenLife time.Duration
	// ExpiresInIsLifespan makes a token that is handed out again claim its
	// whole life rather than the time it has left.
	ExpiresInIsLifespan bool
	// AllowAnonymous accepts requests that carry no credentials at all.
	AllowAnonymous bool

	// Latency is how long an answer holding this many values occupies one of
	// the four API threads. After 60 s it is cut short, as CancelledValidJSON.
	Latency func(values int) time.Duration
	// Fault is asked about each authenticated table request, after its rows are
	// selected and before they are written. It may sleep or call the Instance.
	Fault func(Request) Fault
}

// Stats are totals since New.
type Stats struct {
	Requests      int // table requests, authenticated or not
	Values        int // field values selected for them
	FailedLogins  int // refused passwords, by Basic or by the password grant
	TokenRequests int
	Sessions      int // one for each authenticated request that returned no cookie
	MostAtOnce    int // peak of authenticated table requests in progress, waiting ones included
}

// Instance is an http.Handler, safe for concurrent use.
type Instance struct {
	routes  *http.ServeMux
	threads *gate

	mu       sync.Mutex
	options  Options
	stats    Stats
	random   *rand.Rand
	tables   map[string]table
	account  account
	tokens   tokens
	sessions map[int]*gate
	served   int // the last Request.N
	atOnce   int
}

// New returns an instance with no tables. Under testing/synctest, call it
// inside the bubble.
func New() *Instance {
	in := &Instance{
		routes:   http.NewServeMux(),
		threads:  newGate(apiThreads, apiQueue),
		random:   rand.New(rand.NewPCG(1, 2)),
		tables:   map[string]table{},
		sessions: map[int]*gate{},
		options: Options{
			Forbidden:    map[string]bool{},
			HiddenFields: map[string]bool{},
			NoRange:      map[string]bool{},
		},
	}
	for _, version := range []string{"", "/v1", "/v2"} {
		in.routes.HandleFunc("GET /api/now"+version+"/table/{table}", in.serveTable)
	}
	in.routes.HandleFunc("POST /oauth_token.do", in.serveToken)
	in.routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		in.write(w, r, failure(http.StatusBadRequest, "Requested URI does not represent any resource", ""))
	})
	return in
}

const maxURL = 8192

func (in *Instance) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if len(r.URL.RequestURI()) > maxURL {
		in.write(w, r, statusReply(http.StatusRequestURITooLong))
		return
	}
	in.routes.ServeHTTP(w, r)
}

// Configure changes the options, at any time. change must not call the Instance.
func (in *Instance) Configure(change func(*Options)) {
	in.mu.Lock()
	defer in.mu.Unlock()
	change(&in.options)
}

// currentOptions is a copy, but its maps may be read only under the lock.
func (in *Instance) currentOptions() Options {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.options
}

// Now reads the instance's clock.
func (in *Instance) Now() time.Time { return in.currentOptions().now() }

func (o Options) now() time.Time { return time.Now().Add(o.Skew).UTC() }

// Stats returns the totals so far.
func (in *Instance) Stats() Stats {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.stats
}
