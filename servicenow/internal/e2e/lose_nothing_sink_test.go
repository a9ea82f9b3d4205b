package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

// scriptedSink keeps the records that admit lets in, and acks them unless it is mute.
type scriptedSink struct {
	admit func(ctx context.Context, taken int) error
	mute  bool

	mu   sync.Mutex
	rows []sim.Row
}

func (s *scriptedSink) taken() []sim.Row {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rows
}

func (s *scriptedSink) Ship(ctx context.Context, events []usp.Event, acked func(int)) error {
	if s.admit != nil {
		if err := s.admit(ctx, len(s.taken())); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, event := range events {
		var row sim.Row
		text, err := event.JSON()
		if err := errors.Join(err, json.Unmarshal(text, &row)); err != nil {
			return err
		}
		if s.rows = append(s.rows, row); !s.mute {
			acked(1)
		}
	}
	return nil
}

// redirect replaces os.Stdout or os.Stderr for the rest of the test, and returns a way to read it.
func redirect(w *world, stream **os.File) (read func() string) {
	file, err := os.Create(filepath.Join(w.TempDir(), "stream"))
	if err != nil {
		w.Fatal(err)
	}
	was := *stream
	*stream = file
	w.Cleanup(func() { *stream, _ = was, file.Close() })
	return func() string {
		text, _ := os.ReadFile(file.Name())
		return string(text)
	}
}

func TestStdoutGetsJSONLinesAndStderrTheLog(t *testing.T) {
	for _, tt := range []struct{ level, format, want string }{
		{"", "", `(?m)^time=.* level=INFO msg=collecting adapter=test `},
		{"debug", "json", `(?m)^\{"time":.*"level":"DEBUG"`},
		{"error", "text", `^$`},
	} {
		inWorld(t, func(w *world) {
			stdout, stderr := redirect(w, &os.Stdout), redirect(w, &os.Stderr)
			w.now.Insert("sys_audit", w.now.Now().Add(-time.Minute), sim.Row{"sys_id": "a", "note": "two\nlines, \"ü\""})
			w.now.Configure(func(o *sim.Options) { o.AllowAnonymous = true })
			w.config = Config{
				BaseURL: w.config.BaseURL, Name: "test", Auth: "none", Output: "stdout", Latest: "now", LogLevel: tt.level, LogFormat: tt.format,
				Feeds: []Feed{{Name: `the "audit"`, Table: "sys_audit"}},
			}
			runToEnd(w)
			expect.Text(w, "standard output", stdout(), `^\{.*\}\n$`)
			var line map[string]any
			expect.Equal(w, "error", json.Unmarshal([]byte(stdout()), &line), nil)
			expect.Equal(w, "line", line, map[string]any{
				"event_type": `the "audit"`, "time": "1999-12-31T23:59:00Z", "adapter": "test",
				"record": map[string]any{"sys_id": "a", "sys_created_on": "1999-12-31 23:59:00", "note": "two\nlines, \"ü\""},
			})
			expect.Text(w, "standard error", stderr(), tt.want)
		})
	}
}

func TestPreviewKeepsPositionsOfItsOwn(t *testing.T) {
	inWorld(t, func(w *world) {
		stdout := redirect(w, &os.Stdout)
		rows := w.audit(3, time.Minute, time.Second)
		w.config.StateDir, w.config.Once, w.config.Output = w.TempDir(), true, "stdout"
		runToEnd(w)
		runToEnd(w)
		expect.Text(w, "standard output", stdout(), `^(\{.*\}\n){3}$`)
		expect.Equal(w, "handshakes", len(w.cloud.Handshakes()), 0)
		w.config.Output = "limacharlie"
		runToEnd(w)
		w.expect("sys_audit", rows)
	})
}

func TestClosedPipeEndsARunQuietlyButOtherWriteErrorsDoNot(t *testing.T) {
	for _, pipe := range []bool{true, false} {
		inWorld(t, func(w *world) {
			redirect(w, &os.Stdout)
			reader, writer, err := os.Pipe()
			if err != nil {
				w.Fatal(err)
			}
			defer writer.Close()
			if os.Stdout, _ = writer, reader.Close(); !pipe {
				_ = writer.Close()
			}
			w.audit(3, time.Minute, time.Second)
			w.config.Output = "stdout"
			if err := w.start().Wait(); pipe {
				expect.Equal(w, "error", err, nil)
			} else {
				expectFailure(w, err, "write to standard output")
			}
		})
	}
}

func TestWhatASinkDidNotAcknowledgeGoesToTheNextRun(t *testing.T) {
	errFull := errors.New("the disk is full")
	after := func(n int, then func(context.Context) error) func(context.Context, int) error {
		return func(ctx context.Context, taken int) error {
			if taken < n {
				return nil
			}
			return then(ctx)
		}
	}
	for name, tt := range map[string]struct {
		sink *scriptedSink
		want string
	}{
		"failing": {&scriptedSink{admit: after(10, func(context.Context) error { return errFull })}, "cannot ship: the disk is full"},
		"stuck":   {&scriptedSink{admit: after(10, func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })}, ""},
		"mute":    {&scriptedSink{mute: true}, "events were not acknowledged: the next run sends them again"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				rows := w.audit(100, 10*time.Minute, time.Second)
				w.config.Sink, w.config.StateDir, w.config.PageSize = tt.sink, w.TempDir(), 10
				a := w.start()
				w.pass(time.Minute)
				if err := a.Close(); tt.want == "" {
					expect.Equal(w, "error", err, nil)
				} else {
					expectFailure(w, err, tt.want)
					expect.Equal(w, "wraps the sink's error", errors.Is(err, errFull), name == "failing")
				}
				taken := tt.sink.taken()
				if len(taken) == 0 || len(taken) > 2*10 {
					w.Fatalf("the sink was handed %d records", len(taken))
				}
				if w.config.Sink, w.config.Once = nil, true; !tt.sink.mute {
					rows = rows[len(taken):]
				}
				runToEnd(w)
				w.expect("sys_audit", rows)
			})
		})
	}
}

func TestSlowSinkGetsEveryRecordInOrder(t *testing.T) {
	inWorld(t, func(w *world) {
		sink := &scriptedSink{admit: func(context.Context, int) error { time.Sleep(10 * time.Minute); return nil }}
		rows := w.audit(100, 10*time.Minute, time.Second)
		w.config.Sink, w.config.ClientOptions, w.config.PageSize, w.config.Latest = sink, usp.Options{}, 10, "now"
		runToEnd(w)
		expect.Equal(w, "records", sink.taken(), rows)
	})
}

func TestAnyErrorOfASinkReachesWait(t *testing.T) {
	for _, refusal := range []error{syscall.EPIPE, io.ErrClosedPipe, context.Canceled, context.DeadlineExceeded} {
		for _, isOnce := range []bool{false, true} {
			inWorld(t, func(w *world) {
				w.audit(3, time.Minute, time.Second)
				w.config.Once, w.config.Earliest = isOnce, "-1h"
				w.config.Sink = &scriptedSink{admit: func(context.Context, int) error { return refusal }}
				if err := w.start().Wait(); !errors.Is(err, refusal) {
					w.Errorf("the sink said %q, and Wait with once=%t says %v", refusal, isOnce, err)
				}
			})
		}
	}
}

// sinkFunc acks all the events for which it returns no error.
type sinkFunc func([]usp.Event) error

func (f sinkFunc) Ship(_ context.Context, events []usp.Event, acked func(int)) error {
	err := f(events)
	if err == nil {
		acked(len(events))
	}
	return err
}

func TestHeartbeatsGoOnAfterOneThatTheSinkRefused(t *testing.T) {
	inWorld(t, func(w *world) {
		errBusy := errors.New("busy")
		var offered, counted atomic.Int32
		w.config.Heartbeat = new(10 * time.Minute)
		w.config.Sink = sinkFunc(func(events []usp.Event) error {
			if events[0].Type != statusEvent {
				return nil
			}
			if offered.Add(1) == 1 {
				return errBusy
			}
			var status heardStatus
			text, err := events[0].JSON()
			err = errors.Join(err, json.Unmarshal(text, &status))
			counted.Add(int32(status.Records))
			return err
		})
		w.audit(3, time.Minute, time.Second)
		a := w.start()
		w.pass(31 * time.Minute)
		expect.Equal(w, "statuses offered, and the records that they count", []int32{offered.Load(), counted.Load()}, []int32{3, 3})
		expect.Equal(w, "Close tells of the refusal", errors.Is(a.Close(), errBusy), true)
	})
}
