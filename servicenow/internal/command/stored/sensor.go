// Package stored takes an adapter's config, and gives the events that LimaCharlie stores of it. It never asks the instance.
package stored

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/limacharlie/history"
	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/usp"
)

// NewClient returns one for the adapter's organization.
func NewClient(options *usp.Options) (*history.Client, error) {
	proxy, err := ProxyOf(options)
	return history.New(options.Identity.OID, proxy), err
}

// ProxyOf returns the one through which the adapter reaches LimaCharlie, or nil for what the proxy variables say.
func ProxyOf(options *usp.Options) (*url.URL, error) {
	return network.ParseProxyLogin(options.Proxy.URL, options.Proxy.Username, string(options.Proxy.Password))
}

// Hostname returns the name by which the adapter's sensor is found. Without one, every sensor of the key is read.
func Hostname(options *usp.Options) string {
	mapsToManySensors := options.Mapping.SensorKeyPath != "" || options.Mapping.SensorHostnamePath != ""
	if mapsToManySensors {
		return ""
	}
	ofHost, _ := os.Hostname()
	return cmp.Or(options.Hostname, ofHost)
}

// IsReshaped reports whether a mapping has LimaCharlie store a feed's events in
// some other form, or under another type or time, in which they would seem missing.
func IsReshaped(options *usp.Options, f *plan.Feed) bool {
	m := options.Mapping
	movesTime := m.EventTimePath != "" && m.EventTimePath != f.TimeField
	movesType := m.EventTypePath != ""
	parses := m.EventsPath != "" || m.ParsingRE != "" || len(m.ParsingGrok) > 0
	rewrites := len(m.Transform) > 0 || len(m.Mappings) > 0 || len(options.Mappings) > 0
	dropsID := slices.Contains(m.DropFields, f.IDField)
	return movesTime || movesType || parses || rewrites || dropsID
}

// Source is the events of one adapter.
type Source struct {
	plan    *plan.Plan
	client  *history.Client
	sensors []history.Sensor
}

// Open signs in, and finds the adapter's sensors.
func Open(ctx context.Context, p *plan.Plan) (*Source, error) {
	options := &p.ClientOptions
	client, err := NewClient(options)
	if err != nil {
		return nil, err
	}
	key := string(options.Identity.InstallationKey)
	sensors, err := client.Sensors(ctx, key, Hostname(options))
	if errors.Is(err, history.ErrNoSensor) && options.Hostname == "" {
		// The sensor has the name of the adapter's host, and a responder works on another.
		if all, _ := client.Sensors(ctx, key, ""); len(all) == 1 {
			sensors, err = all, nil
		}
	}
	if errors.Is(err, history.ErrNoSensor) {
		err = adapter.Mark(adapter.ErrConfig, err)
	}
	return &Source{plan: p, client: client, sensors: sensors}, err
}

// Sensors returns those that hold the adapter's events.
func (s *Source) Sensors() []history.Sensor { return s.sensors }
