package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/volume"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

const surveyedWeek = 7 * when.Day

// estimate runs volume without LimaCharlie's keys, and holds it to its promises.
func estimate(w *world) []volume.FeedVolume {
	w.Helper()
	config := w.config
	config.ClientOptions = usp.Options{}
	w.takeRequests()
	handshakes := len(w.cloud.Handshakes())
	volume, err := commandsOf(config).Volume(w.Context())
	expect.NoError(w, err)
	requests := 0
	for _, f := range volume.Feeds {
		requests += f.Requests
		if f.Requests > 30 {
			w.Errorf("%s took %d requests", f.Feed, f.Requests)
		}
	}
	expect.Equal(w, "requests and handshakes", []int{len(w.takeRequests()), len(w.cloud.Handshakes())}, []int{requests, handshakes})
	return volume.Feeds
}

func expectNear(w *world, what string, got, want, tolerance float64) {
	w.Helper()
	w.Logf("%s: %.1f, against %.1f", what, got, want)
	if math.Abs(got-want) > tolerance*want {
		w.Fail()
	}
}

func expectNote(w *world, f volume.FeedVolume, want string) {
	w.Helper()
	if !strings.Contains(strings.Join(f.Notes, "\n"), want) {
		w.Errorf("no note says %q among %q", want, f.Notes)
	}
}

// shipWeek collects the last week, and returns the JSON of each record by its id.
func shipWeek(w *world) map[string]string {
	w.Helper()
	before, config := w.cloud.Count(), w.config
	config.Earliest, config.Latest = when.Format(w.now.Now().Add(-surveyedWeek).Unix()), when.Format(w.now.Now().Unix())
	a, err := Start(w.Context(), config)
	expect.NoError(w, err)
	expect.NoError(w, a.Wait())
	shipped := map[string]string{}
	for _, event := range w.cloud.Events()[before:] {
		text, err := json.Marshal(event.Record, json.Deterministic(true))
		expect.NoError(w, err)
		shipped[fmt.Sprint(event.Record["sys_id"])] = string(text)
	}
	return shipped
}

// steadyWeek has a row every two minutes, for a little over a week.
func steadyWeek(w *world) (rowsAMonth float64) {
	w.audit(5100, 5100*2*time.Minute, 2*time.Minute)
	return 30 * 24 * 30
}

func TestVolumeWeighsANightlyJobByWhatShips(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		steadyWeek(w)
		for night := range 7 {
			began := w.now.Now().Add(-time.Duration(night)*when.Day - 14*time.Hour)
			for i := range 150 {
				row := sim.Audit(i)
				row["tablename"], row["fieldname"] = "cmdb_ci", "u_scan"
				row["newvalue"], row["oldvalue"] = strings.Repeat("x", 1000), strings.Repeat("hunter2", 1000)
				w.now.Insert("sys_audit", began.Add(time.Duration(i)*time.Second), row)
			}
		}
		w.config.Feeds = []Feed{{
			Table: "sys_audit", Fields: "sys_id,sys_created_on,tablename,fieldname,oldvalue,newvalue",
			Redact: []Redaction{{Field: "oldvalue"}}, AddFields: map[string]any{"site": "eu"},
		}}
		got := estimate(w)[0]

		var rows, bytes, nightly float64
		for _, text := range shipWeek(w) {
			rows++
			bytes += float64(len(text))
			if strings.Contains(text, "u_scan") {
				nightly += float64(len(text))
			}
		}
		expect.Equal(w, "basis and requests", fmt.Sprint(got.Basis, got.Requests, got.Notes), "counted7 []")
		expectNear(w, "rows", float64(*got.RowsPerMonth), rows*30/7, 0.001)
		expectNear(w, "bytes", float64(*got.BytesPerMonth), bytes*30/7, 0.08)
		expect.Equal(w, "the largest source", got.Sources[0].Values, []string{"cmdb_ci", "u_scan"})
		expectNear(w, "its share", got.Sources[0].BytesPercent, 100*nightly/bytes, 0.08)
	})
}

func TestVolumeSamplesAllHoursWhenIDsRiseWithTime(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		const secondsADay = 24 * 60 * 60
		w.now.Generate("u_log", w.now.Now().Add(-8*when.Day), 1, func(i int) sim.Row {
			if hour := i % secondsADay / 3600; 10 <= hour && hour < 16 {
				return sim.Row{"sys_created_by": "batch"}
			}
			return sim.Row{"sys_created_by": "human"}
		})
		w.config.Feeds = []Feed{{Table: "u_log"}}
		got := estimate(w)[0]
		expectNear(w, "rows", float64(*got.RowsPerMonth), 30*secondsADay, 0.001)
		expectNear(w, "the batch's share", got.Sources[1].BytesPercent, 25, 0.2)
		expectNote(w, got, "ids rise with time")
	})
}

func TestEachSuggestedQueryDropsItsSourceAndNoOther(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		feed   Feed
		rows   []sim.Row
		unsafe []string
	}{
		"two columns, over a query and an extra_query with branches": {
			feed: Feed{Table: "sys_audit", Query: "user=a^NQuser=b", ExtraQuery: "reason!=noise^NQreasonISEMPTY"},
			rows: []sim.Row{
				{"tablename": "incident", "fieldname": "state"}, {"tablename": "incident", "fieldname": "state", "user": "b", "reason": ""},
				{"tablename": "incident", "fieldname": "priority"}, {"tablename": "problem", "fieldname": "state"},
				{"tablename": "problem", "fieldname": "notes", "reason": "noise"}, {"tablename": "problem", "fieldname": "notes", "user": "c"},
			},
		},
		"empty, spaced and differing in case": {
			feed: Feed{Table: "u_log"},
			rows: []sim.Row{{"sys_created_by": ""}, {"sys_created_by": "Jo Smith"}, {"sys_created_by": "admin"}, {"sys_created_by": "ADMIN"}, {"sys_created_by": "admin2"}},
		},
		"not safe in a query": {
			feed:   Feed{Table: "u_log"},
			rows:   []sim.Row{{"sys_created_by": "a^NQb"}, {"sys_created_by": "javascript:x"}, {"sys_created_by": "NULL"}, {"sys_created_by": "a "}, {"sys_created_by": "a"}},
			unsafe: []string{"NULL", "a ", "a^NQb", "javascript:x"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				var rows []sim.Row
				for _, own := range slices.Repeat(tt.rows, 15) { // Fewer are too few for advice.
					row := sim.Row{"user": "a", "reason": "work"}
					maps.Copy(row, own)
					rows = append(rows, w.now.Insert(tt.feed.Table, w.now.Now().Add(-2*when.Day), row))
				}
				w.config.Feeds = []Feed{tt.feed}
				all, sources := shipWeek(w), estimate(w)[0].Sources
				if len(sources) < 3 {
					w.Fatalf("the sources are %v", sources)
				}
				var unsafe []string
				for _, source := range sources {
					if source.ExtraQuery == "" {
						unsafe = append(unsafe, source.Values...)
						continue
					}
					want := maps.Clone(all)
					for _, row := range rows {
						if slices.EqualFunc(source.Columns, source.Values, func(column, value string) bool { return strings.EqualFold(row[column], value) }) {
							delete(want, row["sys_id"])
						}
					}
					w.config.Feeds[0].ExtraQuery = source.ExtraQuery
					expect.Equal(w, "the rows under "+source.ExtraQuery, shipWeek(w), want)
				}
				slices.Sort(unsafe)
				expect.Equal(w, "sources without a query", unsafe, tt.unsafe)
			})
		})
	}
}

func TestVolumeWarnsOfTheSourcesThatTheRulesNeed(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Feeds = []Feed{
			{Name: "transactions", Table: "syslog_transaction"}, {Name: "login_events", Table: "sysevent"}, {Table: "sys_audit"}, {Name: "own", Table: "sysevent"},
		}
		for table, rows := range map[string][]sim.Row{
			"syslog_transaction": {{"sys_created_by": "Guest"}, {"sys_created_by": "jo"}},
			"sysevent":           {{"name": "login"}, {"name": "login.failed"}},
			"sys_audit":          {{"tablename": "sys_user", "fieldname": "locked_out"}, {"tablename": "incident", "fieldname": "state"}},
		} {
			for _, row := range slices.Repeat(rows, 30) {
				w.now.Insert(table, w.now.Now().Add(-2*when.Day), row)
			}
		}
		warnings := map[string]string{}
		for _, f := range estimate(w) {
			for _, source := range f.Sources {
				warnings[f.Feed+" "+source.Values[0]] = source.Warning
			}
		}
		expect.Equal(w, "sources", len(warnings), 8)
		for source, want := range map[string]string{
			"transactions Guest":        "sandbox-escape",
			"transactions jo":           "jelly-injection",
			"login_events login":        "admin-login",
			"login_events login.failed": "password-spraying",
			"sys_audit sys_user":        "account-reset",
			"sys_audit incident":        "^$",
			"own login":                 "^$",
		} {
			expect.Text(w, source, warnings[source], want)
		}
	})
}

func TestVolumeNamesNoSourceByARedactedColumn(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.audit(50, 2*when.Day, time.Minute)
		w.config.Feeds = []Feed{{Table: "sys_audit", Redact: []Redaction{{Field: "fieldname", Pattern: "^state$"}}}}
		expect.Equal(w, "columns", estimate(w)[0].Sources[0].Columns, []string{"sys_created_by"})
		w.config.Feeds[0].Redact = append(w.config.Feeds[0].Redact, Redaction{Field: "sys_created_by"})
		got := estimate(w)[0]
		expect.Equal(w, "sources", got.Sources, nil)
		expectNote(w, got, "no sources are listed")
	})
}

func TestVolumeSaysWhatItCannotCount(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		spoil func(*sim.Options)
		note  string
	}{
		"no counts":        {func(o *sim.Options) { o.NoTotalCount = true }, "gives no counts"},
		"counts of a page": {func(o *sim.Options) { o.CountCoversPage = true }, "gives no counts"},
		"cancelled counts": {func(o *sim.Options) { o.Quota = sim.Quota{Width: time.Hour, CountsOnly: true} }, "cancelled a count"},
		"cancelled ranges": {func(o *sim.Options) { o.Quota = sim.Quota{Width: time.Hour} }, "cancelled a count"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				rowsAMonth := steadyWeek(w)
				w.now.Configure(tt.spoil)
				w.config.PageSize = 100
				w.config.Feeds = []Feed{{Table: "sys_audit"}}
				got := estimate(w)[0]
				expect.Equal(w, "basis", got.Basis, volume.Extrapolated)
				expectNear(w, "rows", float64(*got.RowsPerMonth), rowsAMonth, 0.05)
				expectNote(w, got, tt.note)
				expectNote(w, got, "true number of rows is unknown")
				if cancelled := w.now.Stats().OverQuota; cancelled > 2 {
					w.Errorf("%d requests ran into the quota", cancelled)
				}

				w.config.Feeds = []Feed{{Table: "sys_audit", Snapshot: true, Schedule: "@daily"}}
				got = estimate(w)[0]
				if got.RowsPerMonth != nil || got.BytesPerMonth != nil || got.Basis != volume.Uncounted && got.Basis != volume.Failed {
					w.Errorf("a snapshot without a count gives %+v", got)
				}
			})
		})
	}
}

func TestVolumeGoesByTheDaysThatATableHolds(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.audit(1440, 2*when.Day, 2*time.Minute)
		got := estimate(w)[0]
		expectNear(w, "rows of a young table", float64(*got.RowsPerMonth), 720*30, 0.001)
		expectNote(w, got, "the last 2.0 days")

		w.audit(1, 30*when.Day, 0)
		expectNear(w, "rows of a table that was quiet", float64(*estimate(w)[0].RowsPerMonth), 1440.0*30/7, 0.001)

		for hour := range 6 * 24 {
			w.now.Insert("sysevent", w.now.Now().Add(-time.Duration(hour+1)*time.Hour), sim.Row{"name": "login"})
		}
		w.config.Feeds = []Feed{{Table: "sysevent"}}
		expectNear(w, "rows of a rotated table", float64(*estimate(w)[0].RowsPerMonth), 24*30, 0.001)
	})
}

func TestVolumeTakesEachKindOfFeedAndGoesOnPastFailures(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Preset = "security_full"
		w.config.Feeds = []Feed{
			{Table: "cmdb_ci", Snapshot: true, Schedule: "@daily"}, {Table: "u_half"}, {Table: "u_absent"}, {Table: "u_unranged"},
			{Name: "mid_plugins", Enabled: new(false)},
		}
		stockFeeds(w, 30*when.Day)
		w.config.Feeds[4].Enabled = nil
		w.config.Feeds[2].Table = "u_misspelt"
		for i := range 999 {
			w.now.Insert("cmdb_ci", w.now.Now().Add(-100*when.Day), nil)
			if i < 7 {
				at := w.now.Now().Add(-time.Duration(i)*when.Day - time.Hour)
				w.now.Insert("u_half", at, nil)
				w.now.InsertHidden("u_half", at, nil)
				w.now.Update("sys_user", w.now.Insert("sys_user", w.now.Now().Add(-50*when.Day), sim.Row{"sys_mod_count": "0"})["sys_id"], at, sim.Row{"active": "false"})
				w.now.Insert("sys_audit", at, sim.Audit(4)) // Its _context would need a lookup.
			}
		}
		w.now.Configure(func(o *sim.Options) {
			o.Forbidden["sys_script"], o.NoRange["u_unranged.sys_created_on"], o.DropDeniedTerms = true, true, true
		})

		got := map[string]string{}
		for _, f := range estimate(w) {
			got[f.Feed] = fmt.Sprintf("%s %d %s %s", f.Basis, *cmp.Or(f.RowsPerMonth, new(int64(-1))), f.Error, f.Notes)
		}
		for feed, want := range map[string]string{
			"cmdb_ci":        `^counted 30000 .*30 run`,
			"u_half":         `^counted 30 .*ACLs hide about 50%`,
			"new_users":      `^counted 30 .*a watch ships changes, so this is a lower bound`,
			"sys_audit":      `^counted 30 `,
			"groups":         `^counted 0 `,
			"mid_plugins":    `^absent -1 `,
			"u_misspelt":     `^failed -1 .*check the spelling`,
			"business_rules": `^failed -1 .*HTTP 403.*grant`,
			"u_unranged":     `^failed -1 .*ignores ranges`,
		} {
			if !regexp.MustCompile(want).MatchString(got[feed]) {
				w.Errorf("%s: got %q, want %s", feed, got[feed], want)
			}
		}
	})
}

func TestVolumeStopsAtOnceIfNoFeedCanWork(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Preset = "security"
		w.spoil(func(sim.Request) sim.Fault { return sim.Hibernating })
		_, err := commandsOf(w.config).Volume(w.Context())
		expect.Equal(w, "an outage is an error, after one request", fmt.Sprint(err != nil, w.now.Stats().Requests), "true 1")

		w.config.Password = "mistaken"
		_, err = commandsOf(w.config).Volume(w.Context())
		expect.Equal(w, "a refusal is an error, after one login", fmt.Sprint(errors.Is(err, servicenow.ErrCredentials), w.now.Stats().FailedLogins), "true 1")
	})
}

func TestVolumeDrawsNoAdviceFromAFewRows(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		add := func(n int, user string) {
			for range n {
				w.now.Insert("u_log", w.now.Now().Add(-2*when.Day), sim.Row{"sys_created_by": user})
			}
		}
		w.config.Feeds = []Feed{{Table: "u_log"}}
		add(20, "ann")
		add(5, "bob")
		expect.Equal(w, "the sources of a small sample", len(estimate(w)[0].Sources), 0)
		add(30, "eve")
		expect.Equal(w, "the sources without the rare one", len(estimate(w)[0].Sources), 2)
	})
}
