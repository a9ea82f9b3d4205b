package usp

import (
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
)

type writerFunc func()

func (f writerFunc) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestCloseMayBeCalledFromAnyCallback(t *testing.T) {
	for _, caller := range []string{"Logger", "Rejected", "Refused", "Replace", "acked"} {
		t.Run(caller, func(t *testing.T) {
			inWorld(t, func(w *world) {
				opened := make(chan struct{})
				var closed atomic.Bool
				callback := func(name string) {
					<-opened
					if closed.Load() {
						w.Errorf("%s was called after Close", name)
					}
					if name == caller {
						w.client.Close()
						closed.Store(true)
						expect.Equal(w, "Ship says so", errors.Is(w.client.Ship(w.Context(), []Event{jane}, nil), errClosed), true)
					}
				}
				w.limitSize(sizeLimit)
				w.judge(1, cloud.Reject)
				if caller == "Refused" {
					w.options.Identity.InstallationKey = cloud.APIKey
				}
				w.client, _ = Open(w.options, Hooks{
					Logger:   slog.New(slog.NewTextHandler(writerFunc(func() { callback("Logger") }), nil)),
					Rejected: func(string) { callback("Rejected") },
					Refused:  func(error) { callback("Refused") },
					Replace:  func(Event) Event { callback("Replace"); return jane },
				})
				events := append(w.events(1, 0), w.events(1, sizeLimit)...)
				expect.Equal(w, "Ship", w.client.Ship(w.Context(), events, func(int) { callback("acked") }), nil)
				close(opened)
				w.pass(time.Minute)
				expect.Equal(w, "Close returned", closed.Load(), true)
				<-w.client.done
			})
		})
	}
}

func TestCloseFromOutsideWaitsForACallback(t *testing.T) {
	inWorld(t, func(w *world) {
		w.open()
		var finished atomic.Bool
		slow := func(int) {
			time.Sleep(callbackPatience / 2)
			finished.Store(true)
		}
		expect.Equal(w, "Ship", w.client.Ship(w.Context(), w.events(1, 0), slow), nil)
		w.pass(0)
		w.client.Close()
		expect.Equal(w, "finished", finished.Load(), true)
	})
}
