package activity

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// URL is that of a request, with or without its values.
type URL string

// URLPattern tells the requests that have one verb.
type URLPattern struct {
	// Prefix, or one of Words, is in every URL that matches. They are much quicker to test than Re.
	Prefix string
	Words  []string
	// Re is nil if those are enough.
	Re *regexp.Regexp

	// api is the name of the one that it calls, if it calls any. Each URL that matches has that.
	api string
}

// URLPatterns are those that the rules can ask for, by verb.
var URLPatterns = map[Verb]URLPattern{Export: exportURL, CallTableAPI: tableAPIURL, OpenScripts: scriptsURL}

var (
	exportURL = URLPattern{
		Words: []string{"CSV", "XLS", "XML", "JSON", "EXCEL", "PDF"},
		Re:    regexp.MustCompile(`[?&](CSV|XLSX?|EXCEL|XML|JSON(v2)?|PDF)([&=]|$)`),
	}
	tableAPIURL = apiURL("table/")
	scriptsURL  = URLPattern{Prefix: "/sys.scripts"}

	countURL      = apiURL("stats/")
	batchURL      = apiURL(`batch\b`)
	attachmentURL = URLPattern{
		Words: []string{"attachment"},
		Re:    regexp.MustCompile(`^/(sys_attachment\.do|api/now/(v[0-9]+/)?attachment/\w+/file)`),
	}

	// The further ways to get records in bulk.
	otherBulkURLs = []URLPattern{
		{Words: []string{"_list.do"}},
		{Prefix: "/api/sn_km_api"},
		{Prefix: "/sys_attachment.do"},
		{Words: []string{"SOAP"}, Re: regexp.MustCompile(`[?&]SOAP([&=]|$)`)},
		apiURL("attachment"), apiURL("stats"), apiURL("graphql"), apiURL("batch"),
	}
)

// apiURL matches the calls of one of the platform's APIs, in any version. Its name may be followed by a pattern.
func apiURL(name string) URLPattern {
	return URLPattern{
		Prefix: "/api/now/",
		Re:     regexp.MustCompile(`^/api/now/(v[0-9]+/)?` + name),
		api:    strings.TrimSuffix(name, `\b`),
	}
}

func (p URLPattern) matches(u URL) bool {
	text := string(u)
	if !strings.HasPrefix(text, p.Prefix) || !strings.Contains(text, p.api) {
		return false
	}
	isIn := func(word string) bool { return strings.Contains(text, word) }
	if p.Words != nil && !slices.ContainsFunc(p.Words, isIn) {
		return false
	}
	return p.Re == nil || p.Re.MatchString(text)
}

// CallsTableAPI reports whether it is of the Table API.
func (u URL) CallsTableAPI() bool { return tableAPIURL.matches(u) }

// Exports reports whether it asks for a list or a record as a file.
func (u URL) Exports() bool { return exportURL.matches(u) }

// OpensScripts reports whether it is of the page for background scripts.
func (u URL) OpensScripts() bool { return scriptsURL.matches(u) }

// Counts reports whether it is of the Aggregate API.
func (u URL) Counts() bool { return countURL.matches(u) }

// CallsBatchAPI reports whether it holds other requests, which no log shows.
func (u URL) CallsBatchAPI() bool { return batchURL.matches(u) }

// ReadsAttachment reports whether it fetches one.
func (u URL) ReadsAttachment() bool { return attachmentURL.matches(u) }

// ReadsInBulk reports whether its answer can be many records, or a file.
func (u URL) ReadsInBulk() bool {
	isOfURL := func(p URLPattern) bool { return p.matches(u) }
	return u.CallsTableAPI() || slices.ContainsFunc(otherBulkURLs, isOfURL) || exportURL.matches(u)
}

// split returns its path, without any session id, and its parameters.
func (u URL) split() (path, parameters string) {
	path, parameters, _ = strings.Cut(string(u), "?")
	path, _, _ = strings.Cut(path, ";")
	return path, parameters
}

// Visit is what a row of the request log says, before its URL has been looked at.
type Visit struct {
	User, Address, Session, Client string
	URL                            URL
	// Table is the one that the platform has noted, which it often has not.
	Table string
	Bytes int64
}

// VisitOf reads a row of the request log.
func VisitOf(row Row) (v Visit) {
	for _, column := range [...]string{catalog.CreatedBy, "remote_ip", "session", "user_agent", "url", "table", "output_length"} {
		v.set(column, row.Column(column))
	}
	return v
}

// VisitIn is VisitOf in one pass.
func VisitIn(row Packed) (v Visit) {
	for name, value := range record.Columns(slices.Clone(row)) { // Its texts are parts of that one copy.
		v.set(msgp.UnsafeString(name), msgp.UnsafeString(record.Text(value)))
	}
	return v
}

func (v *Visit) set(column, text string) {
	switch column {
	case catalog.CreatedBy:
		v.User = text
	case "remote_ip":
		v.Address = text
	case "session":
		v.Session = text
	case "user_agent":
		v.Client = text
	case "url":
		v.URL = URL(text)
	case "table":
		v.Table = text
	case "output_length":
		if size, err := strconv.ParseInt(cmp.Or(text, "0"), 10, 64); err == nil {
			v.Bytes = max(0, size)
		}
	}
}

// IsTableName keeps whatever else a URL may hold out of the events and links that quote a table.
func IsTableName(text string) bool {
	const longest = 80
	isForeign := func(c rune) bool {
		isLetter := ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
		return !isLetter && c != '_' && (c < '0' || c > '9')
	}
	return text != "" && len(text) <= longest && !strings.ContainsFunc(text, isForeign)
}

// TableRead returns the table whose rows a request reads or counts, in lower case, or "".
func (v Visit) TableRead() string {
	r := v.route()
	if r.verb == SubmitForm || !IsTableName(r.table) {
		return ""
	}
	return strings.ToLower(r.table)
}

// TableChanged returns the table in which a request may leave a row that rules read, or "".
// The log does not say whether a request reads or writes.
func TableChanged(row Row) string {
	table := Visit{URL: URL(row.Column("url")), Table: row.Column("table")}.route().tableTouched()
	isOfPlatform := strings.HasPrefix(table, "sys") && table != "sys_attachment"
	if isOfPlatform || len(catalog.TableNamed(table).Feeds) > 0 {
		return catalog.BaseTable(table)
	}
	return ""
}

// TableTouched returns the one in which a request leaves a row, if it writes at all.
func (a *Activity) TableTouched() string {
	return route{verb: a.Verb, path: a.Subject, table: a.Table}.tableTouched()
}

func (a *Activity) describeRequest(visit Visit) {
	a.Session, a.Client, a.Bytes = visit.Session, visit.Client, visit.Bytes
	r := visit.route()
	a.Verb, a.Subject = r.verb, r.path
	a.Table, a.RecordID = r.table, r.recordID
}

// Unescaped undoes a query's escapes, and those that were escaped again, up to some layers. It stops at a broken one.
func Unescaped(text string, layers int) string {
	for range layers {
		if strings.IndexByte(text, '%') < 0 && strings.IndexByte(text, '+') < 0 {
			break
		}
		plain, err := url.QueryUnescape(text)
		if err != nil {
			break
		}
		text = plain
	}
	return text
}
