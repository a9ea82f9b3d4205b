package main

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/uspadapters/usp-adapters/internal/adapter"
)

// showProgress draws a bar, on a terminal only, for the runs that have an end
// and last long enough to need one. It returns the function that removes it.
func (p *program) showProgress(instances []adapter.Instance) (stop func()) {
	const steps = 1000
	if file, ok := p.stderr.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return func() {}
	}
	bar := progressbar.NewOptions(steps, progressbar.OptionSetWriter(returning{p.stderr}), progressbar.OptionSetDescription("collecting"), progressbar.OptionClearOnFinish())
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for tick := time.Tick(500 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-tick:
			}
			sum, n := 0.0, 0.0
			for _, in := range instances {
				if m, ok := in.(adapter.Monitored); ok {
					if share := m.Health().Progress; share != nil {
						sum, n = sum+*share, n+1
					}
				}
			}
			if n > 0 {
				_ = bar.Set(int(steps * sum / n))
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
		_ = bar.Clear()
	}
}

// returning leaves the cursor at the start of the line, where a log line
// overwrites the bar rather than trailing it.
type returning struct{ io.Writer }

func (r returning) Write(p []byte) (int, error) {
	n, err := r.Writer.Write(append(p[:len(p):len(p)], '\r'))
	return min(n, len(p)), err
}
