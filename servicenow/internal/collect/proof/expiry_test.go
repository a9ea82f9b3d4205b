package proof

import (
	"fmt"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestRowsHaveExpiredOnlyAtAnAgeThatTheDefaultsOrTheSettingsExplain(t *testing.T) {
	const flowLog = "sys_flow_log" // By default it may drop rows after six days.
	days := func(n int) string { return fmt.Sprint(n * day) }
	cleaner := func(table, age, active, conditions string) sim.Row {
		return sim.Row{"tablename": table, "age": age, "active": active, "conditions": conditions}
	}
	rotation := sim.Row{"name": "sys_audit", "type": "rotation", "duration": "1970-01-02 00:00:00", "rotations": "5"}

	// The table has had a row a day for ten days. The cases give the age of the youngest row that has expired.
	for name, tt := range map[string]struct {
		table     string
		rotations []sim.Row
		cleaners  []sim.Row
		keptAge   int // of an old row that is left, if any
		want      int // 0 if none has expired
	}{
		"no settings":                 {table: "sys_audit"},
		"the default":                 {table: flowLog, want: 7},
		"an older row that stays":     {table: flowLog, keptAge: 11},
		"a row that stays among them": {table: flowLog, keptAge: 8, want: 8},
		"a rotation":                  {table: "sys_audit", rotations: []sim.Row{rotation}, want: 5},
		"a cleaner": {
			table:    "sys_audit",
			cleaners: []sim.Row{cleaner("sys_audit", days(2), "true", "")},
			want:     3,
		},
		"a cleaner that is off": {
			table:    flowLog,
			cleaners: []sim.Row{cleaner(flowLog, days(2), "false", "")},
			want:     7,
		},
		"a slower cleaner": {
			table:    flowLog,
			cleaners: []sim.Row{cleaner(flowLog, days(8), "true", "")},
			want:     7,
		},
		"another table's cleaner": {table: "sys_audit", cleaners: []sim.Row{cleaner(flowLog, days(2), "true", "")}},
		"conditions, and no default": {
			table: "sys_audit", cleaners: []sim.Row{cleaner("sys_audit", days(2), "true", "name=a")},
		},
		"conditions, which may leave older rows": {
			table: flowLog, cleaners: []sim.Row{cleaner(flowLog, days(2), "true", "name=a")}, keptAge: 11, want: 7,
		},
		"conditions of a cleaner that is off": {
			table: flowLog, cleaners: []sim.Row{cleaner(flowLog, days(2), "false", "name=a")}, keptAge: 11,
		},
	} {
		onTable(t, tt.table, 0, func(b *bench) {
			for _, row := range tt.rotations {
				b.Instance.Insert(rotationsTable, b.start, row)
			}
			for _, row := range tt.cleaners {
				b.Instance.Insert(cleanersTable, b.start, row)
			}
			b.insert(1, 0)
			if tt.keptAge > 0 {
				b.insert(1, time.Hour-time.Duration(tt.keptAge)*when.Day)
			}
			var lacking []int64
			for age := int64(10); age > 0; age-- {
				lacking = append(lacking, b.start.Unix()-age*day)
			}
			parts := b.Parts(nil)
			expiry := Expiry{Reader: parts.Session.Source.Reader(parts.Feed.Spec)}
			expiredTo, err := expiry.ExpiredTo(b.Context(), lacking)
			expect.NoError(b, err)
			youngest := 0
			for i, at := range lacking {
				if at < expiredTo {
					youngest = 10 - i
				}
			}
			expect.Equal(b, name, youngest, tt.want)
		})
	}
}

func TestSettingsAreReadOnlyForALossAndOnceAnHour(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.Instance.Insert(cleanersTable, b.start,
			sim.Row{"tablename": b.table, "age": "60", "active": "true", "conditions": ""})
		b.Instance.Configure(func(o *sim.Options) { o.Forbidden = map[string]bool{cleanersTable: true} })
		parts := b.Parts(nil)
		expiry := Expiry{Reader: parts.Session.Source.Reader(parts.Feed.Spec)}
		hasExpired := func(lacking ...int64) bool {
			expiredTo, err := expiry.ExpiredTo(b.Context(), lacking)
			expect.NoError(b, err)
			return expiredTo > 0
		}
		expect.Equal(b, "without a loss", hasExpired(), false)
		b.expectCost("that", 0, 0)
		expect.Equal(b, "by settings that cannot be read", hasExpired(b.start.Unix()), false)

		b.Instance.Configure(func(o *sim.Options) { o.Forbidden = nil })
		time.Sleep(59 * time.Minute)
		expect.Equal(b, "within the hour", hasExpired(b.start.Unix()), false)
		time.Sleep(2 * time.Minute)
		b.FailRequest(1)
		b.Instance.CreateTable(rotationsTable)
		_, err := expiry.ExpiredTo(b.Context(), []int64{b.start.Unix()})
		expect.Text(b, "the error of an outage", fmt.Sprint(err), "HTTP 503")
		expect.Equal(b, "after it", hasExpired(b.start.Unix()), true)
		expect.Equal(b, "a young row", hasExpired(time.Now().Unix()), false)
	})
}

func TestExpiredRowsAreReportedUnlessThePlatformEmptiesTheirTableAnyway(t *testing.T) {
	for _, hasCounts := range []bool{true, false} {
		for table, isReported := range map[string]bool{"sys_audit": true, "sysevent": false} {
			onTable(t, table, 4*when.Day, func(b *bench) {
				young := "rows_vanished 1"
				if !hasCounts {
					b.withoutCounts()
					young = "rows_hidden 1"
				}
				cleaner := sim.Row{"tablename": table, "age": fmt.Sprint(2*day + 60), "active": "true", "conditions": ""}
				b.Instance.Insert(cleanersTable, b.start, cleaner)
				ids := b.fill(1, when.Day)
				b.collect()
				b.delete(ids[0][0], ids[1][0], ids[3][0])
				b.repair()
				if isReported {
					b.expectEvents("of "+table, nil, young, "rows_expired 2")
				} else {
					b.expectEvents("of "+table, nil, young)
				}
				expect.Equal(b, "the expired rows of the first receipt", b.receipts()[0].Expired, 1)
				losses := b.losses()
				expect.Equal(b, "the losses", losses.Vanished+losses.Hidden, 1)
			})
		}
	}
}

func TestLackingRowsAreHiddenOnlyAsFarAsTheirOwnMinutesHideMore(t *testing.T) {
	for name, tt := range map[string]struct {
		moreHidden int
		hasCounts  bool
		want       []int
	}{
		"enough are hidden": {moreHidden: 9, hasCounts: true, want: []int{2, 0, 1}},
		"few are":           {moreHidden: 1, hasCounts: true, want: []int{1, 0, 0}},
		"none is":           {hasCounts: true, want: []int{0, 0, 0}},
		"without counts":    {want: []int{3, 1, 1}},
	} {
		onAudit(t, func(b *bench) {
			if !tt.hasCounts {
				b.withoutCounts()
			}
			var shortfalls Shortfalls
			for i, m := range []struct{ listed, hidden, lacking int }{
				{listed: 1, hidden: 1, lacking: 2},
				{},
				{hidden: 1, lacking: 1},
				{listed: 1, hidden: 5},
				{listed: 2, lacking: 1},
				{listed: 1},
				{hidden: 3, lacking: 1},
			} {
				after := time.Duration(i) * time.Minute
				b.insert(m.listed, after)
				b.hide(b.insert(m.hidden, after)...)
				from := b.start.Add(after).Unix()
				shortfalls.Add(Minute{Range: when.Range{From: from, To: from + 60}, Listed: state.Tally{Rows: m.listed}}, m.lacking)
			}
			parts := b.Parts(nil)
			expect.NoError(b, shortfalls.FindHidden(b.Context(), parts.Session.Source.Reader(parts.Feed.Spec), tt.moreHidden))
			var got []int
			for _, short := range shortfalls.All {
				got = append(got, short.Hidden)
			}
			expect.Equal(b, name, got, tt.want)
		})
	}
}

func TestAnotherTablesCleanerExplainsNothingThoughTheInstanceDropsTheCondition(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.Instance.CreateTable(cleanersTable)
		b.Intercept(func(r sim.Request) sim.Fault {
			if r.Table != cleanersTable {
				return nil
			}
			return sim.Body(`{"result":[{"tablename":"other","age":"60","active":"true","conditions":""}]}`)
		})
		parts := b.Parts(nil)
		expiry := Expiry{Reader: parts.Session.Source.Reader(parts.Feed.Spec)}
		expiredTo, err := expiry.ExpiredTo(b.Context(), []int64{b.start.Unix()})
		expect.NoError(b, err)
		expect.Equal(b, "expired to", expiredTo, 0)
	})
}
