//go:build live

package live

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/assume"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	"github.com/uspadapters/usp-adapters/usp"
)

func configOf(t *testing.T) servicenow.Config {
	if os.Getenv("LIVE_INSTANCE") == "" {
		t.Skip("set LIVE_INSTANCE, LIVE_USERNAME and LIVE_PASSWORD")
	}
	tier, _ := strconv.Atoi(os.Getenv("LIVE_TIER")) // Without it, all tiers are read.
	return servicenow.Config{
		Instance: os.Getenv("LIVE_INSTANCE"),
		Username: os.Getenv("LIVE_USERNAME"),
		Password: usp.Secret(os.Getenv("LIVE_PASSWORD")),
		Preset:   catalog.SecurityFull,
		Tier:     tier,
	}
}

func planOf(t *testing.T, config servicenow.Config) *plan.Plan {
	p, err := plan.Compile(settings.Convert[settings.Config](config), plan.Options{Purpose: plan.ToRead})
	expect.NoError(t, err)
	return p
}

// tally is a sink that keeps only ids and counts.
type tally struct {
	mu       sync.Mutex
	byType   map[string]int
	auditIDs map[string]int
	notices  []string
}

func (s *tally) Ship(_ context.Context, events []usp.Event, acked func(int)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, event := range events {
		var record struct {
			ID     string `json:"sys_id"`
			Feed   string `json:"feed"`
			Reason string `json:"reason"`
		}
		text, err := event.JSON()
		if err == nil {
			err = json.Unmarshal(text, &record)
		}
		if err != nil {
			return err
		}
		s.byType[event.Type]++
		switch event.Type {
		case "sys_audit", "secret_changes": // The preset splits the table between these.
			s.auditIDs[record.ID]++
		case catalog.GapEvent, catalog.MismatchEvent:
			s.notices = append(s.notices, record.Feed+": "+record.Reason)
		}
	}
	acked(len(events))
	return nil
}

// auditIDs asks for the rows of a range in the plainest way, without any of the adapter's code.
func auditIDs(t *testing.T, p *plan.Plan, from, to time.Time) (ids []string) {
	params := url.Values{
		"sysparm_query":  {"sys_created_on>=" + from.UTC().Format(time.DateTime) + "^sys_created_on<" + to.UTC().Format(time.DateTime)},
		"sysparm_fields": {"sys_id"},
		"sysparm_limit":  {"5000"},
	}
	address := p.Root.JoinPath("api/now/v2/table/sys_audit").String() + "?" + params.Encode()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	expect.NoError(t, err)
	request.SetBasicAuth(p.Username, string(p.Password))
	request.Header.Set("Accept", "application/json")
	response, err := http.DefaultClient.Do(request)
	expect.NoError(t, err)
	defer response.Body.Close()
	expect.Equal(t, "the status of the plain query", response.StatusCode, http.StatusOK)

	var page struct {
		Rows []struct {
			ID string `json:"sys_id"`
		} `json:"result"`
	}
	expect.NoError(t, json.NewDecoder(response.Body).Decode(&page))
	for _, row := range page.Rows {
		ids = append(ids, row.ID)
	}
	return ids
}

func TestTheLastHourArrivesOnce(t *testing.T) {
	config := configOf(t)
	now := time.Now()
	want := auditIDs(t, planOf(t, config), now.Add(-50*time.Minute), now.Add(-time.Minute))
	if len(want) == 0 {
		t.Fatal("sys_audit has no row to compare: change an incident, wait two minutes, and try again")
	}

	sink := &tally{byType: map[string]int{}, auditIDs: map[string]int{}}
	config.Sink, config.Once, config.Backfill, config.StateDir = sink, true, time.Hour, t.TempDir()
	for range 2 {
		a, err := servicenow.Start(t.Context(), config)
		expect.NoError(t, err)
		expect.NoError(t, a.Wait())
	}

	t.Logf("%d rows of sys_audit were compared; events by type: %v", len(want), sink.byType)
	for _, id := range want {
		expect.Equal(t, "arrivals of the row "+id, sink.auditIDs[id], 1)
	}
	expect.Equal(t, "gaps and mismatches", sink.notices, nil)
}

func TestNoAssumptionIsRefuted(t *testing.T) {
	session, err := planOf(t, configOf(t)).Connect(plan.Use{})
	expect.NoError(t, err)
	defer session.Close()
	results, err := assume.Check(t.Context(), session)
	expect.NoError(t, err)
	for _, result := range results {
		t.Logf("%s: %s: %s", result.Verdict, result.ID, result.Evidence)
		if result.Verdict == adapter.Refuted {
			t.Errorf("%s is refuted: %s", result.ID, result.Claim)
		}
	}
}
