package tableapi

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestMain(m *testing.M) {
	memnet.Install()
	goleak.VerifyTestMain(m)
}

// clientOf returns a client of a server, which signs in by Basic and makes one attempt unless change says otherwise.
func clientOf(t *testing.T, server http.Handler, change func(*Options)) *Client {
	t.Helper()
	o := Options{
		Root: memnet.Serve(t, server), Transport: network.Transport(nil), Slots: 2,
		Retry: RetryPolicy{Attempts: 1, Base: time.Second, Longest: time.Second, Multiplier: 1, HonorRetryAfter: true},
		Login: LoginOptions{Method: AuthBasic, Credentials: Credentials{
			Username: sim.Username, Password: sim.Password, ClientID: sim.ClientID, ClientSecret: sim.ClientSecret,
		}},
	}
	if change != nil {
		change(&o)
	}
	c := New(o)
	t.Cleanup(c.Close)
	return c
}

// instanceWith returns an instance that has a few rows, and asks fault about each request.
func instanceWith(fault func(sim.Request) sim.Fault) *sim.Instance {
	instance := sim.New()
	for i := range 4 {
		instance.Insert("sys_audit", instance.Now(), sim.Audit(i))
	}
	instance.Configure(func(o *sim.Options) { o.Fault = fault })
	return instance
}

func ask(ctx context.Context, c *Client) error {
	_, err := c.Get(ctx, Request{Table: "sys_audit", View: &View{}, Limit: 10})
	return err
}

func TestEachBadAnswerSaysWhatToDoNext(t *testing.T) {
	for _, tt := range []struct {
		fault sim.Fault
		kind  Kind
		text  string
	}{
		{sim.Hibernating, Transient, "hibernating"},
		{sim.NullBody, Transient, `"null" in place of a page`},
		{sim.EmptyBody, Transient, "an empty body"},
		{sim.Truncated, Cut, "cut short"},
		{sim.CancelledValidJSON, Cancelled, "cancelled"},
		{sim.CancelledBrokenJSON, Cancelled, "cancelled"},
		{sim.Cancelled500, Cancelled, "HTTP 500: Transaction cancelled"},
		{sim.Status(http.StatusAccepted), Transient, "too busy"},
		{sim.Status(http.StatusBadGateway), Transient, "HTTP 502"},
		{sim.Status(http.StatusRequestURITooLong), TooLong, "HTTP 414"},
		{sim.XMLError(http.StatusForbidden, "Not Authorized", "Failed API level ACL"), Forbidden, `^HTTP 403: Not Authorized \(Failed API level ACL\)$`},
		{sim.XMLError(http.StatusBadRequest, "Invalid table x", ""), NoTable, "^HTTP 400: Invalid table x$"},
		{sim.XMLError(http.StatusOK, "Maintenance", ""), Transient, "Maintenance"},
	} {
		synctest.Test(t, func(t *testing.T) {
			err := ask(t.Context(), clientOf(t, instanceWith(func(sim.Request) sim.Fault { return tt.fault }), nil))
			expect.Text(t, "the error", fmt.Sprint(err), tt.text)
			expect.Equal(t, "the kind of "+tt.text, FailureIn(err).Kind, tt.kind)
		})
	}
}

func TestRateLimitIsWaitedOutByTheInstancesClock(t *testing.T) {
	for _, skew := range []time.Duration{0, 3 * time.Hour, -3 * time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			instance, began := instanceWith(nil), time.Now()
			instance.Configure(func(o *sim.Options) { o.Skew, o.RateLimitedUntil = skew, began.Add(skew+20*time.Minute) })
			expect.NoError(t, ask(t.Context(), clientOf(t, instance, func(o *Options) { o.Retry.Attempts = 2 })))
			expect.Equal(t, "the wait", time.Since(began).Round(time.Minute), 20*time.Minute)
		})
	}
}

func TestEchoedSecretIsMaskedInEveryFormWhereverTheTextIsCut(t *testing.T) {
	const password, gatewayKey = `Zq9/Xv+7"Kw&<Jh3_Pd5`, "Gk4Tn8Rb2Wm6Ys1Lc"
	basic := base64.StdEncoding.EncodeToString([]byte(sim.Username + ":" + password))
	for _, shape := range []string{`{"error":{"message":%q}}`, `{"error":"e","error_description":%q}`, `<html><title>%s</title>`, `%s`} {
		synctest.Test(t, func(t *testing.T) {
			var body string
			status := http.StatusOK
			c := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(status)
				_, _ = io.WriteString(w, body)
			}), func(o *Options) {
				o.Login.Credentials.Password, o.Login.Credentials.Headers = password, map[string]string{"X-Key": gatewayKey}
			})
			for _, echo := range []string{password, url.QueryEscape(password), basic, basic[:20], gatewayKey} {
				for _, lead := range []int{0, 92, 192, 292} { // Each leaves the start of the secret before some cut.
					for _, status = range []int{http.StatusOK, http.StatusInternalServerError} {
						body = fmt.Sprintf(shape, strings.Repeat(".", lead)+echo)
						if err := ask(t.Context(), c); err == nil || strings.Contains(err.Error(), echo[:4]) {
							t.Errorf("HTTP %d with %s gives: %v", status, body, err)
						}
					}
				}
			}
		})
	}
}

func TestOnlyAnAnswerResetsTheCountOfRefusedLogins(t *testing.T) {
	refuse := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }
	for name, between := range map[string]http.HandlerFunc{
		"a timeout":       func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"a gateway's 504": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGatewayTimeout) },
		"a holding page":  func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
	} {
		synctest.Test(t, func(t *testing.T) {
			turns := make(chan http.HandlerFunc, 40)
			for len(turns) < cap(turns) {
				turns <- refuse
				turns <- between
			}
			c := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (<-turns)(w, r) }), func(o *Options) { o.Timeout = time.Minute })
			var err error
			for range 10 {
				err = ask(t.Context(), c)
			}
			expect.Equal(t, "it gives up despite "+name, errors.Is(err, adapter.ErrCredentials), true)
			expect.Equal(t, "requests", cap(turns)-len(turns), 2*MaxFailedLogins-1)
		})
	}
}

func TestSessionIsDroppedAfterARefusalAndEveryFewMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		instance := instanceWith(nil)
		forbid := func(is bool) {
			instance.Configure(func(o *sim.Options) { o.SessionsKeepRoles, o.Forbidden["sys_audit"] = true, is })
		}
		c := clientOf(t, instance, func(o *Options) { o.Slots = 1 })
		forbid(true)
		expect.Equal(t, "refused at first", Is(ask(t.Context(), c), Forbidden), true)
		forbid(false)
		expect.NoError(t, ask(t.Context(), c))
		forbid(true)
		expect.NoError(t, ask(t.Context(), c))
		time.Sleep(sessionLife)
		expect.Equal(t, "refused in a new session", Is(ask(t.Context(), c), Forbidden), true)
	})
}

func TestRecordOverTheLimitIsNeverReadWhole(t *testing.T) {
	const limit = 1000
	row := func(size int) string { return `{"a":"` + strings.Repeat("x", size-len(`{"a":""}`)) + `"}` }
	for size, fits := range map[int]bool{limit: true, limit + 1: false, 1000 * limit: false} {
		body := strings.NewReader(`{"result":[` + row(limit) + "," + row(limit) + "," + row(size) + "," + row(limit) + "]}")
		_, err := readPage(http.Header{}, body, &record.Layout{}, alone(limit), nil)
		if fits {
			expect.NoError(t, err)
			continue
		}
		expect.Equal(t, fmt.Sprint("a record of ", size, " bytes is too large"), Is(err, Oversized), true)
		expect.Equal(t, "rows before it", FailureIn(err).Rows, 2)
		expect.Equal(t, "reading stopped near the limit", body.Size()-int64(body.Len()) < 3*limit+100, true)
	}
}
