package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/verify"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// totals are the days of a proof, added up.
type totals struct {
	Rows, Missing, Appeared, Vanished, Altered, Hidden, Expired int
	Unknown                                                     time.Duration
	Proven                                                      bool
}

var (
	byReceipts = verify.Options{}
	byCloud    = verify.Options{Cloud: true}
)

// prove runs verify with w.config, beside any adapter that is running.
func (w *world) prove(earliest, latest string, o verify.Options) (verify.Proof, error) {
	root := "http" + strings.TrimSuffix(strings.TrimPrefix(w.config.ClientOptions.DestURL, "ws"), "/usp")
	if o.Cloud {
		w.Setenv("LC_API_URL", root)
		w.Setenv("LC_JWT_URL", root+"/jwt")
		w.Setenv("LC_API_KEY", cloud.APIKey)
	}
	config := w.config
	config.Earliest, config.Latest = earliest, latest
	o.Progress = func(float64) {}
	return commandsOf(config).Prove(w.Context(), o)
}

func (w *world) verify(earliest, latest string, o verify.Options) (verify.Proof, totals) {
	w.Helper()
	proof, err := w.prove(earliest, latest, o)
	expect.NoError(w, err)
	sum := totals{Proven: proof.IsProven()}
	for _, d := range proof.Days {
		sum.Rows += d.Rows
		sum.Missing += d.Missing
		sum.Appeared += d.Appeared
		sum.Expired += d.Expired
		sum.Vanished += d.Vanished
		sum.Altered += d.Altered
		sum.Hidden += d.Hidden
		sum.Unknown += time.Duration(d.UnknownSeconds) * time.Second
	}
	return proof, sum
}

func (w *world) expectTotals(earliest, latest string, o verify.Options, want totals) verify.Proof {
	w.Helper()
	proof, got := w.verify(earliest, latest, o)
	expect.Equal(w, "totals against "+proof.Against, got, want)
	return proof
}

func isOneOf(rows ...sim.Row) func(cloud.Event) bool {
	return func(e cloud.Event) bool { return slices.Contains(idsOf(rows...), fmt.Sprint(e.Record["sys_id"])) }
}

func TestVerifyFindsEachKindOfDifference(t *testing.T) {
	const all = 2160
	for name, tt := range map[string]struct {
		change          func(w *world, rows []sim.Row)
		receipts, cloud totals
	}{
		"none": {func(*world, []sim.Row) {}, totals{Rows: all, Proven: true}, totals{Rows: all, Proven: true}},
		"planted rows": {
			func(w *world, rows []sim.Row) { w.plant(4, rows[9]) },
			totals{Rows: all + 4, Missing: 4}, totals{Rows: all + 4, Missing: 4},
		},
		"a swap within a second": {
			func(w *world, rows []sim.Row) {
				w.now.Delete("sys_audit", idsOf(rows[9])...)
				w.plant(1, rows[9])
			},
			totals{Rows: all, Missing: 1, Vanished: 1}, totals{Rows: all, Missing: 1, Vanished: 1},
		},
		"a delete under two inserts": {
			func(w *world, rows []sim.Row) {
				w.now.Delete("sys_audit", idsOf(rows[9])...)
				w.plant(2, rows[9])
			},
			totals{Rows: all + 1, Missing: 2, Vanished: 1}, totals{Rows: all + 1, Missing: 2, Vanished: 1},
		},
		"an edit": {
			func(w *world, rows []sim.Row) {
				w.now.Update("sys_audit", rows[9]["sys_id"], w.now.Now(), sim.Row{"user": "someone.else"})
			},
			totals{Rows: all, Proven: true}, totals{Rows: all, Altered: 1},
		},
		"rows hidden and deleted": {
			func(w *world, rows []sim.Row) {
				w.now.Hide("sys_audit", idsOf(rows[9], rows[10])...)
				w.now.Delete("sys_audit", idsOf(rows[11], rows[500])...)
			},
			totals{Rows: all - 4, Vanished: 2, Hidden: 2}, totals{Rows: all - 4, Vanished: 2, Hidden: 2},
		},
		"rows only hidden": {
			func(w *world, rows []sim.Row) { w.now.Hide("sys_audit", idsOf(rows[9])...) },
			totals{Rows: all - 1, Hidden: 1}, totals{Rows: all - 1, Hidden: 1},
		},
		"rows that were never readable": {
			func(w *world, rows []sim.Row) { w.now.InsertHidden("sys_audit", timeOf(rows[9]), nil) },
			totals{Rows: all, Hidden: 1, Proven: true}, totals{Rows: all, Hidden: 1, Proven: true},
		},
		"events that LimaCharlie has lost": {
			func(w *world, rows []sim.Row) { w.cloud.Forget(isOneOf(rows[9:12]...)) },
			totals{Rows: all, Proven: true}, totals{Rows: all, Missing: 3},
		},
		"deletes that a recheck has reported": {
			func(w *world, rows []sim.Row) {
				w.now.Delete("sys_audit", idsOf(rows[9], rows[2000])...)
				w.pass(2 * time.Hour)
			},
			totals{Rows: all - 2, Vanished: 2}, totals{Rows: all - 2, Vanished: 2},
		},
		"a planted row that a recheck has shipped": {
			func(w *world, rows []sim.Row) {
				w.plant(1, rows[9])
				w.pass(2 * time.Hour)
			},
			totals{Rows: all + 1, Appeared: 1}, totals{Rows: all + 1, Appeared: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				_, rows := collectedPast(w)
				tt.change(w, rows)
				events := w.cloud.Count()
				w.expectTotals("1999-12-29", "-2m", byReceipts, tt.receipts)
				w.expectTotals("1999-12-29", "-2m", byCloud, tt.cloud)
				expect.Equal(w, "events", w.cloud.Count(), events)
			})
		})
	}
}

func TestVerifyGoesByDayNamesIDsAndResendsOnlyWhatIsMissing(t *testing.T) {
	inWorld(t, func(w *world) {
		a, rows := collectedPast(w)
		w.stop(a)
		w.config.StateDir = ""
		w.cloud.Forget(isOneOf(rows[900]))
		w.now.Delete("sys_audit", idsOf(rows[901])...)
		w.now.Hide("sys_audit", idsOf(rows[902])...)
		w.cloud.Alter(isOneOf(rows[903]), map[string]any{"newvalue": "other"})
		w.cloud.Alter(isOneOf(rows[904]), map[string]any{"_enriched": "by the cloud"})
		proof, _ := w.verify("1999-12-29T23:00:00Z", "1999-12-31", verify.Options{Cloud: true, Resend: true})
		expect.Equal(w, "days", proof.Days, []verify.Day{
			{Adapter: "test", Feed: "sys_audit", Day: "1999-12-29", Queries: []string{""}, Rows: 36, Proven: true},
			{
				Adapter: "test", Feed: "sys_audit", Day: "1999-12-30", Queries: []string{""}, Rows: 862, Missing: 1, Vanished: 1, Altered: 1, Hidden: 1,
				IDs:   verify.NamedRows{Missing: idsOf(rows[900]), Vanished: idsOf(rows[901]), Hidden: idsOf(rows[902]), Altered: idsOf(rows[903])},
				Notes: []string{"1 of the hidden rows were delivered, and can no longer be read"},
			},
		})
		expect.Equal(w, "resent", proof.Resent, 1)
		w.expect("sys_audit", rows, rows[900:901])
		_, after := w.verify("1999-12-29", "1999-12-31", byCloud)
		expect.Equal(w, "missing afterwards", after.Missing, 0)
	})
}

func TestTimeThatCannotBeComparedIsUnknown(t *testing.T) {
	for name, tt := range map[string]struct {
		change           func(w *world)
		earliest, latest string
		options          verify.Options
		unknown          time.Duration
		note             string
	}{
		"before the first run": {func(*world) {}, "1999-12-28", "1999-12-30", byReceipts, 23 * time.Hour, "no receipt covers"},
		"after the last poll":  {func(w *world) { w.pass(time.Hour) }, "1999-12-29", "2000-01-01 00:31:00", byReceipts, 30 * time.Minute, "no receipt covers"},
		"without a state file": {func(w *world) { w.config.StateDir = w.TempDir() }, "1999-12-29", "1999-12-30", byReceipts, when.Day, "no receipt covers"},
		"the future":           {func(*world) {}, "1999-12-29", "2000-01-02 00:01:00", byCloud, when.Day, "into the future"},
		"a table that is refused": {func(w *world) {
			w.now.Configure(func(o *sim.Options) { o.Forbidden["sys_audit"] = true })
		}, "1999-12-29", "1999-12-31", byReceipts, 2 * when.Day, "HTTP 403.*grant the account"},
		"an account in another zone": {func(w *world) {
			w.now.Configure(func(o *sim.Options) { o.Zone = time.FixedZone("west", -8*3600) })
		}, "1999-12-29", "1999-12-30", byReceipts, when.Day, "time zone to UTC"},
		"another hostname": {func(w *world) { w.config.ClientOptions.Hostname = "other" }, "1999-12-29", "1999-12-30", byCloud, when.Day, "no sensor named"},
		"events that LimaCharlie reshapes": {func(w *world) {
			w.config.ClientOptions.Mapping.EventTypePath = "tablename"
		}, "1999-12-29", "1999-12-30", byCloud, when.Day, "reshape"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				a, _ := collectedPast(w)
				w.stop(a)
				tt.change(w)
				proof, got := w.verify(tt.earliest, tt.latest, tt.options)
				got.Rows = 0
				expect.Equal(w, "totals", got, totals{Unknown: tt.unknown})
				expect.Text(w, "notes", fmt.Sprint(proof.Days), tt.note)
			})
		})
	}
}

func TestWhatWeChangedOnRequestOrTheRowOwnsUpToIsNoAlteration(t *testing.T) {
	inWorld(t, func(w *world) {
		at := w.now.Now().Add(-10 * time.Minute)
		insert := func(name string, fields sim.Row) string {
			fields["sys_updated_on"], fields["sys_mod_count"] = sim.Stamp(at), "0"
			return w.now.Insert(name, at, fields)["sys_id"]
		}
		event := insert("sysevent", sim.Row{"parm1": "card 1234 of zoë", "state": "ready"})
		tampered := insert("sysevent", sim.Row{"parm1": "card 5678 of ann"})
		updated, edited := insert("incident", sim.Row{"state": "1"}), insert("incident", sim.Row{"state": "1"})
		w.config.Once, w.config.Earliest, w.config.Context = true, "-1h", new(true)
		w.config.Feeds = []Feed{
			{Table: "sysevent", DisplayValue: "all", AddFields: map[string]any{"site": "x"}, Redact: []Redaction{{Field: "parm1", Pattern: `\d+`}}},
			{Table: "incident", Fields: "sys_id,sys_created_on,state"},
			{Name: "updates", Table: "incident", TimestampField: "sys_updated_on"},
		}
		runToEnd(w)
		w.now.Update("sysevent", event, w.now.Now(), sim.Row{"state": "processed"})
		w.now.EditSilently("sysevent", tampered, sim.Row{"parm1": "card 5678 of bob"})
		w.now.Update("incident", updated, w.now.Now(), sim.Row{"state": "2"})
		w.now.EditSilently("incident", edited, sim.Row{"state": "2"})
		for range 2 { // The second time, the redaction is no longer in the config.
			proof := w.expectTotals("-1h", "-5m", byCloud, totals{Rows: 5, Altered: 3})
			for i, want := range []string{tampered, edited, edited} {
				expect.Equal(w, "altered in "+proof.Days[i].Feed, proof.Days[i].IDs.Altered, []string{want})
			}
			w.config.Feeds[0].Redact = nil
		}
	})
}

func TestVerifySaysWhichFeedsItDoesNotCover(t *testing.T) {
	inWorld(t, func(w *world) {
		watchScripts(w, 1)
		w.config.Feeds = append(w.config.Feeds, Feed{Name: "updates", Table: "sys_script", TimestampField: "sys_updated_on"}, Feed{Table: "off", Enabled: new(false)})
		proof := w.expectTotals("-1h", "", byReceipts, totals{})
		expect.Text(w, "feeds not covered", fmt.Sprint(proof.NotCovered), `^\[{off the config disables it} {sys_script a watch .*} {updates .* only --cloud can compare them}\]$`)
	})
}

func TestFirstHourOfTheFullPresetIsProven(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.Preset, w.config.StateDir = "security_full", w.TempDir()
		stockFeeds(w, 8*when.Day)
		w.start()
		w.pass(10 * time.Minute)
		stockFeeds(w, 0)
		w.pass(50 * time.Minute)
		for _, against := range []verify.Options{byReceipts, byCloud} {
			proof, sum := w.verify("-1h", "", against)
			expect.Equal(w, "proven by "+proof.Against, sum.Proven, true)
			expect.Equal(w, "it has compared rows", sum.Rows > 0, true)
		}
	})
}

func TestVerifyRefusesWhatItCannotDo(t *testing.T) {
	inWorld(t, func(w *world) {
		_, err := w.prove("", "", byReceipts)
		expectFailure(w, err, "earliest: is required")
		_, err = w.prove("-1h", "", byReceipts)
		expectFailure(w, err, "state_dir: is required")
		expect.Equal(w, "is servicenow.ErrConfig", errors.Is(err, servicenow.ErrConfig), true)

		w.config.Password, w.config.StateDir = "mistaken", w.TempDir()
		_, err = w.prove("-1h", "", byReceipts)
		expect.Equal(w, "is servicenow.ErrCredentials", errors.Is(err, servicenow.ErrCredentials), true)
		expect.Equal(w, "failed logins", w.now.Stats().FailedLogins, 1)
	})
}

func TestVerifyReadsLittleMoreThanTheIDsEvenOfAStrainedInstance(t *testing.T) {
	inWorld(t, func(w *world) {
		const rows = 60_000
		w.audit(rows, 30*time.Hour, 1500*time.Millisecond)
		w.config.StateDir, w.config.Backfill, w.config.Once = w.TempDir(), 31*time.Hour, true
		w.cloud.Configure(func(o *cloud.Options) { o.Discard = true })
		runToEnd(w)
		before := w.now.Stats().Values
		w.expectTotals("-30h30m", "-1m", byReceipts, totals{Rows: rows, Proven: true})
		perRow := float64(w.now.Stats().Values-before) / rows
		w.Logf("%.2f values a row", perRow)
		if perRow > 2.2 {
			w.Error("2.2 are allowed")
		}
		w.now.Configure(func(o *sim.Options) { o.Quota.Width = 2 * time.Hour })
		w.expectTotals("1999-12-30 17:30:00", "1999-12-31 23:59:00", byReceipts, totals{Rows: rows, Proven: true})
	})
}

func TestDayThatIsTooLargeToHoldIsComparedInParts(t *testing.T) {
	inWorld(t, func(w *world) {
		var rows []sim.Row
		for i := range 200 {
			rows = append(rows, w.now.Insert("sys_audit", w.now.Now().Add(-time.Duration(10+i)*time.Minute), sim.Row{"newvalue": strings.Repeat("x", 100_000)}))
		}
		w.config.Earliest, w.config.Once = "-1d", true
		runToEnd(w)
		w.cloud.Configure(func(o *cloud.Options) { o.HistoryPage, o.HistoryIncludesEnd = 7, true })
		w.now.Delete("sys_audit", idsOf(rows[50])...)
		w.expectTotals("-1d", "-5m", byCloud, totals{Rows: 199, Vanished: 1})
	})
}

func TestAnotherInstancesEventsUnderOurHostnameHaveNotVanished(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.Earliest, w.config.Once = "-1h", true
		ours := w.config
		w.audit(3, 10*time.Minute, 0)
		runToEnd(w)
		other := sim.New()
		other.Insert("sys_audit", other.Now().Add(-10*time.Minute), sim.Row{"sys_id": "theirs"})
		w.config.BaseURL, w.config.ClientOptions.SensorSeedKey = memnet.Serve(w, other), "other"
		runToEnd(w)
		w.config = ours
		w.expectTotals("-30m", "-5m", byCloud, totals{Rows: 3, Unknown: 25 * time.Minute})
	})
}
