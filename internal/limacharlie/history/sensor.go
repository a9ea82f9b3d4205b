package history

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/google/uuid"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/limacharlie/lcapi"
)

// ErrNoSensor means that the organization has no sensor of the adapter's. That
// proves no event missing: the key or the hostname may have changed.
var ErrNoSensor = errors.New("LimaCharlie has no sensor")

// Sensor is where LimaCharlie keeps the events of an adapter.
type Sensor struct {
	ID       string `json:"sid"`
	Hostname string `json:"hostname"`
}

// Sensors returns the sensors that have this installation key and, since
// adapters can share a key, this hostname. An empty hostname matches all, which
// suits an adapter whose mapping splits its events among sensors.
func (c *Client) Sensors(ctx context.Context, installationKey, hostname string) ([]Sensor, error) {
	all, err := c.sensorsWithKey(ctx, installationKey)
	if err != nil {
		return nil, fmt.Errorf("list LimaCharlie's sensors: %w", err)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%w with this installation key: one appears with the adapter's first event", ErrNoSensor)
	}
	var matching []Sensor
	var others []string
	for _, sensor := range all {
		if hostname == "" || strings.EqualFold(sensor.Hostname, hostname) {
			matching = append(matching, sensor)
		} else if len(others) < 10 {
			others = append(others, sensor.Hostname)
		}
	}
	if len(matching) == 0 {
		return nil, fmt.Errorf("%w named %q: set client_options.hostname to the adapter's; those with its installation key include %q", ErrNoSensor, hostname, others)
	}
	return matching, nil
}

func (c *Client) sensorsWithKey(ctx context.Context, installationKey string) ([]Sensor, error) {
	key, err := uuid.Parse(installationKey) // Other text could change the selector's meaning.
	if err != nil {
		return nil, adapter.Mark(adapter.ErrConfig, errors.New("client_options.identity.installation_key must be the key's UUID"))
	}
	route := lcapi.Route{
		Path:       "/sensors/" + url.PathEscape(c.session.OID),
		Query:      url.Values{"selector": {`iid == "` + key.String() + `"`}},
		Permission: "sensor.list, and insight.evt.get for the events",
		Secret:     key.String(),
	}
	var sensors []Sensor
	err = eachPage(route, "continuation_token", func() (string, error) {
		var page struct {
			Sensors []Sensor `json:"sensors"`
			Next    string   `json:"continuation_token"`
		}
		err := c.session.Get(ctx, route, &page)
		sensors = append(sensors, page.Sensors...)
		return page.Next, err
	})
	if err != nil {
		return nil, err
	}
	return sensors, nil
}
