package servicenow

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// kind says what to do about a failure.
type kind int

const (
	failed       kind = iota // the poll fails, and the next one tries again
	transient                // the request is worth repeating
	cut                      // the body ended early: the network, or the instance's time quota
	cancelled                // the request was too heavy: ask for less
	oversized                // the response is over maxResponse: ask for less
	unpaged                  // the query is too long for a Link header: ask for none
	expired                  // the token is no longer good: get another
	unauthorized             // a failed login
	forbidden                // the account may not read this
	noTable
)

// failure is a request that gave no page.
type failure struct {
	kind   kind
	status int // 0 if there was no answer
	text   string
	total  int // the count in the headers, if they came
	rows   int // the whole rows that came first, as far as they were kept
}

func (f *failure) Error() string { return f.text }

func failuref(k kind, format string, args ...any) *failure {
	return &failure{kind: k, text: fmt.Sprintf(format, args...)}
}

// is reports whether err is a failure of one of the kinds.
func is(err error, kinds ...kind) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && slices.Contains(kinds, f.kind)
}

// tooHeavy reports whether asking for less might cure err.
func tooHeavy(err error) bool { return is(err, cut, cancelled, oversized) }

// envelope is the "error" member of the instance's answers.
type envelope struct {
	Message string `json:"message"`
	Detail  string `json:"detail"`
}

func (e envelope) String() string {
	if strings.HasPrefix(e.Detail, e.Message) || e.Detail == "" {
		return fmt.Sprintf("%.300s", cmp.Or(e.Message, e.Detail))
	}
	return fmt.Sprintf("%.300s (%.300s)", e.Message, e.Detail)
}

const cancellation = "Transaction cancelled"

var htmlTitle = regexp.MustCompile(`(?is)<title[^>]*>([^<]{1,200})`)

// describeBody says what an answer that holds no page has to say for itself.
func describeBody(body []byte) string {
	var table struct {
		Error envelope `json:"error"`
	}
	var oauth struct {
		Error       string `json:"error"`
		Description string `json:"error_description"`
	}
	lenient := jsontext.AllowInvalidUTF8(true)
	switch body = bytes.TrimSpace(body); {
	case len(body) == 0:
		return "an empty body"
	case json.Unmarshal(body, &table, lenient) == nil && table.Error != envelope{}:
		return table.Error.String()
	case json.Unmarshal(body, &oauth, lenient) == nil && oauth.Error != "":
		return envelope{oauth.Error, oauth.Description}.String()
	case body[0] != '<':
		return fmt.Sprintf("%.100q", body)
	}
	if title := htmlTitle.FindSubmatch(body); title != nil {
		return fmt.Sprintf("an HTML page titled %q", bytes.TrimSpace(title[1]))
	}
	return "an HTML page"
}

func readSome(r io.Reader) []byte {
	some, _ := io.ReadAll(io.LimitReader(r, 16<<10)) // What came before an error still describes the answer.
	return some
}

// classify turns an answer other than 200 into a failure. The wording changes
// between releases, so the status decides wherever it can.
func classify(response *http.Response, retries func(status int) bool) *failure {
	status, said := response.StatusCode, describeBody(readSome(response.Body))
	f := failuref(failed, "HTTP %d: %s", status, said)
	f.status = status
	switch {
	case status == http.StatusUnauthorized:
		f.kind = unauthorized
		if response.Header.Get("X-MFA_TOKEN") != "" {
			f.text += " (the instance demands a multi-factor code of this account)"
		}
	case status == http.StatusAccepted:
		f.kind, f.text = transient, "HTTP 202: the instance was too busy to run the request"
	case strings.Contains(said, cancellation):
		f.kind = cancelled
	case status == http.StatusBadRequest && strings.Contains(said, "Pagination not supported"):
		f.kind = unpaged
	case status == http.StatusBadRequest && strings.Contains(said, "Invalid table"):
		f.kind = noTable
	case retries(status):
		f.kind = transient
	case status == http.StatusForbidden:
		f.kind = forbidden
	case status/100 == 3:
		target, _, _ := strings.Cut(response.Header.Get("Location"), "?")
		f.text = fmt.Sprintf("HTTP %d: a redirect to %.200q, which is never followed: set base_url to the instance itself, and exempt its API from single sign-on", status, target)
	}
	return f
}

// remedy returns what to do about a feed's failure, if that is known.
func remedy(err error, f Feed) string {
	switch {
	case is(err, noTable):
		return fmt.Sprintf("check the spelling of %s, that its plugin is active, and that it allows access by web services; then grant the account read access to it", f.Table)
	case is(err, forbidden):
		role := ""
		if readRole[f.Table] != "" {
			role = " (the role " + readRole[f.Table] + ")"
		}
		return fmt.Sprintf("grant the account read access to %s%s, with query_range on %s and %s; if it has that, check IP rules and OAuth scopes",
			f.Table, role, f.TimestampField, f.IDField)
	case is(err, unauthorized, expired):
		return "other requests are let in, so look for an API access policy that keeps this way of signing in from " + f.Table
	case is(err, oversized):
		return "the next requests ask for fewer rows; to spare the instance, lower page_size or leave large columns out of fields"
	case tooHeavy(err):
		return fmt.Sprintf("the next requests ask for less; if this lasts, list fewer fields or ask for an index on %s.%s", f.Table, f.TimestampField)
	}
	return ""
}

// mask hides a request's secrets in an answer that echoes them.
func mask(text string, secrets ...string) string {
	for _, s := range secrets {
		if len(s) >= 4 { // Masking a shorter one would garble the message, and so give it away.
			text = strings.NewReplacer(s, "********", url.QueryEscape(s), "********").Replace(text)
		}
	}
	return text
}
