package enrich

import (
	"context"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// requestNote is the _request of an event. It tells what a URL held before its values were redacted.
type requestNote struct {
	ScriptIn     string `json:"script_in,omitempty"` // a parameter's name
	JellyIn      string `json:"jelly_in,omitempty"`
	ReadsSecrets bool   `json:"reads_sessions,omitzero"`
	Network      string `json:"network,omitempty"` // of a guest who reads a record
}

// usualNote is the _usual of an event.
type usualNote struct {
	IsNewNetwork bool `json:"new_network,omitzero"`
	IsNewClient  bool `json:"new_client,omitzero"`
	// IsRoutine means that the account has done the same before, and often if it is a person's.
	IsRoutine bool `json:"routine,omitzero"`
	// Megabytes is what the account has read in this hour, if that is far more than usual.
	Megabytes uint32 `json:"unusual_megabytes,omitzero"`
	// Many is how many names an address has tried, or from how many addresses guests have read, if that is unusual.
	Many      uint32 `json:"many,omitzero"`
	Addresses uint32 `json:"addresses,omitzero"` // from which a name has been tried today, if they are many
	// Name is one that was tried, in lower case, if it was typed otherwise. The instance takes no account of case.
	Name string `json:"name,omitzero"`
}

var (
	jellyTag  = regexp.MustCompile(`(?i)<\s*(j2?|g2?):[a-z]`)
	plainName = regexp.MustCompile(`^[\w-]{1,60}$`) // A posted field's has a dot, and may honestly hold code.
	// Lists, reports and lookups send these with scripts in them.
	takesScripts = regexp.MustCompile(`query|qual|filter|default|value|condition|collection|^script$|^sysparm_(ck|goto_url|referring_url|record_list|stack)$`)
	recordReads  = regexp.MustCompile(`^/(api/now/(v\d+/)?(table|attachment|stats|graphql)|api/sn_km_api|sys_attachment\.do)|[?&](CSV|XLSX?|EXCEL|XML|JSON(v2)?|SOAP)([&=]|$)|_list\.do`)
	guestReads   = regexp.MustCompile(`^/(api/now/(v\d+/)?sp/search|api/sn_km_api/|kb_view)|^/api/now/(v\d+/)?sp/.*[?&](sys_id|sys_kb_id|sysparm_article|number)=`)
)

// unescape undoes escapes that were escaped again, too.
func unescape(text string) string {
	for range 3 {
		if plain, err := url.QueryUnescape(text); err == nil {
			text = plain
		}
	}
	return text
}

func describeRequest(address string, isGuest bool) (note requestNote) {
	_, parameters, _ := strings.Cut(address, "?")
	if !strings.ContainsAny(parameters, "%:_") {
		return note
	}
	namesSessions := false
	for parameter := range strings.SplitSeq(parameters, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		if strings.ContainsAny(parameter, "%+") {
			name, value = unescape(name), unescape(value)
		}
		namesSessions = namesSessions || strings.Contains(value, "sys_user_session") || strings.Contains(value, "sys_user_token")
		if !strings.Contains(value, ":") || !plainName.MatchString(name) {
			continue
		}
		if jellyTag.MatchString(value) && (isGuest || name != "script") {
			note.JellyIn = name
		}
		isScript := strings.HasPrefix(strings.ToLower(strings.Map(dropBlanks, value[:min(len(value), 64)])), "javascript:")
		if isScript && (isGuest || !takesScripts.MatchString(name)) {
			note.ScriptIn = name
		}
	}
	note.ReadsSecrets = namesSessions && strings.Contains(unescape(address), "Processor")
	return note
}

func dropBlanks(c rune) rune {
	if c <= ' ' || c == '/' || c == '\\' {
		return -1
	}
	return c
}

func (e *Enricher) noteRequests(ctx context.Context, rows []*row) {
	ownName := e.ownName(ctx).Value
	e.readAccounts(ctx, rows, isLargeRead)
	for _, r := range rows {
		user, address := r.text(catalog.CreatedBy), r.text("url")
		note := describeRequest(address, user == "guest")
		if user == "guest" && guestReads.MatchString(address) {
			note.Network = networkOf(r.text("remote_ip"))
		}
		if note.Network != "" && r.shown("remote_ip") == "" {
			note.Network = transform.Redacted
		}
		if note != (requestNote{}) {
			r.set(requestKey, note)
		}
		var usual usualNote
		switch {
		case note.Network != "":
			usual = e.judgeGuest(r)
		case user == "guest":
		case isSameName(user, ownName):
			if !strings.Contains(r.text("user_agent"), tableapi.UserAgent) {
				r.set(collectorKey, "was used by another client")
			}
		default:
			usual = e.judgeReading(ctx, r, user, address)
		}
		if usual != (usualNote{}) {
			r.set(usualKey, usual)
		}
	}
}

// judgeGuest finds a scraper that spreads its requests over many addresses.
func (e *Enricher) judgeGuest(r *row) (note usualNote) {
	const leastReads, leastAddresses, timesThePeak = 200, 20, 5
	e.mu.Lock()
	defer e.mu.Unlock()
	_, reads := e.habits.see(r.Time, 1, "guest reads")
	var isAnother uint32
	if was, _ := e.habits.see(r.Time, 1, "guest reads from", r.text("remote_ip")); was.LastHour < hourOf(r.Time) {
		isAnother = 1
	}
	_, addresses := e.habits.see(r.Time, isAnother, "guest addresses")
	if reads.Amount >= max(leastReads, timesThePeak*reads.Peak) && addresses.Amount >= leastAddresses {
		note.Many = addresses.Amount
	}
	return note
}

// The kilobytes of one large answer, and of an hour's reading that is much from a new place, or from anywhere.
const (
	largeAnswer  = 1_000
	muchIfNew    = 50_000
	muchAnywhere = 1_000_000
)

func kilobytesOf(request *row) uint32 {
	size, _ := strconv.ParseUint(request.text("output_length"), 10, 40)
	return uint32(size / 1000)
}

func isLargeRead(request *row) bool {
	return kilobytesOf(request) >= largeAnswer && recordReads.MatchString(request.text("url"))
}

// The answers in an hour below which reading is never much, and above which it is however small they are.
const fewPages, manyPages = 20, 500

// reading is one request for records, beside the habits of its account.
type reading struct {
	isNewNetwork, isNewClient bool
	kilobytes, pages          habit // of the account, with this request
	client                    habit
	export                    habit // of large answers from this table, without this one
}

// seeReading learns from a request. Of one that reads no records, it learns only where it came from.
func (e *Enricher) seeReading(r *row, user string, kilobytes uint32, readsRecords bool) (seen reading) {
	network, client := networkOf(r.text("remote_ip")), clientOf(r.text("user_agent"))
	e.mu.Lock()
	defer e.mu.Unlock()
	seen.isNewNetwork = e.habits.seeOneOf(r.Time, user, "network", network)
	seen.isNewClient = e.habits.seeOneOf(r.Time, user, "client", client)
	if !readsRecords {
		return seen
	}
	_, seen.kilobytes = e.habits.see(r.Time, kilobytes, user, "reads")
	_, seen.pages = e.habits.see(r.Time, 1, user, "reads pages")
	seen.client = e.habits.peek(user, "client", client)
	if kilobytes >= largeAnswer {
		seen.export, _ = e.habits.see(r.Time, 1, user, "exports", network, client, r.text("table"))
	}
	return seen
}

func (e *Enricher) judgeReading(ctx context.Context, r *row, user, address string) (note usualNote) {
	const timesThePeak, smallAnswer = 10, 10
	kilobytes := kilobytesOf(r)
	isOfAPI := strings.HasPrefix(address, "/api/now/") && strings.Contains(address, "/table/")
	readsRecords := isOfAPI || (kilobytes >= smallAnswer && recordReads.MatchString(address))

	seen := e.seeReading(r, user, kilobytes, readsRecords)
	read := seen.kilobytes
	isMuch := (read.Amount >= muchIfNew && seen.pages.Amount >= fewPages) || (isOfAPI && seen.pages.Amount >= manyPages)
	if !readsRecords || (kilobytes < largeAnswer && !isMuch) {
		return note
	}

	isMachine, client := e.isMachine(ctx, r.Time, user), clientOf(r.text("user_agent"))
	isScripted := !isMachine && client != "Mozilla" && client != "" && seen.client.Days < daysToBeRoutine // A person has a browser.
	note.IsNewNetwork, note.IsNewClient = seen.isNewNetwork, seen.isNewClient || isScripted
	note.IsRoutine = seen.export.Days >= daysToBeRoutine || (isMachine && seen.export.Days > 0)

	isLeap := read.Amount >= muchAnywhere && uint64(read.Amount) > timesThePeak*uint64(read.Peak) && (read.Peak > 0 || !isMachine)
	isMuchAndNew := isMuch && (note.IsNewNetwork || note.IsNewClient) && !note.IsRoutine
	if isLeap || isMuchAndNew {
		note.Megabytes = max(1, read.Amount/1000)
	}
	return note
}
