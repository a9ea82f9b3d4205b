package usp

import (
	"net/url"
	"time"

	"github.com/google/uuid"

	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// Options are an adapter's client_options. A zero value means the default.
type Options struct {
	Identity         Identity      `json:"identity"`
	Platform         string        `json:"platform" help:"how LimaCharlie parses the events: json (required)"`
	SensorSeedKey    string        `json:"sensor_seed_key" help:"any text; with the OID it fixes the sensor's id (required)"`
	Hostname         string        `json:"hostname" help:"the sensor's name (default: this host's)"`
	Architecture     string        `json:"architecture" help:"accepted and ignored: always usp_adapter"`
	IsCompressed     bool          `json:"is_compressed" help:"gzip each message"`
	DestURL          string        `json:"dest_url" secret:"url" help:"a ws:// or wss:// URL to use instead of looking up the endpoint"`
	BufferOptions    BufferOptions `json:"buffer_options"`
	Proxy            Proxy         `json:"proxy"`
	LivenessTimeout  time.Duration `json:"liveness_timeout" help:"reconnect after this much silence (default 5m)"`
	ReconnectTimeout time.Duration `json:"reconnect_timeout" help:"limit on one attempt to connect (default: only its steps are limited)"`
	Mapping          Mapping       `json:"mapping"`
	Mappings         []Mapping     `json:"mappings" help:"several mappings, of which the first that matches applies; the keys are those of mapping"`
	Indexing         []Index       `json:"indexing"`
}

// Identity says which organization the events are for.
type Identity struct {
	OID             string `json:"oid" help:"the organization's id, a UUID (required)"`
	InstallationKey Secret `json:"installation_key" help:"the installation key's UUID, not its long base64 form (required)"`
}

// BufferOptions bound what the client holds while it waits for acks.
type BufferOptions struct {
	MaxBytes       int `json:"max_bytes" help:"bytes queued for LimaCharlie at which reading waits (default 16777216)"`
	BufferCapacity int `json:"buffer_capacity" help:"events queued for LimaCharlie at which reading waits (default 100000)"`
}

// Proxy is an HTTP proxy that tunnels with CONNECT. Without a URL, the usual
// proxy variables apply.
type Proxy struct {
	URL              string        `json:"url" secret:"url" help:"an HTTP proxy for the connection to LimaCharlie, without credentials"`
	Username         string        `json:"username" help:"for the proxy's Basic auth"`
	Password         Secret        `json:"password" help:"for the proxy's Basic auth"`
	HandshakeTimeout time.Duration `json:"handshake_timeout" help:"limit on the WebSocket upgrade (default 45s)"`
	ConnectTimeout   time.Duration `json:"connect_timeout" help:"limit on reaching the proxy (default 10s)"`
	ReadWriteTimeout time.Duration `json:"read_write_timeout" help:"limit on the CONNECT exchange (default 30s)"`
}

// Validate lists every problem with the options, one a line, each with its key.
func (o Options) Validate() error {
	var problems problem.List
	switch {
	case o.Identity.OID == "":
		problems.Addf("identity.oid", "missing oid: give the organization's id")
	case uuid.Validate(o.Identity.OID) != nil:
		problems.Addf("identity.oid", "must be the organization's id, which is a UUID")
	}
	if o.Identity.InstallationKey == "" {
		problems.Addf("identity.installation_key", "missing installation_key: give the key's UUID")
	}
	if o.Platform == "" {
		problems.Addf("platform", "missing platform: set it to json")
	}
	if o.SensorSeedKey == "" {
		problems.Addf("sensor_seed_key", "missing sensor seed key: give any text that stays the same, such as the adapter's type")
	}
	if o.DestURL != "" {
		u, err := url.Parse(o.DestURL)
		if err != nil || u.Host == "" || (u.Scheme != "ws" && u.Scheme != "wss") {
			problems.Addf("dest_url", "must be a whole URL that starts with wss:// or ws://")
		}
	}
	if o.BufferOptions.MaxBytes < 0 {
		problems.Addf("buffer_options.max_bytes", "must not be negative")
	}
	if o.BufferOptions.BufferCapacity < 0 {
		problems.Addf("buffer_options.buffer_capacity", "must not be negative")
	}
	problems.Merge("liveness_timeout", when.CheckDuration(o.LivenessTimeout))
	problems.Merge("reconnect_timeout", when.CheckDuration(o.ReconnectTimeout))
	problems.Merge("proxy", o.Proxy.validate())
	problems.Merge("", o.validateMappings())
	return problems.Err()
}

func (p Proxy) validate() error {
	var problems problem.List
	if p.URL != "" {
		proxy, err := network.ParseProxy(p.URL)
		switch {
		case err != nil || proxy.Scheme == "socks5":
			problems.Addf("url", "must be a URL such as http://proxy.example.com:3128")
		case proxy.User != nil:
			problems.Addf("url", "must not hold credentials: give them as username and password beside it")
		}
	}
	if (p.Username == "") != (p.Password == "") {
		problems.Addf("", "give both username and password, or neither")
	}
	problems.Merge("handshake_timeout", when.CheckDuration(p.HandshakeTimeout))
	problems.Merge("connect_timeout", when.CheckDuration(p.ConnectTimeout))
	problems.Merge("read_write_timeout", when.CheckDuration(p.ReadWriteTimeout))
	return problems.Err()
}
