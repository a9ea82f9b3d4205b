package instance

import (
	"fmt"
	"html"
	"net/http"
	"strconv"
	"time"
)

// Fault spoils one answer. Nil leaves it alone.
type Fault func(*reply)

// Status answers with this status and what usually comes with it. A 429 is a
// full queue, and has no Retry-After.
func Status(code int) Fault {
	return func(r *reply) { *r = *statusReply(code) }
}

// RateLimit is a refusal by a rate-limit rule.
func RateLimit(retryAfter time.Duration) Fault {
	return func(r *reply) {
		RateLimitResetOnly(retryAfter)(r)
		r.header.Set("Retry-After", strconv.Itoa(int((retryAfter+time.Second-1)/time.Second)))
	}
}

// RateLimitResetOnly is RateLimit without Retry-After. Only X-RateLimit-Reset,
// a Unix time on the instance's clock, says how long to wait.
func RateLimitResetOnly(wait time.Duration) Fault {
	return func(r *reply) {
		*r = *failure(http.StatusTooManyRequests, "Rate limit exceeded",
			"Rate limit of 100 requests per hour for Table API exceeded")
		r.resetIn = wait
		r.header.Set("X-RateLimit-Limit", "100")
		r.header.Set("X-RateLimit-Rule", hexID(scramble(1), scramble(2)))
	}
}

// XMLError is the error envelope in XML, as when a gateway replaces the Accept header.
func XMLError(status int, message, detail string) Fault {
	return func(r *reply) {
		*r = *newReply(status, "application/xml;charset=UTF-8", fmt.Sprintf(
			`<?xml version="1.0" encoding="UTF-8"?><response><error><message>%s</message><detail>%s</detail></error><status>failure</status></response>`,
			html.EscapeString(message), html.EscapeString(detail)))
	}
}

// Body is a 200 with exactly this body, under the true answer's headers.
func Body(body string) Fault {
	return func(r *reply) { r.replaceBody(body) }
}

var (
	// Hibernating is a sleeping developer instance's 200 with an HTML page.
	Hibernating Fault = func(r *reply) { *r = *htmlPage(http.StatusOK, "Instance Hibernating page") }
	// NullBody is a 200 whose body is null, as seen under load.
	NullBody = Body("null")
	// EmptyBody is a 200 with no body.
	EmptyBody = Body("")
	// Reset cuts the connection halfway through the body. Any earlier, and
	// net/http's client would hide it by repeating the request.
	Reset Fault = func(r *reply) { r.body, r.middle, r.abort = r.body[:len(r.body)/2], 0, true }
)

// The four shapes of a request that ran out of time. All but the last are a
// 200 with the true headers and the first half of the rows.
var (
	// CancelledValidJSON has a string in place of a row, and then the error.
	CancelledValidJSON Fault = func(r *reply) {
		rows := r.firstHalf()
		if rows != pageStart {
			rows += ","
		}
		r.replaceBody(rows + `""],` + cancelled + "}")
	}
	// CancelledBrokenJSON is the same, but does not parse.
	CancelledBrokenJSON Fault = func(r *reply) {
		rows := r.firstHalf()
		if rows == pageStart {
			rows += "{"
		}
		r.replaceBody(rows + `""],` + cancelled + "}")
	}
	// Truncated stops after a row. As HTTP, the answer is complete.
	Truncated Fault = func(r *reply) { r.replaceBody(r.firstHalf()) }
	// Cancelled500 is the error alone.
	Cancelled500 Fault = func(r *reply) {
		*r = *newReply(http.StatusInternalServerError, jsonType, "{"+cancelled+"}")
	}
)

var cancelled = errorMembers("Transaction cancelled: maximum execution time exceeded",
	"Transaction cancelled: maximum execution time exceeded Check logs for error trace or "+
		"enable glide.rest.debug property to verify REST request processing")

func (r *reply) firstHalf() string {
	if r.middle == 0 {
		return pageStart
	}
	return string(r.body[:r.middle])
}

func (r *reply) replaceBody(body string) {
	r.status, r.body, r.middle = http.StatusOK, []byte(body), 0
}

// CountedAs gives the answer as it is, but with another X-Total-Count. It stands for a table that is too large to simulate.
func CountedAs(rows int) Fault {
	return func(r *reply) { r.header.Set("X-Total-Count", strconv.Itoa(rows)) }
}
