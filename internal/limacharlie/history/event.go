package history

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/limacharlie/lcapi"
)

// Query selects stored events.
type Query struct {
	Sensors []Sensor
	Type    string    // empty for every type
	From    time.Time // included
	To      time.Time // not included
}

// Event is an event as LimaCharlie stores it.
type Event struct {
	SensorID string
	Type     string
	Time     time.Time
	Record   jsontext.Value // a JSON object, which the caller may keep
}

// Events calls visit for each event that the query selects, and holds only one
// page at a time. They come in no promised order, and one that was sent twice
// may come twice. Only a nil error means that all were visited. An error from
// visit ends the reading, and is returned as it is.
func (c *Client) Events(ctx context.Context, query Query, visit func(Event) error) error {
	for _, sensor := range query.Sensors {
		if err := c.eventsOf(ctx, sensor, query, visit); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) eventsOf(ctx context.Context, sensor Sensor, query Query, visit func(Event) error) error {
	failed := func(err error) error {
		return fmt.Errorf("read the events that LimaCharlie stores for the sensor %q: %w", sensor.Hostname, err)
	}
	route := c.route(sensor, query)
	err := eachPage(route, "cursor", func() (string, error) {
		var page page
		if err := c.session.Get(ctx, route, &page); err != nil {
			return "", failed(err)
		}
		for event, err := range page.events() {
			if err != nil {
				return "", failed(err)
			}
			if !query.selects(event) {
				continue
			}
			event.SensorID = sensor.ID
			if err := visit(event); err != nil {
				return "", err
			}
		}
		return page.Next, nil
	})
	if errors.Is(err, errStuck) {
		return failed(err)
	}
	return err
}

// route asks for the first page. Whether LimaCharlie includes the ends of a
// range is not documented, so it asks for a second more at each.
func (c *Client) route(sensor Sensor, query Query) lcapi.Route {
	params := url.Values{
		"start":         {strconv.FormatInt(max(0, query.From.Unix()-1), 10)},
		"end":           {strconv.FormatInt(query.To.Unix()+1, 10)},
		"cursor":        {"-"},
		"is_forward":    {"true"},
		"is_compressed": {"true"},
	}
	if query.Type != "" {
		params.Set("event_type", query.Type)
	}
	return lcapi.Route{
		Path:       "/insight/" + url.PathEscape(c.session.OID) + "/" + url.PathEscape(sensor.ID),
		Query:      params,
		Permission: "insight.evt.get, and the organization needs retention turned on",
	}
}

// selects trims the range. The type is left to LimaCharlie, which may store it in another case.
func (q Query) selects(event Event) bool {
	return !event.Time.Before(q.From) && event.Time.Before(q.To)
}
