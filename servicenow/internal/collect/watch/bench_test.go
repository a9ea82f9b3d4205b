package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestMain(m *testing.M) { feedtest.Main(m) }

// The defaults of the settings.
const (
	lateness        = 65 * time.Minute
	compareInterval = 6 * time.Hour
)

var longAgo = time.Date(1995, 5, 5, 0, 0, 0, 0, time.UTC)

// bench is one watch on a simulated instance.
type bench struct {
	*feedtest.Bench
	table  string
	store  *state.Store
	feed   *watcher
	adjust func(*Options) // changes the options at each start
}

func onTable(t *testing.T, table string, test func(b *bench)) {
	t.Helper()
	feedtest.Run(t, func(inner *feedtest.Bench) {
		inner.Config.MaxConcurrentRequests = 1 // So that requests come in one order.
		inner.Config.Feeds = []settings.Feed{{Table: table, Watch: true}}
		inner.Instance.CreateTable(table, "name", "value", "sys_updated_on", "sys_mod_count")
		inner.Intercept(nil)
		test(&bench{Bench: inner, table: table, store: state.InMemory(), adjust: func(*Options) {}})
	})
}

func onThings(t *testing.T, test func(b *bench)) {
	t.Helper()
	onTable(t, "u_thing", test)
}

func (b *bench) settings() *settings.Feed { return &b.Config.Feeds[0] }

// start makes the feed anew, with what the store remembers.
func (b *bench) start() {
	b.Helper()
	parts := b.PartsOf(b.settings().Name, b.store)
	var err error
	parts.Enricher, err = enrich.New(parts.Session.Plan, parts.Session.Source, nil)
	expect.NoError(b, err)
	feed, err := New(parts)
	expect.NoError(b, err)
	b.feed, _ = feed.(*watcher)
	b.adjust(&b.feed.options)
}

// learn starts the feed, lets it learn the table, and lets enough time pass that its start excuses nothing.
func (b *bench) learn() {
	b.Helper()
	b.start()
	b.poll()
	b.pollAfter(2 * time.Hour)
	b.expectEvents("of learning")
	b.TakeRequests()
}

// tryPoll polls for as long as the feed has more to do at once.
func (b *bench) tryPoll(ctx context.Context) (kind.Result, error) {
	for range 1000 {
		result, err := b.feed.Poll(ctx, true)
		if err = cmp.Or(err, result.LookBackErr); err != nil || !result.HasMore {
			return result, err
		}
	}
	return kind.Result{}, errors.New("the feed never runs out of work")
}

func (b *bench) poll() kind.Result {
	b.Helper()
	result, err := b.tryPoll(b.Context())
	expect.NoError(b, err)
	return result
}

func (b *bench) pollAfter(wait time.Duration) kind.Result {
	b.Helper()
	time.Sleep(wait)
	return b.poll()
}

// step makes one pass, which takes at most one step of a comparison.
func (b *bench) step(mayLookBack bool) kind.Result {
	b.Helper()
	result, err := b.feed.Poll(b.Context(), mayLookBack)
	expect.NoError(b, cmp.Or(err, result.LookBackErr))
	return result
}

// saved returns the watch's place, as the store has it.
func (b *bench) saved() state.Watch {
	b.Helper()
	saved, err := b.store.Watch(b.feed.options.Key)
	expect.NoError(b, err)
	return *saved
}

// storedKeys returns those of all rows that the store has, with any that are set aside.
func (b *bench) storedKeys() (keys []string) {
	expect.NoError(b, b.store.EachWatchedID(b.feed.options.Key, "", func(key string) bool {
		keys = append(keys, key)
		return true
	}))
	return keys
}

// insert adds a row that has never been updated, and returns its id.
func (b *bench) insert(name string, at time.Time, more ...sim.Row) string {
	row := sim.Row{"name": name, "value": "old", "sys_mod_count": "0"}
	for _, columns := range more {
		maps.Copy(row, columns)
	}
	return b.Instance.Insert(b.table, at, row)["sys_id"]
}

// fill adds old rows named "row 0" and so on. Their ids rise, and spread evenly over the buckets.
// So do their times, a second apart.
func (b *bench) fill(n int, more ...sim.Row) (ids []string) {
	for i := range n {
		id := fmt.Sprintf("%04x%028x", i*0x10000/n, i)
		at := longAgo.Add(time.Duration(i+1) * time.Second)
		ids = append(ids, b.insert(fmt.Sprint("row ", i), at, append(more, sim.Row{"sys_id": id})...))
	}
	return ids
}

var newValue = sim.Row{"value": "new"}

func (b *bench) update(id string, at time.Time) { b.Instance.Update(b.table, id, at, newValue) }
func (b *bench) editSilently(id string)         { b.Instance.EditSilently(b.table, id, newValue) }

func (b *bench) hideColumn(name string, isHidden bool) {
	b.Instance.Configure(func(o *sim.Options) { o.HiddenFields = map[string]bool{b.table + "." + name: isHidden} })
}

// shipped is the part of an event that the watch adds.
type shipped struct {
	Change struct {
		Kind      string         `json:"kind"`
		Previous  map[string]any `json:"previous"`
		Backdated bool           `json:"backdated"`
		Returned  bool           `json:"returned"`
		Made      string         `json:"made"`
	} `json:"_change"`
	Count    int    `json:"count"`
	Question string `json:"_question"`
	Script   struct {
		Newly map[string]bool `json:"newly"`
	} `json:"_script"`
}

func (b *bench) parse(e feedtest.Event) (s shipped) {
	b.Helper()
	expect.NoError(b, json.Unmarshal([]byte(e.JSON), &s))
	return s
}

// onlyEvent returns the one event that has shipped since the last look.
func (b *bench) onlyEvent() feedtest.Event {
	b.Helper()
	events := b.TakeEvents()
	if len(events) != 1 {
		b.Fatalf("got %d events, want one: %v", len(events), events)
	}
	return events[0]
}

// takeEvents describes those since the last look, in order of text, as in "changed row 7 backdated".
func (b *bench) takeEvents() (described []string) {
	for _, e := range b.TakeEvents() {
		s := b.parse(e)
		words := []string{s.Change.Kind, e.Columns["name"]}
		switch e.Type {
		case catalog.GapEvent:
			words = []string{e.Columns["reason"]}
		case catalog.MismatchEvent:
			words = []string{e.Columns["reason"], fmt.Sprint(s.Count)}
		}
		if s.Change.Backdated {
			words = append(words, "backdated")
		}
		if s.Change.Returned {
			words = append(words, "returned")
		}
		described = append(described, strings.Join(words, " "))
	}
	slices.Sort(described)
	return described
}

func (b *bench) expectEvents(what string, want ...string) {
	b.Helper()
	expect.Equal(b, "the events "+what, b.takeEvents(), want)
}

// expectCost checks the requests since the last look, and the rows in their answers.
func (b *bench) expectCost(what string, maxRequests, maxRows int) {
	b.Helper()
	if requests, rows := b.TakeCost(); requests > maxRequests || rows > maxRows {
		b.Errorf("%s took %d requests for %d rows, and may take %d for %d", what, requests, rows, maxRequests, maxRows)
	}
}
