package delivery

import (
	"io/fs"
	"os"
	"time"
)

// A write to a pipe is no ack: the bytes may lie in the pipe, or in the buffer of
// a reader that then quits, as head does. So a batch counts as delivered only once
// the reader has taken readerBuffer bytes more, or has emptied the pipe and is still
// there after readerPatience.
const (
	readerBuffer   = 1 << 20
	readerPatience = time.Second

	lookEvery      = 50 * time.Millisecond
	maxHeldBatches = 256
)

// heldAcks are the acks of batches that have been written to a pipe. A nil one holds none.
type heldAcks struct {
	look    func() (unread int, isClosed bool)
	written int64
	batches []heldBatch
}

type heldBatch struct {
	end     int64     // in all that was written
	emptied time.Time // when the pipe was first seen empty after it
	ack     func()
}

func isPipe(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0
}

func (h *heldAcks) hold(bytes int, ack func()) {
	h.written += int64(bytes)
	h.batches = append(h.batches, heldBatch{end: h.written, ack: ack})
}

// nextLook is ready when it is time to call release again, and never if nothing is held.
func (h *heldAcks) nextLook() <-chan time.Time {
	if h == nil || len(h.batches) == 0 {
		return nil
	}
	return time.After(lookEvery)
}

// release gives the acks that the reader has earned.
func (h *heldAcks) release() error {
	if h == nil {
		return nil
	}
	unread, isClosed := h.look()
	if isClosed {
		return ErrReaderGone
	}
	for i := range h.batches {
		if b := &h.batches[i]; unread == 0 && b.emptied.IsZero() {
			b.emptied = time.Now()
		}
	}
	for ; len(h.batches) > 0; h.batches = h.batches[1:] {
		b := h.batches[0]
		isFarBehind := h.written-int64(unread)-b.end >= readerBuffer
		hasWaited := !b.emptied.IsZero() && time.Since(b.emptied) >= readerPatience
		if !isFarBehind && !hasWaited {
			break
		}
		b.ack()
	}
	return nil
}
