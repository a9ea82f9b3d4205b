package delivery

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"syscall"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/usp"
)

// ErrReaderGone means that the reader of standard output has closed it, as head does.
var ErrReaderGone = errors.New("the reader of standard output has gone")

// Lines is a sink that writes JSON lines. It writes from a goroutine of its own,
// because a write to a full pipe cannot be interrupted and must not hold up a shutdown.
type Lines struct{ batches chan lineBatch }

type lineBatch struct {
	text    []byte
	written func()
}

// NewLines returns a sink that writes to w. It calls failed with the first error, and then writes no more.
func NewLines(w io.Writer, failed func(error)) *Lines {
	s := &Lines{batches: make(chan lineBatch)}
	go func() {
		for batch := range s.batches {
			_, err := w.Write(batch.text)
			if isClosedPipe(err) {
				err = ErrReaderGone
			}
			if err != nil {
				failed(fmt.Errorf("write to standard output: %w", err))
				return
			}
			batch.written()
		}
	}()
	return s
}

func isClosedPipe(err error) bool {
	const noData, brokenPipe = syscall.Errno(232), syscall.Errno(109)
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, noData) || errors.Is(err, brokenPipe))
}

// Ship writes one line for each event, and takes the write for its ack.
func (s *Lines) Ship(ctx context.Context, events []usp.Event, acked func(int)) error {
	var text []byte
	for _, event := range events {
		record, err := event.JSON()
		if err != nil {
			return err
		}
		text = append(text, `{"event_type":`...)
		text, _ = jsontext.AppendQuote(text, event.Type) // The config's validation has seen that it is UTF-8.
		text = append(text, `,"time":"`...)
		text = event.Time.UTC().AppendFormat(text, time.RFC3339)
		text = append(text, `","record":`...)
		text = append(text, record...)
		text = append(text, "}\n"...)
	}
	select {
	case s.batches <- lineBatch{text, func() { acked(len(events)) }}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Close ends the writing goroutine. Ship must not be called afterwards.
func (s *Lines) Close() { close(s.batches) }
