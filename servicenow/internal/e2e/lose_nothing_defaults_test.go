package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

func TestCredentialsAreMaskedWhateverTheFieldsSay(t *testing.T) {
	t.Parallel()
	for _, masks := range []bool{true, false} {
		inWorld(t, func(w *world) {
			w.config.RedactSecrets = &masks
			w.config.Feeds = []Feed{{Table: "sys_audit", Fields: "sys_id,sys_created_on,newvalue"}}
			var want []sim.Row
			for _, field := range []string{"client_secret", "priority"} {
				row := w.auditWith(time.Minute, sim.Row{"fieldname": field, "newvalue": "text"})
				if masks && field == "client_secret" {
					row["newvalue"] = "[redacted]"
				}
				want = append(want, sim.Row{"sys_id": row["sys_id"], "sys_created_on": row["sys_created_on"], "newvalue": row["newvalue"]})
			}
			w.start()
			w.pass(time.Minute)
			w.expect("sys_audit", want)
		})
	}
}

func TestWatchThatBeginsToMaskSeesNoChangeAndLeaksNoEarlierValue(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Once, w.config.RedactSecrets = w.TempDir(), true, new(false)
		w.config.Feeds = []Feed{{Table: "oauth_entity", Watch: true}}
		var ids []string
		for range 3 {
			ids = append(ids, w.now.Insert("oauth_entity", longAgo, sim.Row{"client_secret": "hunter2", "sys_mod_count": "0"})["sys_id"])
		}
		runToEnd(w)
		w.config.RedactSecrets = nil
		w.now.Update("oauth_entity", ids[0], w.now.Now(), sim.Row{"client_secret": "hunter22"})
		w.now.Delete("oauth_entity", ids[1])
		runToEnd(w)
		w.config.RedactSecrets = new(false)
		runToEnd(w)
		shipped := fmt.Sprint(w.events("oauth_entity"))
		if len(w.events("oauth_entity")) != 2 || strings.Contains(shipped, "hunter2") {
			w.Errorf("shipped %s", shipped)
		}
	})
}

func TestRowsBehindAHiddenRunShipOrAreAGap(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		hidden  int
		gateway func(*sim.Options)
		isGap   bool
	}{
		"links, and a low limit":    {70, func(o *sim.Options) { o.MaxLimit = 20 }, false},
		"no links, and a low limit": {70, func(o *sim.Options) { o.NoLink, o.MaxLimit = true, 20 }, false},
		"no counts":                 {70, func(o *sim.Options) { o.NoTotalCount, o.NoAggregate, o.MaxLimit = true, true, 20 }, false},
		"neither":                   {70, func(o *sim.Options) { o.NoTotalCount, o.NoLink, o.MaxLimit = true, true, 20 }, false},
		"counts of what is shown":   {70, func(o *sim.Options) { o.CountCoversPage, o.NoCountAfterACL, o.MaxLimit = true, true, 20 }, false},
		"neither, and a long run":   {11_500, func(o *sim.Options) { o.NoTotalCount, o.NoLink = true, true }, false},
		"nothing at all":            {70, func(o *sim.Options) { o.NoTotalCount, o.NoLink, o.NoAggregate, o.MaxLimit = true, true, true, 20 }, true},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.now.Configure(tt.gateway)
				w.audit(max(500, 2*tt.hidden), 3*time.Hour, 0)
				for range tt.hidden {
					w.now.InsertHidden("sys_audit", w.now.Now().Add(-10*time.Minute), nil)
				}
				rows := w.audit(30, 9*time.Minute, 0)
				w.config.Earliest, w.config.Latest = "-15m", "-6m"
				runToEnd(w)
				expect.Equal(w, "gaps", w.said("gap.*reason=end_unproven") == 1 && len(w.gaps()) == 1, tt.isGap)
				if !tt.isGap {
					w.expect("sys_audit", rows)
				}
			})
		})
	}
}

func TestZoneThatEqualsUTCOnlyTodayDoesNotCutARangeShort(t *testing.T) {
	t.Parallel()
	azores := func() *time.Location { zone, _ := time.LoadLocation("Atlantic/Azores"); return zone }
	for name, tt := range map[string]struct {
		zone     *time.Location
		wait     time.Duration
		day, row string
	}{
		"ahead on that day":  {sim.SeasonalZone(), 0, "1999-07-01", "23:30:00"},
		"behind on that day": {azores(), 180 * 24 * time.Hour, "2000-01-05", "00:30:00"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.pass(tt.wait)
				w.now.Configure(func(o *sim.Options) { o.Zone = tt.zone })
				at, err := time.Parse(time.DateTime, tt.day+" "+tt.row)
				expect.NoError(w, err)
				w.now.Insert("sys_audit", at, nil)
				w.audit(1, time.Minute, 0)
				w.config.Earliest, w.config.Latest = tt.day, at.AddDate(0, 0, 1).Format(time.DateOnly)
				expect.Text(w, "the outcome", fmt.Sprint(w.start().Wait()), "set the account's time zone to UTC")
			})
		})
	}
}

func TestARowThatAMisreadRangeLeftOutShipsOnceTheZoneIsMended(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.now.Configure(func(o *sim.Options) { o.Zone = sim.SeasonalZone() })
		atTheEndOfItsDay := w.now.Insert("sys_audit", time.Date(1999, 7, 1, 23, 30, 0, 0, time.UTC), sim.Audit(0))
		recent := w.audit(1, time.Minute, 0)
		w.config.Earliest, w.config.Once, w.config.StateDir = "1999-07-01", true, w.TempDir()
		expect.Text(w, "the outcome", fmt.Sprint(w.start().Wait()), "set the account's time zone to UTC")

		w.now.Configure(func(o *sim.Options) { o.Zone = nil })
		expect.NoError(w, w.start().Wait())
		w.expect("sys_audit", []sim.Row{atTheEndOfItsDay}, recent)
	})
}

func TestPresetsShipRowsWhoseExcludedColumnIsEmpty(t *testing.T) {
	t.Parallel()
	for _, preset := range []string{"security", "security_full"} {
		inWorld(t, func(w *world) {
			w.config.Preset, w.config.StateDir, w.config.Once = preset, w.TempDir(), true
			w.auditWith(time.Minute, sim.Row{"tablename": ""})
			w.auditWith(time.Minute, sim.Row{"fieldname": ""})
			for _, user := range []string{"", sim.Username} {
				w.now.Insert("syslog_transaction", w.now.Now().Add(-time.Minute), sim.Row{"sys_created_by": user, "url": "/login.do", "user_agent": "lc_adapter-servicenow"})
			}
			runToEnd(w)
			expect.Equal(w, "audit rows", len(w.events("sys_audit")), 2)
			if preset == "security_full" {
				expect.Equal(w, "requests", w.column("transactions", "sys_created_by"), []string{""})
			}
		})
	}
}

func TestOneKeyReadsAllDomainsInEveryRequest(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Preset, w.config.StateDir, w.config.Once, w.config.QueryNoDomain = "security_full", w.TempDir(), true, true
		user := w.now.Insert("sys_user", longAgo, sim.Row{"user_name": "tenant.user", "sys_domain": "tenant"})
		w.auditWith(time.Minute, sim.Row{"tablename": "sys_user", "documentkey": user["sys_id"]})
		runToEnd(w)
		expect.Text(w, "the context", fmt.Sprint(w.events("sys_audit")), "target:tenant.user")
		for _, r := range w.takeRequests() {
			expect.Equal(w, r.Table, r.Params.Get("sysparm_query_no_domain"), "true")
		}
	})
}

func TestBacklogIsCountedAFewTimesWhateverItsShape(t *testing.T) {
	t.Parallel()
	for name, silence := range map[string]time.Duration{"even": 0, "in bursts": time.Minute} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				const bursts, rows = 40, 200
				for i := range bursts {
					w.audit(rows, 5*time.Hour-time.Duration(i)*(40*time.Second+silence), 200*time.Millisecond)
				}
				w.config.PageSize, w.config.Earliest, w.config.Latest = 10, "-6h", "-2h"
				w.config.Feeds = []Feed{{Table: "sys_audit", MaxPages: new(20)}}
				runToEnd(w)
				if counted := w.now.Stats().Counted; counted > 6*bursts*rows || len(w.events("sys_audit")) != bursts*rows {
					w.Errorf("each row was counted %d times, and %d shipped", counted/(bursts*rows), len(w.events("sys_audit")))
				}
			})
		})
	}
}

func TestOnlyVersion2OfTheTableAPIIsNeeded(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.BaseURL = memnet.Serve(w, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			expect.Text(w, "the path", r.URL.Path, "^/api/now/v2/table/")
			w.now.ServeHTTP(rw, r)
		}))
		w.config.Preset, w.config.StateDir, w.config.Once = "security_full", w.TempDir(), true
		w.now.CreateTable("sys_script")
		w.audit(3, time.Minute, 0)
		runToEnd(w)
		expect.Equal(w, "rows", len(w.events("sys_audit")), 3)
	})
}

func TestAnotherProviderGetsTheTokenRequestAndNoneOfTheGatewaysHeaders(t *testing.T) {
	t.Parallel()
	for _, method := range []string{"oauth_password", "oauth_client_credentials"} {
		inWorld(t, func(w *world) {
			signInBy(w, method)
			var asked atomic.Int32
			provider := memnet.Serve(w, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
				expect.Equal(w, "what the provider got", r.URL.Path+" "+r.Header.Get("X-Gateway-Key"), "/tenant/token ")
				if asked.Add(1) == 1 {
					http.Error(rw, "not from there", http.StatusForbidden)
					return
				}
				r.URL.Path = "/oauth_token.do"
				w.now.ServeHTTP(rw, r)
			}))
			w.config.OAuthTokenURL, w.config.Headers = provider+"/tenant/token", map[string]usp.Secret{"X-Gateway-Key": "hunter2"}
			rows := w.audit(3, time.Minute, 0)
			w.start()
			w.pass(2 * time.Minute)
			expectInEveryFeed(w, rows)
			expect.Equal(w, "token requests", asked.Load(), 2)
			w.expectLog("get an OAuth token: HTTP 403.*an IP rule or an API access policy")
		})
	}
}
