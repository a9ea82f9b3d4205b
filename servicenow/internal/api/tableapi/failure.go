package tableapi

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Kind says what to do about a failure.
type Kind int

// The kinds of failure.
const (
	Failed       Kind = iota // the poll fails, and the next one tries again
	Transient                // the request is worth repeating
	Cut                      // the body ended early: the network, or the instance's time quota
	Cancelled                // the request was too heavy: ask for less
	Oversized                // a record or the response is over its limit: ask for less
	Crowded                  // a record is large, and another feed holds such: wait for that
	Unpaged                  // the query is too long for a Link header: ask for none
	TooLong                  // the URL is too long: list fewer ids
	Expired                  // the token is no longer good: get another
	Unauthorized             // a failed login
	Forbidden                // the account may not read this
	NoTable                  // the instance has no such table
)

// Failure is a request that gave no page. Its text holds no secret.
type Failure struct {
	Kind   Kind
	Status int // 0 if there was no answer
	Total  int // the count in the headers, if they came
	Rows   int // the whole rows that came first, as far as they were kept
	text   string
	date   time.Time // of the answer, if it had one
}

func (f *Failure) Error() string { return f.text }

// mayBeTimeout reports whether the answer is one that a gateway gives when it has waited long enough.
func (f *Failure) mayBeTimeout() bool {
	return f.Kind == Transient && !slices.Contains([]int{0, http.StatusAccepted, http.StatusTooManyRequests}, f.Status)
}

func failuref(kind Kind, format string, args ...any) *Failure {
	return &Failure{Kind: kind, text: fmt.Sprintf(format, args...)}
}

// FailureIn returns the failure that err wraps, or else the zero Failure.
func FailureIn(err error) Failure {
	if f, ok := errors.AsType[*Failure](err); ok {
		return *f
	}
	return Failure{}
}

// Is reports whether err is a failure of one of the kinds.
func Is(err error, kinds ...Kind) bool {
	f, ok := errors.AsType[*Failure](err)
	return ok && slices.Contains(kinds, f.Kind)
}

// TooHeavy reports whether asking for less might cure err.
func TooHeavy(err error) bool { return Is(err, Cut, Cancelled, Oversized) }

const cancellation = "Transaction cancelled"

// classify turns an answer other than 200 into a failure. The wording changes
// between releases, so the status decides wherever it can.
func classify(response *http.Response, retries func(status int) bool, secrets masker) *Failure {
	status := response.StatusCode
	said := describeBody(readSome(response.Body), secrets)
	f := failuref(Failed, "HTTP %d: %s", status, said)
	f.Status = status
	f.date, _ = http.ParseTime(response.Header.Get("Date"))
	switch {
	case status == http.StatusUnauthorized:
		f.Kind = Unauthorized
		if response.Header.Get("X-MFA_TOKEN") != "" {
			f.text += " (the instance demands a multi-factor code of this account)"
		}
	case status == http.StatusAccepted:
		f.Kind, f.text = Transient, "HTTP 202: the instance was too busy to run the request"
	case strings.Contains(said, cancellation):
		f.Kind = Cancelled
	case status == http.StatusBadRequest && strings.Contains(said, "Pagination not supported"):
		f.Kind = Unpaged
	case status == http.StatusBadRequest && strings.Contains(said, "Invalid table"):
		f.Kind = NoTable
	case status == http.StatusRequestURITooLong, status == http.StatusRequestHeaderFieldsTooLarge:
		f.Kind = TooLong
	case retries(status):
		f.Kind = Transient
	case status == http.StatusForbidden:
		f.Kind = Forbidden
	case status/100 == 3:
		target, _, _ := strings.Cut(secrets.mask(response.Header.Get("Location")), "?")
		f.text = fmt.Sprintf("HTTP %d: a redirect to %.200q, which is never followed: "+
			"set base_url to the instance itself, and exempt its API from single sign-on", status, target)
	}
	return f
}
