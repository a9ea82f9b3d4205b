package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

func TestCloudNamesTheRowsThatDiffer(t *testing.T) {
	onAudit(t, func(b *bench) {
		ids := b.insert(5, time.Hour)
		b.collect()
		b.cloud.Forget(hasID(ids[0]))
		b.delete(ids[1])
		b.hide(ids[2])
		b.cloud.Alter(hasID(ids[3]), map[string]any{"name": "other"})
		expect.Equal(b, "the ids", b.verify(byCloud).Days[0].IDs,
			NamedRows{Missing: ids[0:1], Vanished: ids[1:2], Hidden: ids[2:3], Altered: ids[3:4]})
	})
}

func TestOnlyAnUnexplainedValueIsAnAlteration(t *testing.T) {
	const early, late = "1999-01-01 00:00:00", "1999-02-02 00:00:00"
	for name, tt := range map[string]struct {
		table       string
		stored, now sim.Row
		isAltered   bool
	}{
		"a value":                    {stored: sim.Row{"a": "1"}, now: sim.Row{"a": "2"}, isAltered: true},
		"a column on one side":       {stored: sim.Row{"a": "1"}, now: sim.Row{"b": "2"}},
		"a key of ours":              {stored: sim.Row{"_a": "1"}, now: sim.Row{"_a": "2"}},
		"a dot-walked name":          {stored: sim.Row{"a.b": "1"}, now: sim.Row{"a.b": "2"}},
		"a script":                   {stored: sim.Row{"code": "1"}, now: sim.Row{"code": "2"}},
		"an earlier redaction":       {stored: sim.Row{"a": "x[redacted:0a]y[redacted]z"}, now: sim.Row{"a": "x1y2z"}},
		"an edit before a redaction": {stored: sim.Row{"a": "x[redacted]"}, now: sim.Row{"a": "y1"}, isAltered: true},
		"an edit between two": {
			stored:    sim.Row{"a": "[redacted]y[redacted]"},
			now:       sim.Row{"a": "1z2"},
			isAltered: true,
		},
		"a higher count": {
			stored: sim.Row{"a": "1", "sys_mod_count": "0"}, now: sim.Row{"a": "2", "sys_mod_count": "1"},
		},
		"a higher count in a log": {
			table:     "sys_audit",
			stored:    sim.Row{"a": "1", "sys_mod_count": "0"},
			now:       sim.Row{"a": "2", "sys_mod_count": "1"},
			isAltered: true,
		},
		"a count that was not stored": {
			stored:    sim.Row{"a": "1"},
			now:       sim.Row{"a": "2", "sys_mod_count": "1"},
			isAltered: true,
		},
		"a count that is not shown": {
			stored:    sim.Row{"a": "1", "sys_mod_count": "0"},
			now:       sim.Row{"a": "2"},
			isAltered: true,
		},
		"a later update": {
			stored: sim.Row{"a": "1", "sys_updated_on": early}, now: sim.Row{"a": "2", "sys_updated_on": late},
		},
		"an earlier update": {
			stored:    sim.Row{"a": "1", "sys_updated_on": late},
			now:       sim.Row{"a": "2", "sys_updated_on": early},
			isAltered: true,
		},
	} {
		redact := []settings.Redaction{{Field: "code", Script: true}}
		config := settings.Config{Feeds: []settings.Feed{{Table: cmp.Or(tt.table, "incident"), Redact: redact}}}
		p, err := plan.Compile(config, plan.Options{Purpose: plan.ToDescribe})
		expect.NoError(t, err)
		stored, errStored := record.Pack(tt.stored)
		now, errNow := record.Pack(tt.now)
		expect.NoError(t, errors.Join(errStored, errNow))
		expect.Equal(t, name, newCurrentRow(p.Feeds[0], now).isAlteredFrom(stored), tt.isAltered)
	}
}

func TestUpdateIsToldFromAnAlterationThoughTheFeedReadsNoTimeOfUpdate(t *testing.T) {
	onTable(t, "incident", 4*time.Hour, func(b *bench) {
		b.settings().Fields = "sys_id,sys_created_on,name"
		ids := b.insert(2, time.Hour)
		b.collect()
		b.Instance.Update(b.table, ids[0], time.Now(), sim.Row{"name": "b"})
		b.Instance.EditSilently(b.table, ids[1], sim.Row{"name": "b"})
		expect.Equal(b, "altered", b.verify(byCloud).Days[0].IDs.Altered, ids[1:])
	})
}

func TestRowThatWasSentAgainSinceItsEditIsAlteredUnlessTheFeedFollowsUpdates(t *testing.T) {
	for column, want := range map[string]totals{
		"sys_created_on": {rows: 1, altered: 1},
		"sys_updated_on": {rows: 1, isProven: true},
	} {
		onTable(t, "incident", 4*time.Hour, func(b *bench) {
			b.settings().TimestampField = column
			id := b.insert(1, time.Hour)[0]
			b.collect()
			b.Instance.EditSilently(b.table, id, sim.Row{"name": "b"})
			b.expectTotals("before it is sent again by "+column, byCloud, totals{rows: 1, altered: 1})
			b.collect()
			b.expectTotals("after that by "+column, byCloud, want)
		})
	}
}

func TestRowOfAFeedOnUpdatesMayMoveAndVanishesOnce(t *testing.T) {
	onTable(t, "incident", 4*time.Hour, func(b *bench) {
		b.settings().TimestampField = "sys_updated_on"
		ids := b.insert(2, time.Hour)
		b.collect()
		b.Instance.Update(b.table, ids[0], b.start.Add(2*time.Hour), sim.Row{"name": "b"})
		b.collect()
		b.delete(ids[0])
		b.Instance.Update(b.table, ids[1], b.start.Add(-time.Hour), sim.Row{"name": "b", "sys_mod_count": "0"})
		b.expectTotals("totals", byCloud, totals{vanished: 1})
	})
}

func TestLostRowWhoseIDCannotGoInAQueryHasVanishedOnlyIfItCannotBeElsewhere(t *testing.T) {
	for text, want := range map[string]totals{"": {vanished: 1}, "name=a": {unknown: time.Second}} {
		onAudit(t, func(b *bench) {
			b.settings().Query = text
			ids := b.insert(1, time.Hour, sim.Row{"sys_id": "a^b"})
			b.collect()
			b.delete(ids...)
			b.expectTotals("totals under "+text, byCloud, want)
		})
	}
}

func TestRecordThatIsTooLargeToReadIsUnknown(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.insert(1, time.Hour, sim.Row{"name": strings.Repeat("x", 50_000)})
		b.collect()
		b.Config.MaxRecordBytes = 4000
		b.expectTotals("totals", byCloud, totals{rows: 1, unknown: time.Second})
	})
}

func TestDayThatIsTooLargeToHoldIsComparedInParts(t *testing.T) {
	onTable(t, "sys_audit", when.Day, func(b *bench) {
		large := sim.Row{"name": strings.Repeat("x", maxPartBytes/20)}
		ids := slices.Concat(b.insert(11, time.Hour, large), b.insert(11, 20*time.Hour, large))
		b.collect()
		b.delete(ids[0])
		parts := 0
		b.expectTotals("totals", Options{Cloud: true, Progress: func(float64) { parts++ }}, totals{rows: 21, vanished: 1})
		expect.Equal(b, "parts, which widen again after an empty one", parts, 3)
	})
}

func TestEventsOfAnotherSensorWithOurHostnameHaveNotVanished(t *testing.T) {
	onAudit(t, func(b *bench) {
		theirs := b.insert(1, time.Hour)
		b.Config.ClientOptions.SensorSeedKey = "other"
		b.collect()
		b.delete(theirs...)

		ours := b.insert(2, 2*time.Hour)
		b.Config.ClientOptions.SensorSeedKey = "test"
		b.collect()
		b.delete(ours[0])
		proof := b.expectTotals("totals", byCloud, totals{rows: 1, vanished: 1, unknown: 4 * time.Hour})
		expect.Text(b, "notes", notesOf(proof), "another sensor has the same hostname")

		for _, mapping := range []usp.Mapping{{SensorKeyPath: "name"}, {SensorHostnamePath: "name"}} {
			b.Config.ClientOptions.Mapping = mapping
			b.expectTotals("where a mapping makes many sensors", byCloud, totals{rows: 1, vanished: 2})
		}
	})
}

func TestFailureOfLimaCharlieGivesNoAdviceOnTheTable(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.insert(1, time.Hour)
		b.collect()
		b.cloud.Configure(func(o *cloud.Options) { o.MissingPermission = "insight.evt.get" })
		proof, err := b.tryVerify(byCloud)
		expect.Equal(b, "is proven", proof.IsProven(), false)
		expect.Text(b, "the reason", fmt.Sprint(err, notesOf(proof)), "insight.evt.get")
	})
}

func TestValueAgreesWithItselfAndWithTheFeedsRedactionOfIt(t *testing.T) {
	row := currentRow{raw: map[string]string{"a": "raw"}, redacted: map[string]string{"a": "masked"}}
	for was, want := range map[string]bool{"raw": true, "masked": true, "other": false} {
		expect.Equal(t, was, row.agrees("a", was), want)
	}
}

func TestTimeOfUpdateIsReadBesidesTheFeedsColumnsOnlyWhereItCanExcuseAChange(t *testing.T) {
	for _, tt := range []struct{ table, fields, want string }{
		{table: "incident", fields: "a", want: "a sys_updated_on"},
		{table: "incident", fields: "sys_updated_on a", want: "sys_updated_on a"},
		{table: "incident"},
		{table: "sys_audit", fields: "a", want: "a"},
	} {
		feed := &plan.Feed{Selection: plan.Selection{Spec: reader.Spec{Table: tt.table, Fields: strings.Fields(tt.fields)}}}
		expect.Equal(t, tt.table+" with "+tt.fields, strings.Join(verifiedSpec(feed).Fields, " "), tt.want)
	}
}

func TestRowOfALogThatHasMovedInTimeHasVanishedUnlessTheFeedFollowsUpdates(t *testing.T) {
	for column, want := range map[string]totals{"sys_created_on": {vanished: 1}, "sys_updated_on": {isProven: true}} {
		onAudit(t, func(b *bench) {
			b.settings().TimestampField = column
			id := b.insert(1, time.Hour)[0]
			b.collect()
			b.Instance.EditSilently(b.table, id, sim.Row{column: "1990-01-01 00:00:00", "name": "b"})
			b.expectTotals("totals by "+column, byCloud, want)
		})
	}
}

func TestSecondThatIsTooLargeToHoldIsComparedAllTheSame(t *testing.T) {
	found := &comparison{held: maxPartBytes + 1}
	expect.Equal(t, "two seconds are too much", errors.Is(tooMuch(found, when.Range{To: 2}), errTooMuch), true)
	expect.NoError(t, tooMuch(found, when.Range{To: 1}))
}
