package usp

import (
	"context"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// The verbs of control messages.
const (
	verbReady     = "rd"
	verbAck       = "ack"
	verbFlow      = "fl"
	verbBackOff   = "bo"
	verbReconnect = "re"
	verbError     = "error"
)

// control is a message from the cloud, which leaves out zero values.
type control struct {
	Verb    string  `json:"v"`
	Seq     uint64  `json:"x"`
	Window  uint64  `json:"win"`
	Seconds float64 `json:"dur"`
	Error   string  `json:"err"`
}

// conn is one WebSocket connection.
type conn struct {
	ws     *websocket.Conn
	socket *socket
	alive  signal // raised by any message, ping or pong

	stopFlushing context.CancelFunc
	flushed      chan struct{}
}

func (c *conn) start(ws *websocket.Conn) {
	ctx, cancel := context.WithCancel(context.Background())
	c.ws = ws
	c.stopFlushing = cancel
	c.flushed = make(chan struct{})
	ws.SetReadLimit(16 << 20) // An error report may quote a whole record.
	go func() {
		defer close(c.flushed)
		_ = c.socket.flush(ctx)
		// A write fails when the cloud hangs up, and its reason may still be unread.
		// After a moment for that, closing the socket makes the reader report the failure.
		_ = when.Sleep(ctx, time.Second)
		_ = c.socket.Close()
	}()
}

// read returns the next control message. One that does not parse has no verb.
func (c *conn) read(ctx context.Context) (control, error) {
	_, text, err := c.ws.Read(ctx)
	if err != nil {
		return control{}, err
	}
	c.alive.raise()
	var message control
	if json.Unmarshal(text, &message, jsontext.AllowInvalidUTF8(true)) != nil {
		return control{}, nil //nolint:nilerr // To be treated like any unknown verb.
	}
	return message, nil
}

// write sends each message of a chunk as a frame, and all of them in one piece.
// It returns once that piece is being written, so at most two are ever held.
func (c *conn) write(ctx context.Context, messages chunk, compress func([]byte) []byte) error {
	c.socket.hold()
	start := 0
	for _, end := range messages.ends {
		// The socket never blocks, and watching a context costs CPU for each frame.
		if c.ws.Write(context.Background(), websocket.MessageBinary, compress(messages.data[start:end])) != nil {
			// The connection is closed, and it is for the reader to say why.
			<-ctx.Done()
			return context.Cause(ctx)
		}
		start = end
	}
	return c.socket.release(ctx)
}

// close sends an empty close frame, and gives the cloud a moment to answer.
func (c *conn) close() {
	giveUp := time.AfterFunc(2*time.Second, func() { _ = c.socket.Close() })
	defer giveUp.Stop()
	_ = c.ws.Close(websocket.StatusNoStatusRcvd, "")
	c.drop()
}

// drop cuts the connection.
func (c *conn) drop() {
	_ = c.ws.CloseNow()
	c.stopFlushing()
	<-c.flushed
}
