package enrich

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	"github.com/uspadapters/usp-adapters/usp"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func offline(t *testing.T, store *state.Store) *Enricher {
	p, err := plan.Compile(settings.Config{Preset: catalog.SecurityFull, Logger: slog.New(slog.DiscardHandler)}, plan.Options{Purpose: plan.ToDescribe})
	expect.NoError(t, err)
	e, err := New(p, nil, store)
	expect.NoError(t, err)
	return e
}

func rowOf(t *testing.T, feed string, at time.Time, columns map[string]any) *row {
	payload, err := record.Pack(columns)
	expect.NoError(t, err)
	return &row{Event: &usp.Event{Type: feed, Time: at, Payload: payload}}
}

func asJSON(value []byte) string {
	var text bytes.Buffer
	_, _ = msgp.UnmarshalAsJSON(&text, value)
	return text.String()
}

func TestARequestIsJudgedByWhatItsParametersHeld(t *testing.T) {
	for _, tt := range []struct {
		url     string
		isGuest bool
		want    requestNote
	}{
		{"/a.do?any=Java%2553cript%253A1", false, requestNote{ScriptIn: "any"}},
		{"/logout_redirect.do?sysparm_url=//j%5c%5cjavascript%3a1&b=%20javascript:1", true, requestNote{ScriptIn: "b"}},
		{"/a_list.do?sysparm_query=javascript:gs.getUserID()", false, requestNote{}},
		{"/a.do?sysparm_query=javascript:1", true, requestNote{ScriptIn: "sysparm_query"}},
		{"/a.do?title=%3Cj:jelly%3E", true, requestNote{JellyIn: "title"}},
		{"/sys_ui_page.do?sys_ui_page.html=%3Cj:jelly%3E", false, requestNote{}},
		{"/xmlhttp.do?sysparm_processor=ChartDataProcessor&p=sys_user_token", false, requestNote{ReadsSecrets: true}},
		{"/nav_to.do?uri=sys_user_session_list.do", false, requestNote{}},
	} {
		expect.Equal(t, tt.url, describeRequest(tt.url, tt.isGuest), tt.want)
	}
}

// read returns the _usual of the last of some requests of one person.
func read(t *testing.T, e *Enricher, at time.Time, address string, pages, size int) string {
	var last *row
	for range pages {
		last = rowOf(t, "transactions", at, map[string]any{
			"sys_created_by": "jo", "remote_ip": address, "user_agent": "Mozilla/5.0", "url": "/api/now/table/task", "output_length": fmt.Sprint(size),
		})
		e.noteRequests(context.Background(), []*row{last})
	}
	return asJSON(last.value(usualKey))
}

func TestWhatIsUsualSurvivesARestart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	store, err := state.Open(path)
	expect.NoError(t, err)
	e := offline(t, store)
	expect.Equal(t, "much from the first network", read(t, e, noon, "192.0.2.1", 100, 800_000), "")
	e.SaveHabits()
	expect.NoError(t, errors.Join(store.Flush(), store.Close()))

	store, err = state.Open(path)
	expect.NoError(t, err)
	defer store.Close()
	e = offline(t, store)
	later := noon.AddDate(0, 0, 1)
	expect.Equal(t, "much from that network again", read(t, e, later, "192.0.2.99", 100, 800_000), "")
	expect.Equal(t, "little from a new one", read(t, e, later.Add(time.Hour), "203.0.113.1", 50, 9000), "")
	expect.Equal(t, "many small pages from there", read(t, e, later.Add(2*time.Hour), "203.0.113.1", 600, 9000), `{"new_network":true,"unusual_megabytes":5}`)
}

func TestAFloodOfNamesWashesOutNoHabit(t *testing.T) {
	h := newHabits()
	h.see(noon, 1, "kept")
	h.see(noon.AddDate(0, 0, 1), 1, "kept")
	for i := range 2 * mostHabits {
		h.see(noon.AddDate(0, 0, 2), 1, fmt.Sprint(i))
	}
	expect.Equal(t, "it is bounded, and kept", []bool{len(h.known) <= mostHabits, h.peek("kept").Days == 2}, []bool{true, true})
}

func TestAReleaseRanksAsItsWorstChangeAndOutlivesAKill(t *testing.T) {
	store, err := state.Open(filepath.Join(t.TempDir(), "state.db"))
	expect.NoError(t, err)
	defer store.Close()
	e, why := offline(t, store), cause.Cause{Kind: cause.UpdateSet, Name: "Leave", By: "sam", Release: "r1"}
	change := map[string]any{"kind": "added", "backdated": true}
	e.addToRelease(why, rowOf(t, "portal_widgets", noon, map[string]any{"sys_id": "1", "name": "Open", "public": "true", "_change": change}), false)
	e.addToRelease(why, rowOf(t, "login_scripts", noon, map[string]any{"sys_id": "2", "name": "Hook", "_change": change}), false)
	e.addToRelease(why, rowOf(t, "business_rules", noon, map[string]any{"sys_id": "3", "name": "Plain", "_change": change}), false)
	e.saveReleases()
	expect.Equal(t, "events while it may go on", len(e.Releases(false, noon).Events), 0)

	e = offline(t, store)
	batch := e.Releases(true, noon)
	expect.Text(t, "the event", asJSON(batch.Events[0].Payload), `"changes":3,"priority":8,"worst":"sam added the login script Hook".*widget Open public`)
	batch.Release()
	expect.Equal(t, "events after its ack", len(offline(t, store).Releases(true, noon).Events), 0)
}
