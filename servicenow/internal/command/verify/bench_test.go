package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

var (
	byReceipts = Options{}
	byCloud    = Options{Cloud: true}
)

// bench is one feed's past on a simulated instance, and a simulated LimaCharlie.
type bench struct {
	*feedtest.Bench
	cloud *cloud.Cloud
	table string
	start time.Time // of the past
	store *state.Store
	parts kind.Parts // with which it was last collected
}

// onTable runs a test on a table whose past begins some time before 2000-01-01. All of that is to be verified.
func onTable(t *testing.T, table string, ago time.Duration, test func(b *bench)) {
	t.Helper()
	feedtest.Run(t, func(inner *feedtest.Bench) {
		b := &bench{Bench: inner, cloud: cloud.New(), table: table, start: time.Now().Add(-ago)}
		root := memnet.Serve(b, b.cloud)
		b.Setenv("LC_API_URL", root)
		b.Setenv("LC_JWT_URL", root+"/jwt")
		b.Setenv("LC_API_KEY", cloud.APIKey)
		b.Config.MaxConcurrentRequests = 1 // So that requests come in one order.
		b.Config.Output = ""
		b.Config.Feeds = []settings.Feed{{Table: table}}
		b.Config.ClientOptions = usp.Options{
			Identity:      usp.Identity{OID: cloud.OID, InstallationKey: cloud.InstallationKey},
			Platform:      "json",
			SensorSeedKey: "test",
			Hostname:      "host",
			DestURL:       "ws" + strings.TrimPrefix(root, "http") + "/usp",
		}
		b.store = b.OpenStore()
		b.setRange(0, ago)
		b.Instance.CreateTable(table, "name", "sys_updated_on", "sys_mod_count")
		b.Intercept(nil)
		test(b)
	})
}

func onAudit(t *testing.T, test func(b *bench)) {
	t.Helper()
	onTable(t, "sys_audit", 4*time.Hour, test)
}

func (b *bench) settings() *settings.Feed { return &b.Config.Feeds[0] }

// at returns a second of the past.
func (b *bench) at(after time.Duration) int64 { return b.start.Add(after).Unix() }

func (b *bench) between(from, to time.Duration) when.Range {
	return when.Range{From: b.at(from), To: b.at(to)}
}

func (b *bench) setRange(from, to time.Duration) {
	b.Config.Earliest, b.Config.Latest = when.Format(b.at(from)), when.Format(b.at(to))
}

// insert adds rows to one second of the past, and returns their ids.
func (b *bench) insert(n int, after time.Duration, more ...sim.Row) (ids []string) {
	for range n {
		row := sim.Row{"name": "a", "sys_mod_count": "0"}
		for _, columns := range more {
			maps.Copy(row, columns)
		}
		ids = append(ids, b.Instance.Insert(b.table, b.start.Add(after), row)["sys_id"])
	}
	return ids
}

// fill adds some rows at each interval of the past, and returns their ids by interval.
func (b *bench) fill(n int, every time.Duration) (ids [][]string) {
	for after := time.Duration(0); b.at(after) < time.Now().Unix(); after += every {
		ids = append(ids, b.insert(n, after))
	}
	return ids
}

func (b *bench) delete(ids ...string) { b.Instance.Delete(b.table, ids...) }
func (b *bench) hide(ids ...string)   { b.Instance.Hide(b.table, ids...) }

// collect delivers the whole past. Its last hour stays in the late window, and the rest has receipts.
func (b *bench) collect() {
	b.Helper()
	now := time.Now().Unix()
	b.collectRange(when.Range{From: b.at(0), To: now}, now-hour)
}

// collectRange ships some rows to LimaCharlie, and saves the state that a feed would have then.
func (b *bench) collectRange(times when.Range, floor int64) {
	b.Helper()
	config := b.Config
	b.Config.Earliest, b.Config.Latest = "", ""
	b.parts = b.Parts(b.store)
	b.Config = config

	client, err := usp.Open(b.parts.Session.ClientOptions, usp.Hooks{})
	expect.NoError(b, err)
	defer client.Close()
	out, ctx := b.parts.Outlet, b.Context()
	out.Ledger = delivery.NewLedger(delivery.Options{Sink: client})
	r := b.parts.Session.Source.Reader(b.parts.Feed.Spec)
	_, err = r.Read(ctx, reader.Selection{}, reader.Whole(times), func(p reader.Piece) error {
		return out.Ship(ctx, outlet.Shipment{Piece: p, Rows: p.Rows})
	})
	expect.NoError(b, cmp.Or(err, out.Ledger.AwaitAcks(ctx)))
	if b.parts.Feed.HasFixedPast() {
		b.Remember(b.parts, times, floor)
	}
}

// amend changes the receipts, as a recheck does.
func (b *bench) amend(amendments []state.Amendment, losses ...state.Loss) {
	b.store.Amend(b.parts.Feed.Key, amendments, losses)
	expect.NoError(b, b.store.Flush())
}

func (b *bench) changePosition(change func(*state.Position)) {
	key := b.parts.Feed.Key
	position, err := b.store.Load(key, func(state.Version) {})
	expect.NoError(b, err)
	change(position)
	expect.NoError(b, b.store.Save(state.Update{Key: key, Position: *position}))
}

func (b *bench) tryVerify(o Options) (Proof, error) {
	b.Helper()
	if o.Progress == nil {
		o.Progress = func(float64) {}
	}
	return Range(b.Context(), b.Connect(plan.ToVerify), o)
}

func (b *bench) verify(o Options) Proof {
	b.Helper()
	proof, err := b.tryVerify(o)
	expect.NoError(b, err)
	return proof
}

// totals are the days of a proof, added up.
type totals struct {
	rows, missing, appeared, vanished, altered, hidden, expired int
	unknown                                                     time.Duration
	isProven                                                    bool
}

func totalsOf(proof Proof) totals {
	sum := totals{isProven: proof.IsProven()}
	for _, d := range proof.Days {
		sum.rows += d.Rows
		sum.missing += d.Missing
		sum.appeared += d.Appeared
		sum.vanished += d.Vanished
		sum.altered += d.Altered
		sum.hidden += d.Hidden
		sum.expired += d.Expired
		sum.unknown += time.Duration(d.UnknownSeconds) * time.Second
	}
	return sum
}

func (b *bench) expectTotals(what string, o Options, want totals) Proof {
	b.Helper()
	proof := b.verify(o)
	expect.Equal(b, fmt.Sprintf("%s against %s, with the notes %q", what, proof.Against, notesOf(proof)), totalsOf(proof),
		want)
	return proof
}

// notesOf returns those of all days, one on each line.
func notesOf(proof Proof) string {
	var notes []string
	for _, d := range proof.Days {
		notes = append(notes, d.Notes...)
	}
	return strings.Join(notes, "\n")
}

func hasID(ids ...string) func(cloud.Event) bool {
	return func(e cloud.Event) bool { return slices.Contains(ids, fmt.Sprint(e.Record["sys_id"])) }
}
