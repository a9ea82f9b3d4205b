package e2e

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// auditWith inserts one sys_audit row with some columns changed.
func (w *world) auditWith(ago time.Duration, changes sim.Row) sim.Row {
	row := sim.Audit(0)
	maps.Copy(row, changes)
	return w.now.Insert("sys_audit", w.now.Now().Add(-ago), row)
}

func TestRecordsShipVerbatimInOrderAtTheirOwnTime(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		began := time.Now()
		w.audit(20, time.Hour, time.Second) // before backfill
		rows := w.audit(2500, 14*time.Minute, 300*time.Millisecond)
		odd := w.auditWith(time.Second, sim.Row{"newvalue": " zoë\n\"\\\x00 😀 ", "oldvalue": "007"})
		w.now.Configure(func(o *sim.Options) { o.Gzip = true })
		w.start()
		w.pass(10 * time.Minute)

		w.expect("sys_audit", rows, []sim.Row{odd})
		last := ""
		for _, event := range w.events("sys_audit") {
			place := fmt.Sprint(event.Record["sys_created_on"], event.Record["sys_id"])
			if sim.Stamp(event.Time) != event.Record["sys_created_on"] || place <= last {
				w.Fatalf("an event of %v holds %s, after %s", event.Time, place, last)
			}
			last = place
		}
		for _, r := range w.takeRequests() {
			expect.Equal(w, "parameters", r.Params.Get("sysparm_display_value")+" "+r.Params.Get("sysparm_exclude_reference_link"), "false true")
		}
		// Each of the two slots starts a new session every five minutes.
		allowedSessions := 2 * (1 + int(time.Since(began)/(5*time.Minute)))
		if stats := w.now.Stats(); stats.MaxAtOnce > 2 || stats.Sessions > allowedSessions {
			w.Errorf("%d requests at once (2 allowed) in %d HTTP sessions (%d)", stats.MaxAtOnce, stats.Sessions, allowedSessions)
		}
	})
}

func TestBadAnswerIsAFailedPageNeverAnEmptyOne(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		fault sim.Fault
		says  string
	}{
		"hibernating":      {sim.Hibernating, "hibernating"},
		"empty":            {sim.EmptyBody, "an empty body"},
		"null":             {sim.NullBody, "null.*in place of a page"},
		"bare list":        {sim.Body("[]"), "in place of a page"},
		"no result":        {sim.Body(`{"result":null}`), "without a list of rows"},
		"error":            {sim.Body(`{"result":[],"error":{"message":"out of sorts"}}`), "out of sorts"},
		"trailing text":    {sim.Body(`{"result":[]}<html>`), "cut short or broken"},
		"cancelled":        {sim.CancelledValidJSON, "cancelled the page"},
		"cancelled broken": {sim.CancelledBrokenJSON, "cancelled the page part-way"},
		"cancelled 500":    {sim.Cancelled500, "HTTP 500: Transaction cancelled"},
		"truncated":        {sim.Truncated, "cut short"},
		"reset":            {sim.Reset, "cut short"},
		"202":              {sim.Status(202), "HTTP 202"},
		"302":              {sim.Status(302), "never followed"},
		"403":              {sim.Status(403), "HTTP 403.*grant the account read access to sys_audit"},
		"404":              {sim.Status(404), "HTTP 404"},
		"503":              {sim.Status(503), "HTTP 503"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				rows := w.audit(300, 10*time.Minute, time.Second)
				w.spoil(func(r sim.Request) sim.Fault {
					if r.Params.Has("sysparm_fields") {
						return nil
					}
					return test.fault
				})
				w.start()
				w.pass(2 * time.Hour) // past the lag and the late window
				w.expect("sys_audit")
				w.expectLog("poll failed.*" + test.says)
				w.spoil(nil)
				w.pass(40 * time.Minute)
				w.expect("sys_audit", rows)
				w.expectLog("feed recovered")
			})
		})
	}
}

func TestCancellationsSlowTheFeedDown(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.audit(300, 10*time.Minute, time.Second)
		w.spoil(func(sim.Request) sim.Fault { return sim.Cancelled500 })
		w.start()
		w.pass(time.Hour)
		w.takeRequests()
		w.pass(3 * time.Hour)
		expect.Equal(w, "requests in three hours", len(w.takeRequests()), 6)
	})
}

func TestPagesShrinkUntilTheyFitAndGrowBack(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		rows := w.audit(2000, 10*time.Minute, 10*time.Millisecond)
		w.spoil(func(r sim.Request) sim.Fault {
			if r.Rows > 100 {
				return sim.CancelledValidJSON
			}
			return nil
		})
		w.start()
		w.pass(10 * time.Minute)
		w.expect("sys_audit", rows)

		w.spoil(nil)
		w.pass(3 * time.Hour)
		w.takeRequests()
		w.audit(1000, 0, 0)
		w.pass(2 * time.Minute)
		most := 0
		for _, r := range w.takeRequests() {
			most = max(most, r.Rows)
		}
		expect.Equal(w, "rows in the largest page", most, 1000)
	})
}

func TestRetryAfterHoldsBackAllFeedsForAtMostAnHour(t *testing.T) {
	t.Parallel()
	for asked, want := range map[time.Duration]time.Duration{10 * time.Minute: 10 * time.Minute, 48 * time.Hour: time.Hour} {
		inWorld(t, func(w *world) {
			w.config.Feeds = []Feed{{Table: "sys_audit"}, {Table: "sys_audit", Name: "twin"}}
			rows := w.audit(5, time.Minute, 0)
			w.spoil(func(r sim.Request) sim.Fault { return map[int]sim.Fault{1: sim.RateLimit(asked)}[r.N] })
			w.start()
			w.pass(2 * time.Hour)
			requests := w.takeRequests()
			expect.Equal(w, "the pause", requests[1].Time.Sub(requests[0].Time), want)
			w.expect("twin", rows)
		})
	}
}

func TestRefusedFeedHoldsItsPlaceWhileOthersGoOn(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Feeds = []Feed{{Table: "sys_audit"}, {Table: "u_later"}}
		rows, began := w.audit(5, time.Minute, 0), w.now.Now()
		w.start()
		w.pass(3 * time.Hour)
		w.expect("sys_audit", rows)
		w.expectLog("Invalid table u_later.*grant")
		later := w.now.Insert("u_later", began, sim.Row{"a": "b"})
		w.pass(time.Minute)
		w.expect("u_later", []sim.Row{later})
	})
}

func TestRefusedInstallationKeyStopsTheAdapter(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.audit(5, time.Minute, 0)
		w.config.ClientOptions.Identity.InstallationKey = "00000000-0000-4000-8000-000000000000"
		if err := w.start().Wait(); !errors.Is(err, servicenow.ErrCredentials) || !strings.Contains(err.Error(), "not authorized") {
			w.Errorf("Wait returned %v", err)
		}
	})
}

func TestEveryWayOfPagingLosesNothing(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]func(*sim.Options){
		"plain":                   func(*sim.Options) {},
		"a lower limit":           func(o *sim.Options) { o.MaxLimit = 7 },
		"too long for links":      func(o *sim.Options) { o.MaxQueryForLinks = 10 },
		"no rows for a bad query": func(o *sim.Options) { o.InvalidQueryReturnsNoRows = true },
		"the host's clock ahead":  func(o *sim.Options) { o.Skew = -3 * time.Hour },
		"the host's clock behind": func(o *sim.Options) { o.Skew = 50 * time.Hour },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.now.Configure(options)
				w.config.PageSize, w.config.Feeds = 20, []Feed{{Table: "sys_audit", MaxPages: new(2)}}
				rows := w.audit(150, 9*time.Minute, 0) // more in one second than a poll may read
				for i := range 300 {
					at := w.now.Now().Add(time.Duration(i/3)*time.Second - 8*time.Minute)
					switch {
					case i < 70 || i%4 == 0:
						w.now.InsertHidden("sys_audit", at, sim.Audit(i))
					case i > 200:
						id := fmt.Sprintf("javascript:gs.x(%d)^NQ,", i)
						rows = append(rows, w.auditWith(time.Minute, sim.Row{"sys_id": id}))
					default:
						rows = append(rows, w.now.Insert("sys_audit", at, sim.Audit(i)))
					}
				}
				w.start()
				w.pass(time.Second) // A capped feed does not wait for the interval.
				w.expect("sys_audit", rows)
				w.expectLog("ACLs hide rows")
				late := w.auditWith(time.Minute, sim.Row{"sys_id": "late^ORx"})
				w.pass(2 * time.Hour)
				w.expect("sys_audit", rows, []sim.Row{late})
				for _, r := range w.takeRequests() {
					if query := r.Params.Get("sysparm_query"); strings.Contains(query, "javascript") || strings.Contains(query, "late^") {
						w.Fatalf("a record's text became part of a query: %s", query)
					}
				}
			})
		})
	}
}

func TestTableWithoutCountsIsReadToItsEnd(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.now.Configure(func(o *sim.Options) { o.NoTotalCount = true })
		w.config.PageSize = 20
		rows := w.audit(90, 4*time.Minute, 200*time.Millisecond)
		w.start()
		w.pass(time.Second)
		late := w.audit(3, 2*time.Minute, 0)
		w.pass(time.Minute)
		w.expect("sys_audit", rows, late)
	})
}

func TestDeletesDoNotShiftRowsPastAnOffset(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.PageSize, w.config.Backfill = 10, 5*time.Hour // It is read once, and never verified.
		var hidden []string
		for range 25 {
			hidden = append(hidden, w.now.InsertHidden("sys_audit", w.now.Now().Add(-4*time.Hour), nil)["sys_id"])
		}
		rows := w.audit(30, 3*time.Hour, time.Second)
		w.spoil(func(r sim.Request) sim.Fault {
			if r.Params.Get("sysparm_offset") == "10" {
				w.now.Delete("sys_audit", hidden[:12]...)
			}
			return nil
		})
		w.start()
		w.pass(time.Second)
		w.expect("sys_audit", rows)
	})
}

func TestUnusableColumnIsNamedAndLosesNothing(t *testing.T) {
	t.Parallel()
	const created, id = "sys_audit.sys_created_on", "sys_audit.sys_id"
	for name, test := range map[string]struct {
		options sim.Options
		says    string
	}{
		"zone to the west": {sim.Options{Zone: time.FixedZone("", -8*3600)}, "time zone to UTC"},
		"zone to the east": {sim.Options{Zone: time.FixedZone("", 14*3600)}, "time zone to UTC"},
		"hidden time":      {sim.Options{HiddenFields: map[string]bool{created: true}}, "without a usable sys_created_on"},
		"hidden id":        {sim.Options{HiddenFields: map[string]bool{id: true}}, "without a usable sys_id"},
		"range refused":    {sim.Options{NoRange: map[string]bool{created: true}}, "no query_range ACL for .*sys_created_on.*create one.*conditional_table_query_range"},
		"range dropped":    {sim.Options{NoRange: map[string]bool{created: true}, DropDeniedTerms: true}, "query_range"},
		"id range dropped": {sim.Options{NoRange: map[string]bool{id: true}, DropDeniedTerms: true}, "no query_range ACL for .*sys_id.*create one.*conditional_table_query_range"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.PageSize = 20
				w.audit(50, 900*time.Hour, time.Second)
				rows := w.audit(100, 10*time.Minute, 0)
				w.now.Configure(func(o *sim.Options) { *o = test.options })
				w.start()
				w.pass(2 * time.Hour)
				w.expect("sys_audit")
				w.expectLog("ERROR.*" + test.says)
				w.now.Configure(func(o *sim.Options) { *o = sim.Options{} })
				w.pass(time.Minute)
				w.expect("sys_audit", rows)
			})
		})
	}
}

func TestMisspeltTimeColumnIsNeitherFloodNorSilence(t *testing.T) {
	t.Parallel()
	for _, noRows := range []bool{false, true} {
		inWorld(t, func(w *world) {
			w.now.Configure(func(o *sim.Options) { o.InvalidQueryReturnsNoRows = noRows })
			w.config.Feeds = []Feed{{Table: "sys_audit", TimestampField: "sys_craeted_on"}}
			w.audit(50, 900*time.Hour, time.Second)
			w.start()
			w.pass(5 * time.Minute)
			w.expect("sys_audit")
			w.expectLog("ERROR.*sys_craeted_on")
		})
	}
}

func TestRangesOnRotatedTablesSpanADayAtMost(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Backfill, w.config.Feeds = 5*24*time.Hour, []Feed{{Table: "sysevent"}}
		row := w.now.Insert("sysevent", w.now.Now().Add(-100*time.Hour), sim.Row{"name": "login"})
		w.start()
		w.pass(2 * time.Hour)
		w.expect("sysevent", []sim.Row{row})
		for _, r := range w.takeRequests() {
			if queriedSpan(r) > 24*time.Hour {
				w.Fatalf("query %q", r.Params.Get("sysparm_query"))
			}
		}
	})
}

func TestRowsThatComeEmptyCountAsHidden(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.PageSize = 3
		w.audit(3, 10*time.Minute, 0)
		rows := w.audit(5, 2*time.Minute, time.Second)
		w.spoil(func(r sim.Request) sim.Fault {
			first := strings.HasPrefix(r.Params.Get("sysparm_query"), "sys_created_on>=1999-12-31 23:45:00")
			if first && r.Rows == 3 && !r.Params.Has("sysparm_offset") {
				return sim.Body(`{"result":[{},{},{}]}`)
			}
			return nil
		})
		w.start()
		w.pass(time.Second)
		w.expect("sys_audit", rows)
		w.expectLog("ACLs hide rows.*rows=3")
	})
}

func TestIDThatRepeatsIsRefused(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Feeds = []Feed{{Table: "sys_audit", IDField: "documentkey"}}
		w.auditWith(time.Minute, sim.Row{"fieldname": "a"})
		w.auditWith(time.Minute, sim.Row{"fieldname": "b"})
		w.start()
		w.pass(time.Minute)
		w.expect("sys_audit")
		w.expectLog("ERROR.*same documentkey.*unique")
	})
}

func TestTableThatTakesOnlyShortRangesIsCollected(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Backfill = 10 * time.Hour
		rows := w.audit(50, 9*time.Hour, 10*time.Minute)
		w.spoil(func(r sim.Request) sim.Fault {
			if queriedSpan(r) > time.Hour {
				return sim.CancelledValidJSON
			}
			return nil
		})
		w.start()
		w.pass(time.Hour)
		w.expect("sys_audit", rows)
	})
}

func TestRecordThatIsAlwaysCancelledIsNamed(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		row := w.audit(1, time.Minute, 0)[0]
		w.spoil(func(r sim.Request) sim.Fault {
			if r.Values > 2 {
				return sim.Cancelled500
			}
			return nil
		})
		w.start()
		w.pass(4 * time.Hour)
		w.expectLog("even for the one record.*" + row["sys_id"])
	})
}

func TestTableThatAloneAnswers401IsARefusedFeed(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.PollInterval, w.config.Feeds = time.Second, []Feed{{Table: "sys_audit"}, {Table: "u_guarded"}}
		w.now.CreateTable("u_guarded")
		w.spoil(func(r sim.Request) sim.Fault { return map[string]sim.Fault{"u_guarded": sim.Status(401)}[r.Table] })
		a := w.start()
		w.pass(2 * time.Minute)
		expect.Text(w, "troubles", troubles(a), `^feed "u_guarded" is refused: .*401`)
	})
}

// queriedSpan returns the length of the time range that leads a request's query, or a century.
func queriedSpan(r sim.Request) time.Duration {
	terms := strings.Split(r.Params.Get("sysparm_query")+"^", "^")
	from, errFrom := time.Parse("sys_created_on>="+time.DateTime, terms[0])
	to, errTo := time.Parse("sys_created_on<"+time.DateTime, terms[1])
	if errFrom != nil || errTo != nil {
		return 100 * 8760 * time.Hour
	}
	return to.Sub(from)
}
