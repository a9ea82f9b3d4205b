// Package instance simulates a ServiceNow instance: the Table API and the ways
// of logging in to it. It takes rows, changes to them and Options that switch
// faults on, and gives an http.Handler. It shares no code with the adapter, so
// that a mistake in one is not hidden by the same mistake in the other.
package instance

import (
	"crypto"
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
	UserID       = "5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e" // of the account that has that name
	APIKey       = "sim-api-key"
)

// Options are the ways in which instances differ. The zero value is a healthy
// one. Keys that name a column are written "table.column".
type Options struct {
	// Skew is how far the instance's clock is ahead of this process's.
	Skew time.Duration
	// DateOffset is added to the Date header of each answer, while the rows keep
	// the instance's clock: see DateAlways, DateOnce and DateByNode. It is called
	// under the lock, so it must not call the Instance.
	DateOffset func() time.Duration
	// Zone is the zone of date literals in a query and of display values; nil is
	// UTC. See also SeasonalZone.
	Zone *time.Location
	// LiteralsInUTC leaves only display values in Zone.
	LiteralsInUTC bool

	// MaxURL is the longest path and query that does not get a 414; zero means 8192.
	MaxURL int
	// RequiredHeaders are demanded of every request, the token's too, by a
	// gateway that otherwise answers 403 with an HTML page.
	RequiredHeaders map[string]string
	// RateLimitedUntil refuses table requests, as RateLimitResetOnly does, until
	// this time on the instance's clock.
	RateLimitedUntil time.Time
	// Quota cancels the counts or ranges that are too heavy.
	Quota Quota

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
	// SessionsKeepRoles lets a session that starts while it is set keep Forbidden,
	// HiddenFields and NoRange as they then were, for as long as its cookie returns.
	SessionsKeepRoles bool

	// Views are the tables whose ids have no usable order.
	Views map[string]View
	// Journals are columns such as work_notes, which come back empty. Only their
	// display values hold the text.
	Journals map[string]bool
	// OmitBrokenDotWalks leaves out a dot-walked column whose reference is empty
	// or leads to no readable row. Otherwise it comes back empty.
	OmitBrokenDotWalks bool

	// NoTotalCount leaves out X-Total-Count, as remote tables do.
	NoTotalCount bool
	// CountCoversPage treats every request as if it sent sysparm_no_count, as
	// when a gateway adds that: X-Total-Count covers only the page.
	CountCoversPage bool
	// NoAggregate closes the Aggregate API, as an access policy can: it answers 401.
	NoAggregate bool
	// NoLink leaves out the Link header.
	NoLink bool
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
	// JWTKeys are the OAuth client's verifier map: the public keys for the JWT bearer grant, by kid.
	JWTKeys map[string]crypto.PublicKey
	// JWTAudience is the aud that an assertion must have; empty means ClientID.
	JWTAudience string
	// AllowAnonymous accepts requests that carry no credentials at all.
	AllowAnonymous bool

	// Latency is how long an answer holding this many values occupies one of
	// the four API threads. After 60 s it is cut short, as CancelledValidJSON.
	Latency func(values int) time.Duration
	// UpdateWhileServed is asked about each readable row of a page, after it is
	// selected and sorted. If it returns changes, even empty ones, the row is
	// updated as by Update at that moment, and comes in its old place with its
	// new time. It is called under the lock, so it must not call the Instance.
	UpdateWhileServed func(Request, Row) (changes Row)
	// Fault is asked about each authenticated table request, after its rows are
	// selected and before they are written. It may sleep or call the Instance.
	Fault func(Request) Fault
}

// Stats are totals since New.
type Stats struct {
	Requests      int // table requests, authenticated or not
	Values        int // field values selected for them
	Counted       int // rows that were counted for them
	FailedLogins  int // refused passwords, by Basic or by the password grant
	TokenRequests int
	Sessions      int // one for each authenticated request that returned no cookie
	MaxAtOnce     int // peak of authenticated table requests in progress, waiting ones included
	OverQuota     int // requests that Options.Quota cancelled
	RateLimited   int // requests that came before Options.RateLimitedUntil
	TurnedAway    int // requests refused for MaxURL or RequiredHeaders, which count as nothing else
}

// Instance is an http.Handler, safe for concurrent use.
type Instance struct {
	routes  *http.ServeMux
	threads *gate

	mu           sync.Mutex
	options      Options
	stats        Stats
	random       *rand.Rand
	tables       map[string]table
	account      account
	tokens       tokens
	sessions     map[int]*gate
	sessionRoles map[int]roles     // by session, under SessionsKeepRoles
	references   map[string]string // "table.column" to the table that it refers to
	served       int               // the last Request.N
	atOnce       int
}

// New returns an instance with no tables. Under testing/synctest, call it
// inside the bubble.
func New() *Instance {
	in := &Instance{
		routes:       http.NewServeMux(),
		threads:      newGate(apiThreads, apiQueue),
		random:       rand.New(rand.NewPCG(1, 2)),
		tables:       map[string]table{},
		tokens:       tokens{usedAssertions: map[string]bool{}},
		sessions:     map[int]*gate{},
		sessionRoles: map[int]roles{},
		references:   map[string]string{},
		options: Options{
			Forbidden:       map[string]bool{},
			HiddenFields:    map[string]bool{},
			NoRange:         map[string]bool{},
			Journals:        map[string]bool{},
			Views:           map[string]View{},
			RequiredHeaders: map[string]string{},
		},
	}
	for _, version := range []string{"", "/v1", "/v2"} {
		in.routes.HandleFunc("GET /api/now"+version+"/table/{table}", in.serveTable)
	}
	in.routes.HandleFunc("GET /api/now/stats/{table}", in.serveTable)
	in.routes.HandleFunc("POST /oauth_token.do", in.serveToken)
	in.routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		in.write(w, r, failure(http.StatusBadRequest, "Requested URI does not represent any resource", ""))
	})
	return in
}

func (in *Instance) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if refusal := in.gatewayRefusal(r); refusal != nil {
		in.write(w, r, refusal)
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
