package history

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tinylib/msgp/msgp"
	"go.uber.org/goleak"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/usp"
)

func TestMain(m *testing.M) {
	memnet.Install()
	goleak.VerifyTestMain(m)
}

var start = time.Date(1999, 3, 1, 0, 0, 0, 0, time.UTC)

func second(n int) time.Time { return start.Add(time.Duration(n) * time.Second) }

// world is a simulated cloud on fake time, and a client of its history.
type world struct {
	*testing.T
	*Client
	cloud *cloud.Cloud
	root  string
}

func inWorld(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, Client: New(cloud.OID, nil), cloud: cloud.New()}
		w.root = memnet.Serve(t, w.cloud)
		t.Setenv("LC_API_URL", w.root)
		t.Setenv("LC_JWT_URL", w.root+"/jwt")
		t.Setenv("LC_API_KEY", cloud.APIKey)
		t.Setenv("LC_UID", "")
		test(w)
	})
}

// ship sends n events from a host, one a second from start, each with its number as its id.
func (w *world) ship(hostname, eventType string, n int) {
	client, err := usp.Open(usp.Options{
		Identity: usp.Identity{OID: cloud.OID, InstallationKey: cloud.InstallationKey},
		Platform: "json", SensorSeedKey: hostname, Hostname: hostname, DestURL: "ws" + strings.TrimPrefix(w.root, "http") + "/usp",
	}, usp.Hooks{})
	w.equal("Open", err, nil)
	defer client.Close()
	events := make([]usp.Event, n)
	for i := range events {
		events[i] = usp.Event{Type: eventType, Time: second(i), Payload: msgp.AppendMapStrStr(nil, map[string]string{"id": fmt.Sprint(i)})}
	}
	w.equal("Ship", client.Ship(w.Context(), events, nil), nil)
	synctest.Wait()
}

func (w *world) sensors(hostname string) []Sensor {
	w.Helper()
	sensors, err := w.Sensors(w.Context(), cloud.InstallationKey, hostname)
	w.equal("Sensors", err, nil)
	return sensors
}

func (w *world) records(query Query) (records []string, err error) {
	err = w.Events(w.Context(), query, func(e Event) error {
		records = append(records, string(e.Record))
		return nil
	})
	return records, err
}

func (w *world) equal(what string, got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (w *world) expectError(err, class error, text string) {
	w.Helper()
	if !errors.Is(err, class) || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), cloud.InstallationKey) {
		w.Errorf("the error is %v, want %v with %q and without the key", err, class, text)
	}
}

func TestSensorsAreFoundByKeyAndHostnameOverAllPages(t *testing.T) {
	inWorld(t, func(w *world) {
		_, err := w.Sensors(w.Context(), cloud.InstallationKey, "")
		w.expectError(err, ErrNoSensor, "first event")
		w.cloud.Configure(func(o *cloud.Options) { o.HistoryPage = 1 })
		for _, hostname := range []string{"a", "b", "c"} {
			w.ship(hostname, "audit", 1)
		}
		all := w.sensors("")
		w.equal("all", len(all), 3)
		w.equal("by name", w.sensors("C"), all[2:])
		_, err = w.Sensors(w.Context(), cloud.InstallationKey, "d")
		w.expectError(err, ErrNoSensor, `["a" "b" "c"]`)
		_, err = w.Sensors(w.Context(), `" or iid != "`, "")
		w.expectError(err, adapter.ErrConfig, "UUID")
	})
}

func TestEventsAreExactlyThoseOfTheSensorTypeAndRange(t *testing.T) {
	for _, includesEnd := range []bool{false, true} {
		inWorld(t, func(w *world) {
			w.cloud.Configure(func(o *cloud.Options) { o.HistoryPage, o.HistoryIncludesEnd = 2, includesEnd })
			w.ship("ours", "audit", 9)
			w.ship("ours", "login", 9)
			w.ship("theirs", "audit", 9)
			query := Query{Sensors: w.sensors("ours"), Type: "audit", From: second(2), To: second(5)}
			var got, want []Event
			for n := 2; n < 5; n++ {
				want = append(want, Event{query.Sensors[0].ID, "audit", second(n), fmt.Appendf(nil, `{"id":"%d"}`, n)})
			}
			w.equal("Events", w.Events(w.Context(), query, func(e Event) error { got = append(got, e); return nil }), nil)
			w.equal("events", got, want)

			records, _ := w.records(Query{Sensors: w.sensors(""), From: second(2), To: second(5)})
			w.equal("of every sensor and type", len(records), 9)
			enough := errors.New("enough")
			w.expectError(w.Events(w.Context(), query, func(Event) error { return enough }), enough, "")
		})
	}
}

func TestWhatTheCloudDropsOrAltersShows(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ship("ours", "audit", 3)
		w.equal("forgotten", w.cloud.Forget(func(e cloud.Event) bool { return e.Record["id"] == "0" }), 1)
		w.equal("altered", w.cloud.Alter(func(e cloud.Event) bool { return e.Record["id"] == "2" }, map[string]any{"id": "two"}), 1)
		records, err := w.records(Query{Sensors: w.sensors(""), From: start, To: second(3)})
		w.equal("records", []any{records, err}, []any{[]string{`{"id":"1"}`, `{"id":"two"}`}, nil})
		w.equal("what had arrived", w.cloud.Events()[2].Record["id"], "2")
	})
}

func TestALongReadKeepsToTheRateLimitAndOutlastsALowerOneAndItsToken(t *testing.T) {
	for limit, refusals := range map[int]bool{500: false, 8: true} {
		inWorld(t, func(w *world) {
			w.cloud.Configure(func(o *cloud.Options) { o.HistoryPage, o.RequestsPerMinute = 1, limit })
			w.ship("ours", "audit", 520) // At 8 a minute, that takes more than a token's hour.
			records, err := w.records(Query{Sensors: w.sensors(""), From: start, To: second(520)})
			w.equal("read", []any{len(records), err, w.cloud.RateLimited() > 0}, []any{520, nil, refusals})
		})
	}
}

func TestAMissingKeyOrPermissionIsNamed(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Setenv("LC_API_KEY", "")
		_, err := w.Sensors(w.Context(), cloud.InstallationKey, "")
		w.expectError(err, adapter.ErrConfig, "set LC_API_KEY")
		w.Setenv("LC_API_KEY", cloud.APIKey)
		w.cloud.Configure(func(o *cloud.Options) { o.MissingPermission = "insight.evt.get" })
		_, err = w.records(Query{Sensors: []Sensor{{ID: "any"}}})
		w.expectError(err, adapter.ErrCredentials, "needs the permission insight.evt.get")
	})
}

func TestADamagedPageIsNeverTakenForAShortOne(t *testing.T) {
	item := fmt.Sprintf(`{"event":{"id":"0"},"routing":{"event_time":%d}}`, start.UnixMilli())
	packed := func(list string, cut int) string {
		var b bytes.Buffer
		z := gzip.NewWriter(&b)
		_, _ = z.Write([]byte(list))
		_ = z.Close()
		return `{"events":"` + base64.StdEncoding.EncodeToString(b.Bytes()[:b.Len()-cut]) + `"}`
	}
	for body, sound := range map[string]bool{
		packed("["+item+"]", 0):     true,
		packed("null", 0):           true,
		`{"events":[` + item + `]}`: true,
		`{"events":""}`:             true,

		packed("["+item+"]", 4):            false,
		packed("["+item, 0):                false,
		packed("{}", 0):                    false,
		`{"events":[{"event":{}}]}`:        false,
		`{"events":[],"next_cursor":"on"}`: false,
		`{}`:                               false,
		``:                                 false,
		`<html>`:                           false,
	} {
		inWorld(t, func(w *world) {
			w.Setenv("LC_API_URL", memnet.Serve(w, http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) { fmt.Fprint(rw, body) })))
			_, err := w.records(Query{Sensors: []Sensor{{ID: "any"}}, From: start, To: second(1)})
			if (err == nil) != sound {
				w.Errorf("%s gives %v", body, err)
			}
		})
	}
}
