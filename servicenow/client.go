package servicenow

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// quickCut is the time within which a cut body is more likely the network's
// doing than that of the instance's time quota.
const quickCut = 10 * time.Second

// client makes Table API requests for all the feeds of an adapter. It owns the
// credentials, the retries, the request budget and the instance's clock.
type client struct {
	root      string
	transport *http.Transport
	timeout   time.Duration
	retry     retryPolicy
	gate      *gate
	login     *login
	clock     *clock
	meters    *meters
	log       *slog.Logger
}

// newClient takes the config both as it was written and as it is in effect.
func newClient(written, c Config, log *slog.Logger) (*client, error) {
	root, _ := c.root() // Validate has parsed it.
	transport, err := c.transport()
	if err != nil {
		return nil, err
	}
	return &client{
		root: root.String(), transport: transport, timeout: *c.RequestTimeout,
		retry: retryPolicy{
			attempts: c.MaxRetryAttempts, base: c.RetryBaseDelay, most: c.MaxRetryDelay, multiplier: c.RetryMultiplier,
			statuses: c.RetryStatusCodes, honorRetryAfter: *c.RetryHonorRetryAfter,
		},
		gate:  newGate(c.MaxConcurrentRequests, transport),
		login: &login{method: c.Auth, allowed: maxFailedLogins, written: written, current: c.credentials(), turn: make(chan struct{}, 1)},
		clock: &clock{}, meters: newMeters(), log: log,
	}, nil
}

// request asks for one page.
type request struct {
	feed, table, query string
	view               *view
	limit, offset      int
	allDomains         bool
	noLink             bool // leave out the Link header
	noCount            bool // skip the COUNT(*), after which neither the count nor Link says what is left
}

func (r request) url(root string) string {
	params := url.Values{
		"sysparm_limit":                  {strconv.Itoa(r.limit)},
		"sysparm_display_value":          {"false"},
		"sysparm_exclude_reference_link": {"true"},
	}
	set := func(applies bool, name, value string) {
		if applies {
			params.Set("sysparm_"+name, value)
		}
	}
	set(r.query != "", "query", r.query)
	set(r.offset > 0, "offset", strconv.Itoa(r.offset))
	set(r.view.fields != "", "fields", r.view.fields)
	set(r.view.displayValues, "display_value", "all")
	set(r.allDomains, "query_no_domain", "true")
	set(r.noLink, "suppress_pagination_header", "true")
	set(r.noCount, "no_count", "true")
	return root + "/api/now/table/" + url.PathEscape(r.table) + "?" + params.Encode()
}

// get returns a page, repeating the request as long as that is useful and safe.
func (c *client) get(ctx context.Context, r request) (*page, error) {
	for failures, refusals := 0, 0; ; {
		p, took, err := c.attempt(ctx, r)
		switch {
		case err == nil:
			return p, nil
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case is(err, expired, unauthorized):
			// The login stops the adapter after too many in a row, but the successes
			// of other feeds can hide a table that alone answers 401.
			if refusals++; refusals > c.login.allowed && !c.login.exhausted() {
				return nil, err
			} else if is(err, unauthorized) {
				c.log.Warn("login failed", "feed", r.feed, "error", err)
			}
			continue
		case is(err, transient), is(err, cut) && failures == 0 && took < quickCut:
			failures++
		default:
			return nil, err
		}
		if failures >= c.retry.attempts {
			return nil, err
		}
		delay := c.retry.delay(failures)
		c.log.Warn("request failed; trying again", "feed", r.feed, "error", err, "in", delay.Round(time.Millisecond))
		if err := when.Sleep(ctx, delay); err != nil {
			return nil, err
		}
	}
}

func (c *client) attempt(ctx context.Context, r request) (p *page, took time.Duration, err error) {
	err = c.gate.pass(ctx, func(slot *http.Client) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url(c.root), nil)
		if err != nil {
			return err
		}
		access, err := c.sign(ctx, slot, request)
		if err == nil {
			sent := time.Now()
			err = c.send(slot, request, r.feed, func(header http.Header, body io.Reader) (err error) {
				if p, err = readPage(header, body, r.view); err == nil {
					c.clock.observe(header.Get("Date"), sent) // Only now is it known to be the instance's.
				}
				return err
			})
			took = time.Since(sent)
		}
		c.judge(access, err)
		return err
	})
	if err == nil {
		c.log.Debug("page", "feed", r.feed, "query", r.query, "limit", r.limit, "offset", r.offset, "rows", p.received, "count", p.total, "took", took)
	}
	return p, took, err
}

// send makes one HTTP exchange, and passes the answer to read if it is a 200.
func (c *client) send(slot *http.Client, request *http.Request, feed string, read func(http.Header, io.Reader) error) (err error) {
	ctx, sent, status := request.Context(), time.Now(), "error"
	if c.timeout > 0 {
		limited, cancel := context.WithTimeout(ctx, c.timeout)
		defer cancel()
		request = request.WithContext(limited)
	}
	defer func() {
		if err != nil && ctx.Err() == nil && request.Context().Err() != nil {
			err = failuref(cancelled, "no whole answer came within the request_timeout of %s", when.Short(c.timeout))
		}
		c.meters.request(feed, status, time.Since(sent))
	}()

	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "lc_adapter-servicenow")
	response, err := slot.Do(request)
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return failuref(failed, "%v; if a proxy inspects TLS or the certificate is private, set tls.ca_file", network.Cause(err))
	} else if err != nil {
		return failuref(transient, "no answer from the instance: %v", network.Cause(err))
	}
	defer response.Body.Close()
	if status = strconv.Itoa(response.StatusCode); response.StatusCode == http.StatusOK {
		return read(response.Header, response.Body)
	}
	if wait := c.retry.retryAfter(response.Header); wait > 0 {
		c.meters.throttled.Add(c.gate.hold(wait).Seconds())
		c.log.Warn("ServiceNow asks for a pause, which holds back all feeds; if this recurs, poll less often or raise the account's rate limit",
			"status", status, "retry_after", when.Short(wait))
	}
	f := classify(response, c.retry.retries)
	_, password, _ := request.BasicAuth()
	_, credential, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	f.text = mask(f.text, credential, password, request.Header.Get("x-sn-apikey"))
	return f
}
