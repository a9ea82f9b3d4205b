package cloud

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/coder/websocket"
)

// control is a frame from the cloud to the client.
type control struct {
	Verb    string `json:"v"`
	Seq     uint64 `json:"x,omitempty"`
	Window  uint64 `json:"win,omitempty"`
	Seconds int    `json:"dur,omitempty"`
	Error   string `json:"err,omitempty"`
}

// Send writes a control frame, which need not be valid, on every connection
// whose handshake was accepted.
func (c *Cloud) Send(frame string) {
	var meaning control
	_ = json.Unmarshal([]byte(frame), &meaning)
	for _, k := range c.openConnections() {
		k.write([]byte(frame), meaning)
	}
}

// Disconnect cuts those connections without a close frame.
func (c *Cloud) Disconnect() {
	for _, k := range c.openConnections() {
		_ = k.socket.CloseNow()
	}
}

func (c *Cloud) openConnections() []*connection {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.connections))
}

func (k *connection) send(frame control) {
	text, _ := json.Marshal(frame)
	k.write(text, frame)
}

// write ignores failure: the reader finds out too, and ends the connection.
func (k *connection) write(text []byte, meaning control) {
	k.cloud.mu.Lock()
	k.sequence.sent(meaning)
	k.cloud.mu.Unlock()
	_ = k.socket.Write(context.Background(), websocket.MessageText, text)
}

// dismiss sends an error and closes with a handshake. Cutting a TCP connection
// that has unread data would reset it, and could destroy the error on its way.
func (k *connection) dismiss(reason string) {
	text, _ := json.Marshal(control{Verb: "error", Error: reason})
	_ = k.socket.Write(context.Background(), websocket.MessageText, text)
	_ = k.socket.Close(websocket.StatusNormalClosure, "")
}

// ack covers all that was accepted, unless an earlier ack did.
func (k *connection) ack() {
	k.cloud.mu.Lock()
	seq, window := k.unacked, uint64(cmp.Or(k.cloud.options.Window, defaultWindow))
	announce := seq != 0 && window != k.announced
	if announce {
		k.announced = window
	}
	k.unacked = 0
	k.cloud.mu.Unlock()

	if seq != 0 {
		k.send(control{Verb: "ack", Seq: seq})
	}
	if announce {
		k.send(control{Verb: "fl", Window: window})
	}
}

func (k *connection) ackPeriodically(ctx context.Context) {
	for {
		select {
		case <-time.After(cmp.Or(k.cloud.currentOptions().AckPeriod, defaultAckPeriod)):
			k.ack()
		case <-ctx.Done():
			return
		}
	}
}
