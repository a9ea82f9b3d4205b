package imported

import (
	"cmp"
	"fmt"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/relay"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// Visitor is told of a Batch's events. Its functions are never called at the same time, but for Screen.
type Visitor struct {
	Event func(*Event) error
	// Screen, unless it is nil, is given each event some time before Event is. Its answer becomes IsPlain.
	Screen func(shipped detect.Event) (isPlain bool)
	// Warn is told of an event that could not be enriched, or could not be read at all.
	Warn func(error)
	// NewDay, unless it is nil, is called before the first event of each day, when all earlier ones have been visited
	// and no later one has been enriched. Only then may what a Site answers change, or the result would depend on timing.
	NewDay func(day time.Time)
	// Accounts, unless it is empty, leaves out the requests that an adapter has shipped of other accounts.
	// Those of an account that has had a part in an impersonation stay.
	Accounts []string
}

// Each gives a visitor every event. It can be called only once.
func (b *Batch) Each(v Visitor) error {
	defer b.Close()
	mayHaveCopies := true
	if b.lacksSeconds {
		if err := b.dropCopiesByMinute(); err != nil {
			return err
		}
		mayHaveCopies = false
	}

	line := assemblyLine{Relay: relay.Start((*chunk).annotate, (*chunk).mask, v.screen, v.visit)}
	line.begin()
	isNeeded := b.impersonating.with(v.Accounts)
	var today time.Time
	err := b.sorter.Each(func(data []byte) error {
		item := decodeEntry(data)
		if item.account != "" && !isNeeded(item.account) {
			b.leftOut++
			return nil
		}
		if day := item.at.Truncate(when.Day); day.After(today) && v.NewDay != nil {
			today = day
			if err := line.drain(); err != nil {
				return err
			}
			v.NewDay(day)
		}

		row := b.read(item, line.current)
		// A copy goes before enrichment sees it, or it would count twice toward what is usual.
		if mayHaveCopies && row.isUsable && b.isRepeat(b.sightingOf(row)) {
			b.repeats++
			line.current.dropLast()
		}
		return line.passIfFull()
	})
	if err == nil {
		line.Pass(line.current)
	}
	return cmp.Or(line.Close(), err)
}

// assemblyLine is the stages that rows pass, and the chunk that is being filled for them.
type assemblyLine struct {
	*relay.Relay[chunk]
	current *chunk
}

func (l *assemblyLine) begin() {
	l.current = l.Take()
	l.current.reset()
}

func (l *assemblyLine) drain() error {
	l.Pass(l.current)
	l.begin()
	return l.Drain()
}

func (l *assemblyLine) passIfFull() error {
	switch {
	case l.current.isHuge(): // Only one such is in memory at a time.
		huge := l.current
		l.Pass(huge)
		err := l.Drain()
		*huge = chunk{}
		l.begin()
		return err
	case l.current.isFull():
		l.Pass(l.current)
		l.begin()
		return l.Err()
	}
	return nil
}

func (v Visitor) screen(c *chunk) error {
	for i := range c.rows {
		if row := &c.rows[i]; row.isUsable && v.Screen != nil {
			row.event.IsPlain = v.Screen(row.event.Shipped)
		}
	}
	return nil
}

func (v Visitor) visit(c *chunk) error {
	for i := range c.rows {
		row := &c.rows[i]
		if row.err != nil {
			at := row.at.Format(time.RFC3339)
			v.Warn(fmt.Errorf("the row of %s at %s was not fully judged: %w", row.eventType, at, row.err))
		}
		if !row.isUsable {
			continue
		}
		if err := v.Event(&row.event); err != nil {
			return err
		}
	}
	return nil
}
