package stored

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	"github.com/uspadapters/usp-adapters/usp"
)

func TestMain(m *testing.M) {
	memnet.Install()
	m.Run()
}

// world is a simulated cloud on fake time.
type world struct {
	*testing.T
	options usp.Options
	// asked are the types of event, and failing those that get an error.
	asked, failing []string
}

func inWorld(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		w, simulated := &world{T: t}, cloud.New()
		root := memnet.Serve(t, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			eventType := r.URL.Query().Get("event_type")
			if eventType != "" && !slices.Contains(w.asked, eventType) {
				w.asked = append(w.asked, eventType)
			}
			if slices.Contains(w.failing, eventType) {
				rw.WriteHeader(http.StatusBadGateway)
				return
			}
			simulated.ServeHTTP(rw, r)
		}))
		t.Setenv("LC_API_URL", root)
		t.Setenv("LC_JWT_URL", root+"/jwt")
		t.Setenv("LC_API_KEY", cloud.APIKey)
		t.Setenv("LC_UID", "")
		w.options = usp.Options{
			Identity: usp.Identity{OID: cloud.OID, InstallationKey: cloud.InstallationKey},
			Platform: "json", SensorSeedKey: "test", DestURL: "ws" + strings.TrimPrefix(root, "http") + "/usp",
		}
		test(w)
	})
}

// ship sends an event of some time ago, from a host that is not this one.
func (w *world) ship(hostname, eventType string, ago time.Duration, record map[string]string) {
	options := w.options
	options.Hostname, options.SensorSeedKey = hostname, hostname
	client, err := usp.Open(options, usp.Hooks{})
	expect.NoError(w, err)
	defer client.Close()
	event := usp.Event{Type: eventType, Time: time.Now().Add(-ago), Payload: msgp.AppendMapStrStr(nil, record)}
	expect.NoError(w, client.Ship(w.Context(), []usp.Event{event}, nil))
	synctest.Wait()
}

func (w *world) open() (*Source, error) {
	p, err := plan.ResolveCloud(w.Context(), settings.Config{Name: "acme", Preset: catalog.Security, ClientOptions: w.options})
	expect.NoError(w, err)
	return Open(w.Context(), p)
}

// lastDay copies the events of some types.
func (w *world) lastDay(types ...string) (lines string, copied Copied) {
	source, err := w.open()
	expect.NoError(w, err)
	var out strings.Builder
	copied, err = source.Copy(w.Context(), &out, Request{
		Span:     when.Span{From: time.Now().Add(-when.Day), To: time.Now()},
		Needs:    func(eventType string) bool { return slices.Contains(types, eventType) },
		Progress: func(float64) {},
	})
	expect.NoError(w, err)
	return out.String(), copied
}

var anyRecord = map[string]string{"sys_id": "1"}

func TestOnlyTheNeededTypesAndTimesAreRead(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ship("collector", "sys_audit", time.Hour, anyRecord)
		w.ship("collector", "sys_audit", 2*when.Day, anyRecord)
		w.ship("collector", "login_events", time.Hour, anyRecord)
		lines, copied := w.lastDay("sys_audit")
		expect.Equal(w, "lines", lines, `{"event_type":"sys_audit","time":"1999-12-31T23:00:00Z","adapter":"acme","record":{"sys_id":"1"}}`+"\n")
		expect.Equal(w, "the outcome", copied, Copied{Events: 1})
		expect.Equal(w, "types asked for", w.asked, []string{"sys_audit"})
	})
}

func TestAFeedOfALargerPresetIsReadToo(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ship("collector", "api_keys", time.Hour, anyRecord)
		_, copied := w.lastDay("api_keys")
		expect.Equal(w, "events", copied.Events, 1)
	})
}

func TestATypeThatFailsIsNamedAndTheOthersAreRead(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ship("collector", "login_events", time.Hour, anyRecord)
		w.failing = []string{"sys_audit"}
		_, copied := w.lastDay("sys_audit", "login_events")
		expect.Equal(w, "events", copied.Events, 1)
		expect.Text(w, "gaps", fmt.Sprint(copied.Gaps), `^\[sys_audit could not be read past its first 0 events: .*502`)

		var saved strings.Builder
		expect.NoError(w, MarkIncomplete(&saved, copied.Gaps))
		reader := export.Reader{Skip: func(int, error) {}}
		expect.Text(w, "what a later reader says", fmt.Sprint(reader.Read(strings.NewReader(saved.String()))), "could not be read from LimaCharlie")
	})
}

func TestOfSeveralSensorsNoneIsGuessed(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ship("production", "sys_audit", time.Hour, anyRecord)
		w.ship("staging", "sys_audit", time.Hour, anyRecord)
		_, err := w.open()
		expect.Text(w, "the error", fmt.Sprint(err), "hostname")
		w.options.Hostname = "staging"
		_, copied := w.lastDay("sys_audit")
		expect.Equal(w, "events", copied.Events, 1)
	})
}

func TestAnOldCaseIsFoundAndReadFromBeforeItsStart(t *testing.T) {
	inWorld(t, func(w *world) {
		now := time.Now()
		opened := now.Add(-61 * when.Day).UTC()
		w.ship("collector", catalog.CaseEvent, 60*when.Day, map[string]string{"case": "c1", "opened": opened.Format(time.RFC3339)})
		source, err := w.open()
		expect.NoError(w, err)

		span, err := source.SpanOfCase(w.Context(), "c1", now)
		expect.NoError(w, err)
		expect.Equal(w, "its ends", []time.Duration{now.Sub(span.From), now.Sub(span.To)}, []time.Duration{68 * when.Day, 30 * when.Day})
		span, err = source.SpanOfCase(w.Context(), "c2", now)
		expect.NoError(w, err)
		expect.Equal(w, "another case's", span, when.Span{})
	})
}
