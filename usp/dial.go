package usp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/uspadapters/usp-adapters/internal/network"
)

// The refusals that trying again cannot cure.
var (
	// ErrIdentity means that LimaCharlie does not accept the OID or the installation key.
	ErrIdentity = errors.New("LimaCharlie refused client_options.identity")
	// ErrOptions means that LimaCharlie does not accept some other option.
	ErrOptions = errors.New("LimaCharlie refused client_options")
	// ErrProxyLogin means that the proxy does not accept its username and
	// password. A client stops at the third such refusal in a row.
	ErrProxyLogin = network.ErrProxyLogin
)

// header opens every connection.
type header struct {
	Version       int       `json:"version"`
	OID           string    `json:"oid"`
	IID           string    `json:"iid"`
	Hostname      string    `json:"host_name,omitempty"`
	Platform      string    `json:"platform"`
	Architecture  string    `json:"architecture"`
	Mapping       Mapping   `json:"mapping"`
	Mappings      []Mapping `json:"mappings,omitempty"`
	SensorSeedKey string    `json:"sensor_seed_key"`
	IsCompressed  bool      `json:"is_compressed"`
	DataFormat    string    `json:"data_format"`
	InstanceID    string    `json:"instance_id"`
	Indexing      []Index   `json:"indexing,omitempty"`
}

// dialer opens the connections of one client. They share an instance id, which
// tells the cloud that the sequence numbers continue.
type dialer struct {
	options     Options
	transport   *http.Transport
	header      []byte
	endpoint    string // empty until it has been looked up
	proxyLogins network.ProxyLogins
}

func newDialer(o Options) (*dialer, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	hostname, _ := os.Hostname() // The header may go without one.
	text, err := json.Marshal(header{
		Version: 2, OID: o.Identity.OID, IID: string(o.Identity.InstallationKey),
		Hostname: cmp.Or(o.Hostname, hostname), Platform: o.Platform, Architecture: "usp_adapter",
		Mapping: o.Mapping, Mappings: o.Mappings, Indexing: o.Indexing,
		SensorSeedKey: o.SensorSeedKey, IsCompressed: o.IsCompressed,
		DataFormat: "msgpack", InstanceID: uuid.NewString(),
	}, json.Deterministic(true))
	if err != nil {
		return nil, fmt.Errorf("encode the handshake: %w", err)
	}
	transport, err := o.Proxy.transport()
	if err != nil {
		return nil, err
	}
	transport.DisableKeepAlives = true
	return &dialer{options: o, transport: transport, header: text, endpoint: o.DestURL}, nil
}

// dial returns a connection on which the cloud has accepted the header, and
// the message by which it did so.
func (d *dialer) dial(ctx context.Context) (*conn, control, error) {
	defer d.transport.CloseIdleConnections() // Or net/http would go on dialing for a request that has given up.
	if limit := d.options.ReconnectTimeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	if d.endpoint == "" {
		if err := d.lookUp(ctx); err != nil {
			return nil, control{}, fmt.Errorf("look up the organization's endpoint: %w", err)
		}
	}
	c, err := d.upgrade(ctx)
	if err != nil {
		return nil, control{}, err
	}
	answer, err := d.handshake(ctx, c)
	if err != nil {
		c.drop()
		return nil, control{}, err
	}
	return c, answer, nil
}

func (d *dialer) lookUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	address := network.LimaCharlieAPI() + "/orgs/" + url.PathEscape(d.options.Identity.OID) + "/url"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := network.Client(d.transport).Do(request)
	d.proxyLogins.Record(err)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("HTTP %s; if this lasts, check client_options.identity.oid", response.Status)
	}
	var site struct {
		URL *struct {
			WSS string `json:"lc_wss"`
		} `json:"url"`
	}
	if err := json.UnmarshalRead(io.LimitReader(response.Body, 1<<20), &site); err != nil || site.URL == nil {
		return errors.New("the answer is not LimaCharlie's; is a proxy in the way?")
	}
	if site.URL.WSS == "" {
		return fmt.Errorf("%w: site url for org not found; check the oid", ErrIdentity)
	}
	d.endpoint = "wss://" + site.URL.WSS + "/usp"
	return nil
}

func (d *dialer) upgrade(ctx context.Context) (*conn, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(d.options.Proxy.HandshakeTimeout, 45*time.Second))
	defer cancel()
	c := &conn{socket: &socket{filled: make(signal, 1), emptied: make(signal, 1)}, alive: make(signal, 1)}
	ws, _, err := websocket.Dial(ctx, d.endpoint, &websocket.DialOptions{ //nolint:bodyclose // The library owns the body.
		HTTPClient:     network.Client(upgrader{d.transport, c.socket}),
		OnPingReceived: func(context.Context, []byte) bool { c.alive.raise(); return true },
		OnPongReceived: func(context.Context, []byte) { c.alive.raise() },
	})
	d.proxyLogins.Record(err)
	if err != nil {
		return nil, network.Cause(err)
	}
	c.start(ws)
	return c, nil
}

func (d *dialer) handshake(ctx context.Context, c *conn) (control, error) {
	ctx, cancel := context.WithTimeout(ctx, 25*time.Second)
	defer cancel()
	if err := c.ws.Write(ctx, websocket.MessageText, d.header); err != nil {
		return control{}, fmt.Errorf("send the handshake: %w", err)
	}
	answer, err := c.read(ctx)
	if err != nil {
		return control{}, fmt.Errorf("wait for the answer to the handshake: %w", err)
	}
	switch answer.Verb {
	case verbReady, verbFlow, verbBackOff, verbAck:
		return answer, nil
	case verbError:
		return control{}, classifyRefusal(d.maskKey(answer.Error))
	}
	return control{}, fmt.Errorf("the handshake was answered with %q", answer.Verb)
}

// maskKey masks the installation key in text that came from the cloud.
func (d *dialer) maskKey(text string) string {
	key := d.options.Identity.InstallationKey
	return strings.ReplaceAll(text, string(key), key.String())
}

// classifyRefusal goes by the text, because the protocol has no error codes. Unknown
// text is worth another try.
func classifyRefusal(text string) error {
	if strings.Contains(text, "installation key not authorized") {
		return fmt.Errorf("%w: %s: give the UUID of an installation key (not its long base64 form) that exists in this oid's organization", ErrIdentity, text)
	}
	for _, fault := range []string{
		"missing sensor seed key", "unknown lc platform", "invalid timezone", "only one of regex or grok", "too many indexing desc",
	} {
		if strings.Contains(text, fault) {
			return fmt.Errorf("%w: %s", ErrOptions, text)
		}
	}
	return fmt.Errorf("the handshake was refused: %s", text)
}

// Verify connects, completes the handshake and hangs up. It sends no event, so
// no sensor appears.
func Verify(ctx context.Context, o Options) error {
	d, err := newDialer(o)
	if err != nil {
		return err
	}
	c, _, err := d.dial(ctx)
	if err != nil {
		return err
	}
	c.close()
	return nil
}
