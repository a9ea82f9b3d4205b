package proof

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestMain(m *testing.M) { feedtest.Main(m) }

// bench is one feed's past on a simulated instance, and a rechecker of it.
type bench struct {
	*feedtest.Bench
	table     string
	start     time.Time // of the past
	parts     kind.Parts
	rechecker *Rechecker
}

// onTable runs a test on a table whose past begins some time ago.
func onTable(t *testing.T, table string, ago time.Duration, test func(b *bench)) {
	t.Helper()
	feedtest.Run(t, func(inner *feedtest.Bench) {
		inner.Config.MaxConcurrentRequests = 1 // So that requests come in one order.
		inner.Config.Feeds = []settings.Feed{{Table: table}}
		inner.Instance.CreateTable(table, "name")
		inner.Intercept(nil)
		test(&bench{Bench: inner, table: table, start: time.Now().Add(-ago)})
	})
}

func onAudit(t *testing.T, test func(b *bench)) {
	t.Helper()
	onTable(t, "sys_audit", 4*time.Hour, test)
}

// insert adds rows to one second of the past, and returns their ids.
func (b *bench) insert(n int, after time.Duration) (ids []string) {
	for range n {
		ids = append(ids, b.Instance.Insert(b.table, b.start.Add(after), sim.Row{"name": "a"})["sys_id"])
	}
	return ids
}

// fill adds some rows at each interval of the past, and returns their ids by interval.
func (b *bench) fill(n int, every time.Duration) (ids [][]string) {
	for after := time.Duration(0); b.start.Add(after).Before(time.Now()); after += every {
		ids = append(ids, b.insert(n, after))
	}
	return ids
}

func (b *bench) delete(ids ...string) { b.Instance.Delete(b.table, ids...) }
func (b *bench) hide(ids ...string)   { b.Instance.Hide(b.table, ids...) }

func (b *bench) withoutCounts() {
	b.Instance.Configure(func(o *sim.Options) { o.NoTotalCount, o.NoAggregate = true, true })
}

func (b *bench) past() when.Range { return when.Range{From: b.start.Unix(), To: time.Now().Unix()} }

// collect makes receipts of the whole past.
func (b *bench) collect() {
	b.Helper()
	store := b.OpenStore()
	b.parts = b.Parts(store)
	b.Remember(b.parts, b.past(), b.past().To)
	f, source := b.parts.Feed, b.parts.Session.Source
	b.rechecker = &Rechecker{
		Reader:   source.Reader(f.Spec),
		Shipper:  source.Reader(f.Spec),
		Outlet:   b.parts.Outlet,
		Store:    store,
		Key:      f.Key,
		Label:    f.Identity,
		Window:   30 * when.Day,
		Amend:    func(repair state.Repair) { store.Amend(f.Key, repair.Amendments, repair.Losses) },
		spotFrom: 1, // Spot checks begin at the first page, and not at a random one.
	}
	b.TakeRequests()
}

func (b *bench) recheck() {
	b.Helper()
	expect.NoError(b, b.rechecker.Recheck(b.Context()))
}

func (b *bench) repair() {
	b.Helper()
	expect.NoError(b, b.rechecker.Repair(b.Context(), b.past()))
}

func (b *bench) receipts() []state.Receipt {
	b.Helper()
	expect.NoError(b, b.parts.Store.Flush())
	receipts, err := b.parts.Store.Receipts(b.parts.Feed.Key, b.past())
	expect.NoError(b, err)
	return receipts
}

func (b *bench) hiddenByReceipt() (hidden []int) {
	for _, r := range b.receipts() {
		hidden = append(hidden, r.Hidden)
	}
	return hidden
}

// losses returns the feed's stored losses, joined, and without their times and sums.
func (b *bench) losses() (all state.Loss) {
	b.Helper()
	losses, err := b.parts.Store.Losses(b.parts.Feed.Key)
	expect.NoError(b, err)
	for _, loss := range losses {
		all = all.Join(loss)
	}
	all.Range, all.HiddenSum = when.Range{}, 0
	return all
}

// takeEvents returns the ids of the rows shipped since the last look, and its mismatches, as in "rows_hidden 2".
func (b *bench) takeEvents() (ids, mismatches []string) {
	for _, e := range b.TakeEvents() {
		if e.Type != catalog.MismatchEvent {
			ids = append(ids, e.Columns["sys_id"])
			continue
		}
		var mismatch struct {
			Count int `json:"count"`
		}
		expect.NoError(b, json.Unmarshal([]byte(e.JSON), &mismatch))
		mismatches = append(mismatches, fmt.Sprint(e.Columns["reason"], " ", mismatch.Count))
	}
	slices.Sort(ids)
	return ids, mismatches
}

func (b *bench) expectEvents(what string, wantIDs []string, wantMismatches ...string) {
	b.Helper()
	ids, mismatches := b.takeEvents()
	expect.Equal(b, "the rows "+what, ids, slices.Sorted(slices.Values(wantIDs)))
	expect.Equal(b, "the mismatches "+what, mismatches, wantMismatches)
}

// expectCost checks the requests since the last look, and the rows in their answers.
func (b *bench) expectCost(what string, maxRequests, maxRows int) {
	b.Helper()
	if requests, rows := b.TakeCost(); requests > maxRequests || rows > maxRows {
		b.Errorf("%s took %d requests for %d rows, and may take %d for %d", what, requests, rows, maxRequests, maxRows)
	}
}
