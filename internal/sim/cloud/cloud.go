// Package cloud simulates LimaCharlie: the USP endpoint, and the REST calls an
// adapter makes. It takes Options that switch faults on, and gives an
// http.Handler and what that has received. It shares no code with the adapter,
// not even a MessagePack library, and notes every departure from the protocol
// that it can prove.
package cloud

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"
)

// The organization, and the credentials that the cloud accepts for it.
const (
	OID             = "11111111-1111-4111-8111-111111111111"
	InstallationKey = "22222222-2222-4222-8222-222222222222"
	APIKey          = "33333333-3333-4333-8333-333333333333"
	UID             = "44444444-4444-4444-8444-444444444444"
	UserAPIKey      = "55555555-5555-4555-8555-555555555555" // valid only with UID
)

const (
	defaultWindow    = 4096
	defaultAckPeriod = 10 * time.Second
	maxViolations    = 100
)

// Options set how the cloud behaves. The zero value is a healthy one.
type Options struct {
	// Endpoint is the lc_wss of the organization; empty means the host asked.
	Endpoint string
	// Window is announced after a connection's first ack, and after the next
	// ack if it changes. Until then the window is 1. Zero means 4096.
	Window int
	// AckPeriod is the time between acks nobody asked for; zero means 10 s.
	AckPeriod time.Duration
	// Down refuses new connections with 503.
	Down bool
	// Refusal is an error text that every handshake gets.
	Refusal string
	// BytesPerSecond limits decoded messages, as the free tier does.
	BytesPerSecond int
	// MaxMessage is the most bytes that a message may have on the wire; zero for
	// any number. A larger one is lost, and the connection closed with status 1009.
	MaxMessage int

	// HistoryPage is the most events or sensors in one answer; zero means 1000.
	HistoryPage int
	// HistoryIncludesEnd also returns the events of the second that ends a
	// range. Which of the two LimaCharlie does is unconfirmed.
	HistoryIncludesEnd bool
	// RequestsPerMinute is how many calls with a token a minute may have before
	// the rest get 429; zero means 500.
	RequestsPerMinute int
	// MissingPermission is one that the API keys lack, such as sensor.list.
	MissingPermission string

	// ListsOmitData leaves the data out of a hive's list. Whether LimaCharlie does so for rules is unconfirmed.
	ListsOmitData bool
	// InvalidRecord is the name of one that cannot be saved.
	InvalidRecord string
	// Detect stands for the rule engine. It takes the rules, by name, and an event that is kept.
	Detect func(rules map[string]Record, e Event) []Detection
	// DetectionDelay is how long it takes until a detection can be read.
	DetectionDelay time.Duration

	// Sink receives events instead of Events and the history. Connections call
	// it concurrently.
	Sink func(Event)
	// Discard counts and acks events without decoding or keeping their records.
	Discard bool
	// Judge decides the fate of the n-th event, counted from 1 over all
	// connections. It may call the Cloud, or sleep, which stops the connection
	// from being read. It is not asked about what follows a lost event on the
	// same connection.
	Judge func(n int, e Event) Verdict
}

// Verdict is what the cloud does with an event.
type Verdict int

const (
	// Store keeps the event.
	Store Verdict = iota
	// HangUp loses it and cuts the connection.
	HangUp
	// StoreAndHangUp keeps it, but cuts the connection before acking it.
	StoreAndHangUp
	// Reconnect asks the client to reconnect, and is otherwise Swallow.
	Reconnect
	// BackOff keeps it and asks for a pause of 2 s.
	BackOff
	// Reject drops it and sends an error. Acks still cover it.
	Reject
	// Swallow neither keeps nor acks it, or anything later on the connection,
	// which stays open and answers pings.
	Swallow
	// TooLarge loses it, sends an error that blames its size, and hangs up.
	TooLarge
)

// Cloud is an http.Handler, safe for concurrent use.
type Cloud struct {
	routes *http.ServeMux

	mu          sync.Mutex
	options     Options
	connections map[*connection]bool
	streams     map[string]*stream // by instance_id
	meter       meter
	hive        hive
	history     history
	calls       callMeter
	events      []Event
	detections  []Detection
	handshakes  []Handshake
	violations  []string
	judged      int
	count       int
	pings       int
}

// New returns a cloud that has received nothing.
func New() *Cloud {
	c := &Cloud{
		routes:      http.NewServeMux(),
		connections: map[*connection]bool{},
		streams:     map[string]*stream{},
		hive:        newHive(),
	}
	c.routes.HandleFunc("GET /usp", c.serveUSP)
	c.routes.HandleFunc("GET /v1/orgs/{oid}/url", c.serveURLs)
	c.routes.HandleFunc("POST /jwt", c.serveJWT)
	c.routes.HandleFunc("GET /v1/hive/secret/{oid}/{name}/data", c.serveSecret)
	c.routes.HandleFunc("POST /v1/hive-public/external_adapter/{oid}", c.serveAdapterConfig)
	c.routes.HandleFunc("GET /v1/sensors/{oid}", c.serveSensors)
	c.routes.HandleFunc("GET /v1/insight/{oid}/{sid}", c.serveHistory)
	c.routes.HandleFunc("GET /v1/insight/{oid}/detections", c.serveDetections)
	c.routes.HandleFunc("GET /v1/hive/{hive}/{oid}", c.serveRecords)
	c.routes.HandleFunc("GET /v1/hive/{hive}/{oid}/{name}/data", c.serveRecord)
	c.routes.HandleFunc("POST /v1/hive/{hive}/{oid}/{name}/data", c.serveSetRecord)
	return c
}

func (c *Cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) { c.routes.ServeHTTP(w, r) }

// Configure changes the options, at any time. change must not call the Cloud.
func (c *Cloud) Configure(change func(*Options)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.options)
}

func (c *Cloud) currentOptions() Options {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.options
}

// Events returns the events kept, in order of arrival. Replays are not discarded.
func (c *Cloud) Events() []Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.events)
}

// Count is the number of events kept, including under Sink and Discard.
func (c *Cloud) Count() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.count
}

// Handshakes returns every handshake received, refused ones too.
func (c *Cloud) Handshakes() []Handshake {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.handshakes)
}

// Violations describes the first hundred breaches of the protocol.
func (c *Cloud) Violations() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.violations)
}

// Pings is the number of WebSocket pings received.
func (c *Cloud) Pings() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pings
}

// violate records err, unless it is nil.
func (c *Cloud) violate(what string, err error) {
	if err == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.violations) < maxViolations {
		c.violations = append(c.violations, fmt.Sprintf("%s: %v", what, err))
	}
}
