package cloud

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/coder/websocket"
)

// connection is the cloud's end of one USP connection.
type connection struct {
	cloud  *Cloud
	socket *websocket.Conn

	// These belong to the goroutine that reads.
	decoder    decoder
	backoff    backoff
	swallowing bool
	sensor     sensor

	// The cloud's lock guards these.
	sequence  sequence
	unacked   uint64 // the latest message accepted since the last ack, or 0
	announced uint64 // the last Options.Window sent
}

func (c *Cloud) serveUSP(w http.ResponseWriter, r *http.Request) {
	if c.currentOptions().Down {
		http.Error(w, "no healthy upstream", http.StatusServiceUnavailable)
		return
	}
	c.violate("upgrade", checkUpgrade(r.Header))
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{OnPingReceived: c.countPing})
	if err != nil {
		return
	}
	socket.SetReadLimit(-1)

	ctx, stop := context.WithCancel(r.Context())
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer stop()
	helpers.Go(func() {
		<-ctx.Done()
		_ = socket.CloseNow()
	})

	k := &connection{cloud: c, socket: socket}
	if !k.greet() {
		return
	}
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.connections, k)
	}()
	helpers.Go(func() { k.ackPeriodically(ctx) })
	k.readMessages()
}

func (c *Cloud) countPing(context.Context, []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pings++
	return true
}

// greet answers the handshake. If it accepts, it lists the connection as open.
func (k *connection) greet() bool {
	c := k.cloud
	kind, frame, err := k.socket.Read(context.Background())
	if err != nil {
		return false
	}
	h, err := parseHandshake(kind, frame)
	c.violate("handshake", err)
	k.decoder.compressed = h.IsCompressed
	k.sensor = sensorOf(h)

	c.mu.Lock()
	c.handshakes = append(c.handshakes, h)
	refusal := cmp.Or(c.options.Refusal, h.refusal())
	if err != nil {
		refusal = "invalid handshake: " + err.Error()
	}
	if refusal == "" {
		k.sequence = c.newSequenceLocked(h.InstanceID)
		c.connections[k] = true
	}
	c.mu.Unlock()

	if refusal != "" {
		k.dismiss(refusal)
		return false
	}
	k.send(control{Verb: "rd"})
	return true
}

func (k *connection) readMessages() {
	var frame bytes.Buffer
	for {
		kind, reader, err := k.socket.Reader(context.Background())
		if err != nil {
			return
		}
		frame.Reset()
		if _, err := frame.ReadFrom(reader); err != nil {
			return
		}
		o := k.cloud.currentOptions()
		if o.MaxMessage > 0 && frame.Len() > o.MaxMessage {
			_ = k.socket.Close(websocket.StatusMessageTooBig, "")
			return
		}
		m, err := k.decoder.decode(kind, frame.Bytes(), o.Discard)
		k.cloud.violate("message", err)
		if err == nil && !k.receive(m, o) {
			return
		}
	}
}

// receive deals with one message, and reports whether the connection goes on.
func (k *connection) receive(m message, o Options) bool {
	c := k.cloud
	c.mu.Lock()
	err := k.sequence.received(m)
	c.mu.Unlock()
	c.violate("sequence", err)

	if k.swallowing {
		return true
	}
	if o.BytesPerSecond > 0 && !k.throttle(m.size, o.BytesPerSecond) {
		k.dismiss(fmt.Sprintf("over throughput of %d bytes/s for free tier, come back later", o.BytesPerSecond))
		return false
	}

	switch c.judge(m.Event, o) {
	case Store:
		c.keep(k.sensor, m.Event, o)
	case HangUp:
		return false
	case StoreAndHangUp:
		c.keep(k.sensor, m.Event, o)
		return false
	case Reconnect:
		k.send(control{Verb: "re"})
		fallthrough
	case Swallow:
		k.swallowing = true
		return true
	case BackOff:
		c.keep(k.sensor, m.Event, o)
		k.send(control{Verb: "bo", Seconds: 2})
	case TooLarge:
		c.mu.Lock()
		delete(k.sequence.checksums, m.Seq) // The client may send another payload in its place.
		c.mu.Unlock()
		k.dismiss("message is too large")
		return false
	case Reject:
		k.send(control{Verb: "error", Error: "failed to process event"})
	}

	c.mu.Lock()
	k.unacked = m.Seq
	c.mu.Unlock()
	if m.AckRequested {
		k.ack()
	}
	return true
}

func (c *Cloud) judge(e Event, o Options) Verdict {
	c.mu.Lock()
	c.judged++
	n := c.judged
	c.mu.Unlock()
	if o.Judge == nil {
		return Store
	}
	return o.Judge(n, e)
}

func (c *Cloud) keep(from sensor, e Event, o Options) {
	c.runRules(e, o)
	if o.Sink != nil && !o.Discard {
		o.Sink(e)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.count++
	if o.Sink == nil && !o.Discard {
		c.events = append(c.events, e)
		c.history.add(from, e)
	}
}
