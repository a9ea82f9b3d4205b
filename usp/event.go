package usp

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/tinylib/msgp/msgp"
)

// Event is one record on its way to LimaCharlie.
type Event struct {
	Type    string
	Time    time.Time
	Payload []byte // the record, as one MessagePack map
}

// JSON returns the event's record as a JSON object.
func (e Event) JSON() ([]byte, error) {
	var text bytes.Buffer
	if _, err := msgp.UnmarshalAsJSON(&text, e.Payload); err != nil {
		return nil, fmt.Errorf("read the record of a %s event: %w", e.Type, err)
	}
	return text.Bytes(), nil
}

// describe names the event for the log, without its record.
func (e Event) describe() string {
	return fmt.Sprintf("a %s event of %s, %d bytes", e.Type, e.Time.UTC().Format(time.RFC3339), len(e.Payload))
}

// appendMessage appends the event as a data message. As in the vendor's
// client, zero values are left out and integers are 64 bits wide.
func (e *Event) appendMessage(b []byte, seq uint64, wantAck bool) []byte {
	const emptyMap, uint64Tag = 0x80, 0xcf
	header := len(b)
	b = append(b, emptyMap)
	key := func(name string) {
		b[header]++ // The header of a small map holds its number of keys.
		b = msgp.AppendString(b, name)
	}
	key("x")
	b = binary.BigEndian.AppendUint64(append(b, uint64Tag), seq)
	if wantAck {
		key("a")
		b = msgp.AppendBool(b, true)
	}
	if len(e.Payload) > 0 {
		key("j")
		b = append(b, e.Payload...)
	}
	if e.Type != "" {
		key("e")
		b = msgp.AppendString(b, e.Type)
	}
	if millis := e.Time.UnixMilli(); millis > 0 {
		key("s")
		b = binary.BigEndian.AppendUint64(append(b, uint64Tag), uint64(millis))
	}
	return b
}
