package instance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestRowACLsApplyAfterTheLimit(t *testing.T) {
	run(t, func(r *rig) {
		r.seed()
		r.InsertHidden("t", r.Now().Add(-time.Second), nil)
		const params = "sysparm_fields=sys_id,nope&sysparm_query=ORDERBYsys_created_on&sysparm_limit=2"
		a := r.get("t", params)
		r.want("body", a.body, `{"result":[{"sys_id":"a"}]}`)
		r.want("total", a.Header.Get("X-Total-Count"), "6")
		r.want("link", a.Header.Get("Link"), fmt.Sprintf(`<%s0>;rel="first",<%[1]s2>;rel="next",<%[1]s4>;rel="last"`,
			r.url+"/api/now/table/t?"+params+"&sysparm_offset="))
		r.want("link on the only page", r.get("t", "sysparm_limit=6").Header.Get("Link"), "")

		a = r.get("t", params+"&sysparm_no_count=true")
		r.want("no_count", a.Header.Get("X-Total-Count")+a.Header.Get("Link"), "2")
		r.Configure(func(o *Options) { o.NoCountAfterACL, o.NoCountKeepsLinks = true, true })
		a = r.get("t", params+"&sysparm_no_count=true")
		r.want("no_count after ACLs", a.Header.Get("X-Total-Count"), "1")
		r.want("no_count with links", strings.Contains(a.Header.Get("Link"), "next"), true)
	})
}

func TestRendering(t *testing.T) {
	run(t, func(r *rig) {
		r.Insert("t", r.Now(), Row{"text": "é\"\n\x00\xff"})
		r.Configure(func(o *Options) {
			o.Gzip, o.Skew, o.Zone = true, time.Hour, time.FixedZone("", 7200)
			o.HiddenFields["t.sys_id"] = true
		})
		a := r.get("t", "sysparm_fields=sys_id,text")
		r.want("body", a.body, `{"result":[{"text":"é\"\n\u0000`+"\xff"+`"}]}`)
		r.want("gzip", a.Uncompressed, true)
		r.want("date", a.Header.Get("Date"), "Sat, 01 Jan 2000 01:00:00 GMT")
		r.want("all", r.get("t", "sysparm_fields=sys_created_on&sysparm_display_value=all").body,
			`{"result":[{"sys_created_on":{"display_value":"2000-01-01 02:00:00","value":"2000-01-01 00:00:00"}}]}`)
	})
}

func TestRefusals(t *testing.T) {
	run(t, func(r *rig) {
		r.seed()
		r.Configure(func(o *Options) { o.Forbidden["secret"], o.MaxLimit, o.MaxQueryForLinks = true, 2, 5 })
		r.want("unknown", r.get("nope", "").body, `{"error":{"message":"Invalid table nope","detail":null},"status":"failure"}`)
		r.want("forbidden", r.get("secret", "").StatusCode, 403)
		r.want("long URL", r.get("t", strings.Repeat("x", defaultMaxURL)).StatusCode, 414)
		r.want("long query", r.get("t", encode("ORDERBYsys_id")).StatusCode, 400)
		r.want("suppressed", r.ids(r.get("t", encode("ORDERBYsys_id")+"&sysparm_suppress_pagination_header=true")), "a B")
	})
}

func TestFaults(t *testing.T) {
	run(t, func(r *rig) {
		r.seed()
		with := func(fault Fault, query string) answer {
			r.Configure(func(o *Options) { o.Fault = func(Request) Fault { return fault } })
			return r.get("t", "sysparm_fields=sys_id&"+encode(query+"^ORDERBYsys_id"))
		}
		const half = `{"result":[{"sys_id":"a"}`
		r.want("valid", with(CancelledValidJSON, "kind=red").body, half+`,""],`+cancelled+"}")
		r.want("broken", with(CancelledBrokenJSON, "kind=red").body, half+`""],`+cancelled+"}")
		r.want("truncated", with(Truncated, "kind=red").body, half)
		r.want("valid with no rows", json.Valid([]byte(with(CancelledValidJSON, "n=0").body)), true)
		r.want("broken with no rows", json.Valid([]byte(with(CancelledBrokenJSON, "n=0").body)), false)
		r.want("reset", fmt.Sprint(with(Reset, "").err), "unexpected EOF")
		r.want("rate limit", with(RateLimit(time.Minute), "").Header.Get("Retry-After"), "60")
		r.want("redirect", with(Status(302), "").Header.Get("Location"), "/login.do")
	})
}

func TestThreadsAndSessionsQueueRequests(t *testing.T) {
	run(t, func(r *rig) {
		r.seed()
		r.Configure(func(o *Options) {
			o.Latency = func(values int) time.Duration { return time.Duration(values) * time.Second }
		})
		eight := func() time.Duration {
			start := time.Now()
			var requests sync.WaitGroup
			for range 8 {
				requests.Go(func() { r.get("t", "sysparm_fields=n") })
			}
			requests.Wait()
			return time.Since(start)
		}
		r.want("without cookies", eight(), 10*time.Second)
		r.client.Jar, _ = cookiejar.New(nil)
		r.get("t", "sysparm_fields=n")
		r.want("in one session", eight(), 40*time.Second)
		r.want("stats", r.Stats(), Stats{Requests: 17, Values: 85, Counted: 85, Sessions: 9, MaxAtOnce: 8})

		r.Configure(func(o *Options) { o.Latency = func(int) time.Duration { return time.Hour } })
		r.want("over quota", strings.Contains(r.get("t", "").body, cancelled), true)
	})
}

func TestFiveFailedLoginsLockTheAccount(t *testing.T) {
	run(t, func(r *rig) {
		r.CreateTable("t")
		r.Configure(func(o *Options) { o.Password = "changed" })
		for range 5 {
			r.get("t", "")
		}
		r.Configure(func(o *Options) { o.Password = Password })
		r.want("locked", r.get("t", "").StatusCode, 401)
		time.Sleep(15 * time.Minute)
		r.want("unlocked", r.get("t", "").StatusCode, 200)
		r.want("failures", r.Stats().FailedLogins, 6)
	})
}

func TestTokensLastUntilExpiredOrRevoked(t *testing.T) {
	run(t, func(r *rig) {
		r.CreateTable("t")
		ask := func(form url.Values) (g grant) {
			form.Set("client_id", ClientID)
			form.Set("client_secret", ClientSecret)
			_ = json.Unmarshal([]byte(r.read(r.client.PostForm(r.url+"/oauth_token.do", form)).body), &g)
			r.login = func(request *http.Request) { request.Header.Set("Authorization", "Bearer "+g.AccessToken) }
			return g
		}
		first := ask(url.Values{"grant_type": {"password"}, "username": {Username}, "password": {Password}})
		refresh := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {first.RefreshToken}}
		time.Sleep(10 * time.Minute)
		r.want("early refresh", ask(refresh), grant{first.AccessToken, "", "useraccount", "Bearer", 1199})
		r.Configure(func(o *Options) { o.ExpiresInIsLifespan = true })
		r.want("lifespan", ask(refresh).ExpiresIn, 1799)
		time.Sleep(20 * time.Minute)
		r.want("expired", r.get("t", "").StatusCode, 401)
		ask(refresh)
		r.want("renewed", r.get("t", "").StatusCode, 200)
		r.RevokeTokens()
		r.want("revoked", r.get("t", "").StatusCode, 401)
		r.RevokeRefreshTokens()
		r.want("refresh revoked", ask(refresh), grant{})
	})
}
