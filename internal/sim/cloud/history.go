package cloud

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

const defaultHistoryPage = 1000

// history is what the cloud can be asked for again. It holds what Events
// returns, until a test makes it forget or alter something.
type history struct {
	sensors []sensor
	events  []storedEvent
}

type sensor struct {
	ID       string `json:"sid"`
	Key      string `json:"iid"`
	Hostname string `json:"hostname"`
}

type storedEvent struct {
	Event
	sensorID  string
	forgotten bool // It keeps its place, since a cursor is a position.
}

// sensorOf returns a connection's sensor, whose id follows from the seed key.
func sensorOf(h Handshake) sensor {
	sum := sha256.Sum256([]byte(h.OID + h.SensorSeedKey))
	id := fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
	return sensor{ID: id, Key: h.InstallationKey, Hostname: h.Hostname}
}

// add stores an event. A sensor appears with its first, and has the hostname of its latest.
func (h *history) add(from sensor, e Event) {
	if i := slices.IndexFunc(h.sensors, func(s sensor) bool { return s.ID == from.ID }); i >= 0 {
		h.sensors[i] = from
	} else {
		h.sensors = append(h.sensors, from)
	}
	if e.Time.IsZero() {
		e.Time = e.Arrived
	}
	h.events = append(h.events, storedEvent{Event: e, sensorID: from.ID})
}

// Forget drops the stored events that match from the history, although they
// were acknowledged, and returns how many. Events still returns them. match
// must not call the Cloud.
func (c *Cloud) Forget(match func(Event) bool) int {
	return c.changeHistory(match, func(e *storedEvent) { e.forgotten = true })
}

// Alter is like Forget, but sets fields in the records of the events that match.
func (c *Cloud) Alter(match func(Event) bool, fields map[string]any) int {
	return c.changeHistory(match, func(e *storedEvent) {
		record := map[string]any{}
		maps.Copy(record, e.Record)
		maps.Copy(record, fields)
		e.Record = record
	})
}

func (c *Cloud) changeHistory(match func(Event) bool, change func(*storedEvent)) (changed int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range c.history.events {
		e := &c.history.events[i]
		if !e.forgotten && match(e.Event) {
			change(e)
			changed++
		}
	}
	return changed
}

// serveSensors understands one selector, on the installation key.
func (c *Cloud) serveSensors(w http.ResponseWriter, r *http.Request) {
	if !c.admit(w, r, "sensor.list") {
		return
	}
	params := r.URL.Query()
	var key string
	if _, err := fmt.Sscanf(params.Get("selector"), "iid == %q", &key); err != nil {
		respond(w, http.StatusBadRequest, `{"error":"invalid selector"}`)
		return
	}
	c.mu.Lock()
	sensors, next := paginate(c.history.sensors, params.Get("continuation_token"), c.options.HistoryPage,
		func(s sensor) bool { return s.Key == key })
	c.mu.Unlock()
	respond(w, http.StatusOK, fmt.Sprintf(`{"sensors":%s,"continuation_token":%q}`, marshal(sensors), next))
}

// serveHistory gives a sensor's events in the order in which they arrived.
func (c *Cloud) serveHistory(w http.ResponseWriter, r *http.Request) {
	if !c.admit(w, r, "insight.evt.get") {
		return
	}
	params := r.URL.Query()
	c.mu.Lock()
	events, next := paginate(c.history.events, params.Get("cursor"), c.options.HistoryPage,
		c.options.historyFilter(r.PathValue("sid"), params))
	c.mu.Unlock()

	items := make([]map[string]any, len(events))
	for i, e := range events {
		items[i] = map[string]any{
			"event":   e.Record,
			"routing": map[string]any{"oid": OID, "sid": e.sensorID, "event_type": e.Type, "event_time": e.Time.UnixMilli()},
		}
	}
	respond(w, http.StatusOK, fmt.Sprintf(`{"events":%s,"next_cursor":%q}`, packedIfAsked(marshal(items), params), next))
}

func packedIfAsked(list []byte, params url.Values) string {
	if params.Get("is_compressed") != "true" {
		return string(list)
	}
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, _ = z.Write(list) // Writing to a buffer cannot fail.
	_ = z.Close()
	return string(marshal(packed.Bytes()))
}

func (o Options) historyFilter(sensorID string, params url.Values) func(storedEvent) bool {
	start, _ := strconv.ParseInt(params.Get("start"), 10, 64)
	end, _ := strconv.ParseInt(params.Get("end"), 10, 64)
	if o.HistoryIncludesEnd {
		end++
	}
	eventType := params.Get("event_type")
	return func(e storedEvent) bool {
		inRange := !e.Time.Before(time.Unix(start, 0)) && e.Time.Before(time.Unix(end, 0))
		return inRange && !e.forgotten && e.sensorID == sensorID && (eventType == "" || e.Type == eventType)
	}
}

// paginate returns a page of the items that match, and the cursor of the next.
func paginate[T any](items []T, cursor string, size int, match func(T) bool) (page []T, next string) {
	start, _ := strconv.Atoi(cursor) // The first page's is empty or "-".
	page = []T{}
	for i := max(0, start); i < len(items); i++ {
		if len(page) == cmp.Or(size, defaultHistoryPage) {
			return page, strconv.Itoa(i)
		}
		if match(items[i]) {
			page = append(page, items[i])
		}
	}
	return page, ""
}

func marshal(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
