package servicenow

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/usp"
)

// Sink is where an adapter's events go. A *usp.Client is one.
type Sink interface {
	// Ship takes all of the events, or returns an error and takes none; an error
	// stops the adapter. It may wait for room until ctx ends, and is called from
	// several goroutines.
	//
	// As events become safe, in order, the sink calls acked with how many more
	// are. It may do so before Ship returns or later, from any goroutine, and
	// must not use those events afterwards. A feed's position moves only then.
	Ship(ctx context.Context, events []usp.Event, acked func(n int)) error
}

// lineSink writes JSON lines. It writes from a goroutine of its own, because a
// write to a full pipe cannot be interrupted and must not hold up a shutdown.
type lineSink struct{ batches chan lines }

type lines struct {
	text    []byte
	written func()
}

func newLineSink(w io.Writer, failed func(error)) *lineSink {
	s := &lineSink{batches: make(chan lines)}
	go func() {
		for batch := range s.batches {
			if _, err := w.Write(batch.text); err != nil {
				failed(fmt.Errorf("write to standard output: %w", err))
				return
			}
			batch.written()
		}
	}()
	return s
}

func (s *lineSink) Ship(ctx context.Context, events []usp.Event, acked func(int)) error {
	var text []byte
	for _, event := range events {
		record, err := event.JSON()
		if err != nil {
			return err
		}
		text, _ = jsontext.AppendQuote(append(text, `{"event_type":`...), event.Type) // Validate has seen that it is UTF-8.
		text = event.Time.UTC().AppendFormat(append(text, `,"time":"`...), time.RFC3339)
		text = append(append(append(text, `","record":`...), record...), "}\n"...)
	}
	select {
	case s.batches <- lines{text, func() { acked(len(events)) }}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *lineSink) Close() { close(s.batches) }
