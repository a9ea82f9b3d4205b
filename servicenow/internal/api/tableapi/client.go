// Package tableapi takes one request for a page of a ServiceNow table, and gives
// the page or a Failure that says what to do next. It owns all that the feeds of
// an adapter share: the login, the request slots, the budget and the clock.
package tableapi

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/clock"
)

// quickCut is the time within which a cut body is more likely the network's
// doing than that of the instance's time quota.
const quickCut = 10 * time.Second

// slowFailure is a little under the shortest time that gateways usually allow a
// request. One that fails later was probably too heavy, whatever its status.
const slowFailure = 25 * time.Second

// Options are the settings of a Client.
type Options struct {
	Root           string // the instance's URL, without a final slash
	Transport      *http.Transport
	Slots          int           // requests at a time
	Timeout        time.Duration // for one request; 0 for none
	MaxRecordBytes int64         // of JSON; 0 for DefaultMaxRecordBytes
	Retry          RetryPolicy
	Login          LoginOptions
	Budget         *Budget  // nil for none
	Observer       Observer // nil for none
	Log            *slog.Logger
}

// Observer is told what the requests cost.
type Observer interface {
	// Requested follows each exchange. Its status is "error" if there was no answer.
	Requested(feed, status string, took time.Duration)
	// Throttled is given the time for which the instance has asked us to wait.
	Throttled(wait time.Duration)
}

type noObserver struct{}

func (noObserver) Requested(string, string, time.Duration) {}
func (noObserver) Throttled(time.Duration)                 {}

// Client makes Table API requests. It is safe for concurrent use.
type Client struct {
	options     Options
	gate        *gate
	login       *login
	lockout     lockout
	clock       clock.Clock
	proxyLogins network.ProxyLogins
	large       largeTurn
}

// New returns a client that has made no request yet.
func New(o Options) *Client {
	if o.Observer == nil {
		o.Observer = noObserver{}
	}
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	if o.MaxRecordBytes == 0 {
		o.MaxRecordBytes = DefaultMaxRecordBytes
	}
	return &Client{options: o, gate: newGate(o.Slots, o.Transport, o.Budget), login: newLogin(o.Login)}
}

// Root is the instance's URL.
func (c *Client) Root() string { return c.options.Root }

// Clock tells the instance's time.
func (c *Client) Clock() *clock.Clock { return &c.clock }

// Close closes the connections that are idle.
func (c *Client) Close() { c.options.Transport.CloseIdleConnections() }

// Get returns a page, repeating the request as long as that is useful and safe.
func (c *Client) Get(ctx context.Context, r Request) (*Page, error) {
	failures, refusals := 0, 0
	for {
		page, took, err := c.attempt(ctx, r)
		switch {
		case err == nil:
			return page, nil
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case Is(err, Crowded):
			release, err := c.large.await(ctx, r.Feed)
			if err != nil {
				return nil, err
			}
			defer release() // It comes here once at most, as it now has the turn.
			continue
		case Is(err, Expired, Unauthorized):
			// The login stops the adapter after too many in a row, but the successes
			// of other feeds can hide a table that alone answers 401.
			refusals++
			if refusals > c.login.allowed && !c.LoginRefused() {
				return nil, err
			}
			if Is(err, Unauthorized) {
				c.options.Log.Warn("login failed", "feed", r.Feed, "error", err)
			}
			continue
		case Is(err, Transient), Is(err, Cut) && failures == 0 && took < quickCut:
			failures++
		default:
			return nil, err
		}
		if failures >= c.options.Retry.Attempts {
			return nil, err
		}
		delay := c.options.Retry.Delay(failures)
		c.options.Log.Warn("request failed; trying again",
			"feed", r.Feed, "error", err, "in", delay.Round(time.Millisecond))
		if err := when.Sleep(ctx, delay); err != nil {
			return nil, err
		}
	}
}

func (c *Client) recordLimits(feed string) recordLimits {
	return recordLimits{maxBytes: c.options.MaxRecordBytes, takeTurn: func() func() { return c.large.take(feed) }}
}

// attempt makes the request once, when its turn comes.
func (c *Client) attempt(ctx context.Context, r Request) (page *Page, took time.Duration, err error) {
	leaveLine, err := c.options.Budget.lineUp(ctx)
	if err != nil {
		return nil, 0, err
	}
	defer leaveLine()
	err = c.gate.pass(ctx, func(session *http.Client) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url(c.options.Root), nil)
		if err != nil {
			return err
		}
		accessToken, secrets, err := c.sign(ctx, session, request)
		if err == nil {
			err = c.options.Budget.spend(ctx)
		}
		if err == nil {
			leaveLine()
			sent := time.Now()
			err = c.send(session, request, r.Feed, secrets, func(header http.Header, body io.Reader) (err error) {
				if r.Aggregate {
					page, err = readAggregate(body)
				} else {
					page, err = readPage(header, body, &r.View.Layout, c.recordLimits(r.Feed), secrets)
				}
				if err == nil { // Only now is the answer known to be the instance's.
					c.clock.Observe(header.Get("Date"), sent)
				}
				return err
			})
			took = time.Since(sent)
		}
		if f, ok := errors.AsType[*Failure](err); ok && r.Aggregate && f.Kind == Unauthorized {
			f.Kind = Failed // An access policy may admit the Table API alone, so this is no failed login.
		}
		c.saveOutcome(c.judgeLogin(accessToken, err))
		return err
	})
	if f, ok := errors.AsType[*Failure](err); ok && took >= slowFailure && f.mayBeTimeout() {
		f.Kind = Cut
	}
	if err != nil {
		return nil, took, err
	}
	c.options.Log.Debug("page", "feed", r.Feed, "query", r.Query, "limit", r.Limit, "offset", r.Offset,
		"rows", page.Received, "count", page.Total, "took", took)
	return page, took, nil
}

// send makes one HTTP exchange, and passes the answer to read if it is a 200.
func (c *Client) send(
	session *http.Client, request *http.Request, feed string, secrets masker, read func(http.Header, io.Reader) error,
) (err error) {
	if err := c.proxyLogins.Err(); err != nil {
		return adapter.Mark(adapter.ErrCredentials, err)
	}
	ctx, sent, status := request.Context(), time.Now(), "error"
	if c.options.Timeout > 0 {
		limited, cancel := context.WithTimeout(ctx, c.options.Timeout)
		defer cancel()
		request = request.WithContext(limited)
	}
	defer func() {
		if err != nil && ctx.Err() == nil && request.Context().Err() != nil {
			err = failuref(Cancelled, "no whole answer came within the request_timeout of %s",
				when.Short(c.options.Timeout))
		}
		c.options.Budget.charge(time.Since(sent))
		c.options.Observer.Requested(feed, status, time.Since(sent))
	}()

	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", UserAgent)
	response, err := session.Do(request)
	c.proxyLogins.Record(err)
	if err != nil {
		return c.noAnswer(err, secrets)
	}
	defer response.Body.Close()
	status = strconv.Itoa(response.StatusCode)
	if response.StatusCode == http.StatusOK {
		return read(response.Header, response.Body)
	}
	if wait := c.options.Retry.pause(response.StatusCode, response.Header, c.clock.Now()); wait > 0 {
		c.options.Observer.Throttled(c.gate.hold(wait))
		c.options.Log.Warn("ServiceNow asks for a pause, which holds back all feeds; if this recurs, "+
			"poll less often or raise the account's rate limit",
			"status", status, "retry_after", when.Short(wait))
	}
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		c.gate.endSessions()
	}
	return classify(response, c.options.Retry.retries, secrets)
}

// noAnswer describes an exchange that failed before any HTTP status came.
func (c *Client) noAnswer(err error, secrets masker) error {
	cause := secrets.mask(network.Cause(err).Error())
	if errors.Is(err, network.ErrProxyLogin) {
		c.gate.trust(false) // The proxy's account can be locked too.
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return failuref(Failed, "%s; if a proxy inspects TLS or the certificate is private, set tls.ca_file", cause)
	}
	return failuref(Transient, "no answer from the instance: %s", cause)
}

// UserAgent is that of every request.
const UserAgent = "lc_adapter-servicenow"
