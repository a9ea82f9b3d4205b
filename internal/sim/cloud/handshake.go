package cloud

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/coder/websocket"
)

// Handshake is the first frame of a connection.
type Handshake struct {
	Version         int              `json:"version"`
	OID             string           `json:"oid"`
	InstallationKey string           `json:"iid"`
	Hostname        string           `json:"host_name"`
	Platform        string           `json:"platform"`
	Architecture    string           `json:"architecture"`
	Mapping         map[string]any   `json:"mapping"`
	Mappings        []map[string]any `json:"mappings"`
	Indexing        []map[string]any `json:"indexing"`
	SensorSeedKey   string           `json:"sensor_seed_key"`
	IsCompressed    bool             `json:"is_compressed"`
	DataFormat      string           `json:"data_format"`
	InstanceID      string           `json:"instance_id"`

	Raw []byte `json:"-"`
}

var (
	requiredKeys = []string{
		"version", "oid", "iid", "platform", "architecture", "mapping",
		"sensor_seed_key", "is_compressed", "data_format", "instance_id",
	}
	// platforms are a few of the real ones.
	platforms = []string{"json", "text", "xml", "cef", "aws", "gcp"}
)

func checkUpgrade(h http.Header) error {
	for _, name := range []string{"Origin", "Sec-WebSocket-Protocol", "Sec-WebSocket-Extensions"} {
		if h.Get(name) != "" {
			return fmt.Errorf("unexpected header %s", name)
		}
	}
	return nil
}

// parseHandshake returns as much as it could read, even with an error.
func parseHandshake(kind websocket.MessageType, frame []byte) (Handshake, error) {
	h := Handshake{Raw: frame}
	var keys map[string]json.RawMessage
	if err := errors.Join(json.Unmarshal(frame, &h), json.Unmarshal(frame, &keys)); err != nil {
		return h, err
	}
	for _, key := range requiredKeys {
		if keys[key] == nil || string(keys[key]) == "null" {
			return h, fmt.Errorf("no %s", key)
		}
	}
	switch {
	case kind != websocket.MessageText:
		return h, errors.New("not a text frame")
	case h.Version != 2:
		return h, fmt.Errorf("version is %d", h.Version)
	case h.DataFormat != "msgpack":
		return h, fmt.Errorf("data_format is %q", h.DataFormat)
	case h.InstanceID == "":
		return h, errors.New("instance_id is empty")
	}
	return h, nil
}

// refusal is the real cloud's error text for h, or empty if h is acceptable.
func (h Handshake) refusal() string {
	switch {
	case h.OID != OID || h.InstallationKey != InstallationKey:
		return "lc installation key not authorized"
	case h.SensorSeedKey == "":
		return "missing sensor seed key"
	case !slices.Contains(platforms, h.Platform):
		return "unknown lc platform: " + h.Platform
	}
	return ""
}
