package usp

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"testing"
)

func TestFramesHaveTheShortestLengthAndAMaskOfTheirOwn(t *testing.T) {
	framer, keys := newFramer(), map[string]bool{}
	for size, header := range map[int]string{0: "8280", 125: "82fd", 126: "82fe007e", 65535: "82feffff", 65536: "82ff0000000000010000"} {
		frame := framer.appendFrame([]byte("before"), make([]byte, size))[len("before"):]
		key := frame[len(header)/2:][:4]
		equal(t, "header", hex.EncodeToString(frame[:len(header)/2]), header)
		equal(t, "masked zeros", frame[len(header)/2+4:], bytes.Repeat(key, size/4+1)[:size])
		keys[string(key)] = true
	}
	equal(t, "keys", len(keys), 5)
}

func TestEventsArriveAtEachSizeWhereFramingChanges(t *testing.T) {
	inWorld(t, func(w *world) {
		w.open()
		var want, got []int
		for i := range 130 {
			for _, size := range []int{i, 65420 + i} {
				w.ship(1, size)
				want = append(want, size)
			}
		}
		for _, e := range w.cloud.Events() {
			got = append(got, len(fmt.Sprint(e.Record["pad"])))
		}
		equal(w, "sizes", got, want)
	})
}
