// Package terminal takes how far a long command has come, and draws it as a bar
// where a person is watching.
package terminal

import (
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/uspadapters/usp-adapters/internal/printable"
)

const (
	steps        = 1000
	drawInterval = 500 * time.Millisecond
)

// ShowProgress draws a bar on w, if that is a terminal, for work that lasts long
// enough to need one. It asks progress for a share from 0 to 1, and draws nothing
// while there is none. The function that it returns removes the bar.
func ShowProgress(w io.Writer, label string, progress func() (share float64, ok bool)) (remove func()) {
	if escaping, ok := w.(*printable.Writer); ok { // A bar is made of control characters.
		w, label = escaping.Raw, printable.Line(label)
	}
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return func() {}
	}
	return draw(w, label, progress)
}

// NewBar is ShowProgress for work that reports its own share, from any goroutine.
func NewBar(w io.Writer, label string) (set func(share float64), remove func()) {
	var latest atomic.Pointer[float64]
	set = func(share float64) { latest.Store(&share) }
	remove = ShowProgress(w, label, func() (float64, bool) {
		if share := latest.Load(); share != nil {
			return *share, true
		}
		return 0, false
	})
	return set, remove
}

// draw redraws a bar at intervals, until the function that it returns is called.
func draw(w io.Writer, label string, progress func() (float64, bool)) (remove func()) {
	bar := progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(cursorAtStart{Writer: w}),
		progressbar.OptionSetDescription(label),
		progressbar.OptionClearOnFinish())
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		ticks := time.Tick(drawInterval)
		for {
			select {
			case <-done:
				return
			case <-ticks:
			}
			if share, ok := progress(); ok {
				_ = bar.Set(int(steps * share))
			}
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		drawing.Wait()
		_ = bar.Clear()
	})
}

// cursorAtStart leaves the cursor at the start of the line, where a log line
// overwrites the bar rather than trailing it.
type cursorAtStart struct{ io.Writer }

func (c cursorAtStart) Write(p []byte) (int, error) {
	n, err := c.Writer.Write(append(slices.Clip(p), '\r'))
	return min(n, len(p)), err
}
