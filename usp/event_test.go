package usp

import (
	"fmt"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

var jane = Event{Type: "sys_audit", Time: time.UnixMilli(1781169273000), Payload: []byte("\x81\xa4user\xa4jane")}

// The first vector was made by the vendor's encoder, vmihailenco/msgpack v5.4.1.
func TestMessagesMatchTheVendorsBytes(t *testing.T) {
	expect.Equal(t, "a full message", fmt.Sprintf("% x", jane.appendMessage(nil, 1, true)),
		"85 a1 78 cf 00 00 00 00 00 00 00 01 a1 61 c3 a1 6a 81 a4 75 73 65 72 a4 6a 61 6e 65 "+
			"a1 65 a9 73 79 73 5f 61 75 64 69 74 a1 73 cf 00 00 01 9e b5 f6 38 a8")
	bare := Event{Payload: []byte{0x80}}
	expect.Equal(t, "one without zero values, after other bytes", fmt.Sprintf("% x", bare.appendMessage([]byte{0xff}, 258, false)),
		"ff 82 a1 78 cf 00 00 00 00 00 00 01 02 a1 6a 80")
}

func TestEventReadsBackAsJSON(t *testing.T) {
	text, err := jane.JSON()
	expect.Equal(t, "the record and the error", fmt.Sprintf("%s %v", text, err), `{"user":"jane"} <nil>`)
	_, err = Event{Type: "broken", Payload: []byte{0xc1}}.JSON()
	expectError(t, err, "read the record of a broken event")
}
