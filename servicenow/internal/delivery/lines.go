package delivery

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/usp"
)

// ErrReaderGone means that the reader of standard output has closed it, as head does.
var ErrReaderGone = errors.New("the reader of standard output has gone")

// Lines is a sink that writes JSON lines. It writes from a goroutine of its own,
// because a write to a full pipe cannot be interrupted and must not hold up a shutdown.
type Lines struct {
	adapter string // its name, which each line carries
	batches chan lineBatch
	pipe    *heldAcks // nil if a write is an ack
}

type lineBatch struct {
	events []usp.Event
	ack    func()
}

// NewLines returns a sink that writes to w. It calls failed with the first error,
// and then writes no more. If its acks will be saved and w is a pipe, it holds them back.
func NewLines(w io.Writer, adapter string, areAcksSaved bool, failed func(error)) *Lines {
	s := &Lines{adapter: adapter, batches: make(chan lineBatch)}
	if file, ok := w.(*os.File); ok && areAcksSaved && isPipe(file) {
		s.pipe = &heldAcks{look: func() (int, bool) { return lookAtPipe(file) }}
	}
	go func() {
		if err := s.write(w); err != nil {
			failed(fmt.Errorf("write to standard output: %w", err))
		}
	}()
	return s
}

func (s *Lines) write(w io.Writer) error {
	written := &countingWriter{Writer: w}
	buffered := bufio.NewWriterSize(printable.NewWriter(written), 64<<10)
	for {
		select {
		case batch, isOpen := <-s.batches:
			if !isOpen {
				return nil
			}
			written.bytes = 0
			err := writeLines(buffered, s.adapter, batch.events)
			switch {
			case isClosedPipe(err):
				return ErrReaderGone
			case err != nil:
				return err
			case s.pipe == nil:
				batch.ack()
			default:
				s.pipe.hold(written.bytes, batch.ack)
			}
		case <-s.pipe.nextLook():
		}
		if err := s.pipe.release(); err != nil {
			return err
		}
	}
}

type countingWriter struct {
	io.Writer
	bytes int
}

func (c *countingWriter) Write(p []byte) (int, error) {
	c.bytes += len(p)
	return c.Writer.Write(p)
}

func (s *Lines) maxBatches() int {
	if s.pipe == nil {
		return maxBatches
	}
	return maxHeldBatches
}

func isClosedPipe(err error) bool {
	const noData, brokenPipe = syscall.Errno(232), syscall.Errno(109)
	isClosedOnWindows := runtime.GOOS == "windows" && (errors.Is(err, noData) || errors.Is(err, brokenPipe))
	return errors.Is(err, syscall.EPIPE) || isClosedOnWindows
}

// writeLines never holds a record's JSON whole, as escapes can make that six times as long.
func writeLines(w *bufio.Writer, adapter string, events []usp.Event) error {
	for _, event := range events {
		head := append(w.AvailableBuffer(), `{"event_type":`...)
		head, _ = jsontext.AppendQuote(head, event.Type) // The config's validation has seen that it is UTF-8.
		head = append(head, `,"time":"`...)
		head = event.Time.UTC().AppendFormat(head, time.RFC3339)
		head, _ = jsontext.AppendQuote(append(head, `","adapter":`...), adapter)
		_, _ = w.Write(append(head, `,"record":`...)) // Flush returns the first error.
		if _, err := msgp.UnmarshalAsJSON(w, event.Payload); err != nil {
			return err
		}
		_, _ = w.WriteString("}\n")
	}
	return w.Flush()
}

// Ship writes one line for each event.
func (s *Lines) Ship(ctx context.Context, events []usp.Event, acked func(int)) error {
	select {
	case s.batches <- lineBatch{events, func() { acked(len(events)) }}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Close ends the writing goroutine. Ship must not be called afterwards.
func (s *Lines) Close() { close(s.batches) }
