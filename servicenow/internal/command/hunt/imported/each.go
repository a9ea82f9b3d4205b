package imported

import (
	"cmp"
	"fmt"
	"time"

	"github.com/uspadapters/usp-adapters/internal/relay"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases/judge"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// Visitor is told of a Batch's events. Its functions are never called at the same time.
type Visitor struct {
	Event func(*Event) error
	// Idle is told in its stead of each that was added by File.AddIdle.
	Idle func(eventType string)
	// WantsBriefs means that each event passes a screen, some time before Event is given it.
	WantsBriefs bool
	// Warn is told of an event that could not be read, enriched or judged.
	Warn func(error)
	// NewDay, unless it is nil, is called before the first event of each day, when all earlier ones have been visited
	// and no later one has been enriched. Only then may what a Site answers change, or the result would depend on timing.
	NewDay func(day time.Time)
}

// Each gives a visitor every event. It can be called only once.
func (b *Batch) Each(v Visitor) error {
	defer b.Close()
	isNeeded, err := b.settleWhoIsNeeded()
	if err != nil {
		return err
	}
	mayHaveCopies := true
	if b.lacksSeconds {
		if err := b.dropCopiesByMinute(); err != nil {
			return err
		}
		mayHaveCopies = false
	}

	dropCopies := func(c *chunk) error { return b.admit(c, mayHaveCopies) }
	line := relay.Start(
		relay.AnyOrder(b.prepareAll),
		relay.InOrder(dropCopies),
		relay.InOrder((*chunk).annotate),
		relay.InOrder((*chunk).mask),
		relay.AnyOrder(v.finish),
		relay.InOrder(v.visit),
	)
	endDay := line.Pass
	if b.hasRawRows {
		endDay = line.Drain
	}
	var today time.Time
	err = b.sorter.Each(func(data []byte) error {
		item := decodeEntry(data)
		isAside := item.account != "" && !isNeeded(item.account)
		if isAside && item.isReading {
			b.leftOut++
			return nil
		}
		if day := item.at.Truncate(when.Day); day.After(today) && v.NewDay != nil {
			today, line.Current.nextDay = day, day
			if err := endDay(); err != nil {
				return err
			}
		}

		line.Current.add(item, isAside)
		switch {
		case line.Current.isHuge():
			return line.PassHuge()
		case line.Current.isFull():
			return line.Pass()
		}
		return nil
	})
	return cmp.Or(line.Close(), err)
}

// admit is the stage that drops the copies. They go before enrichment sees them, or they would count twice toward what is usual.
func (b *Batch) admit(c *chunk, mayHaveCopies bool) error {
	for i := range c.rows {
		r := &c.rows[i]
		if mayHaveCopies && r.isUsable && b.isRepeat(b.sightingOf(r)) {
			b.repeats++
			r.isUsable = false
		}
		if r.isUsable && r.feed != nil {
			r.importer, r.err = b.importerOf(r.adapter)
			r.isUsable = r.err == nil
		}
	}
	return nil
}

// finish is the stage that parses what would ship, and screens it.
func (v Visitor) finish(c *chunk) error {
	if c.screen == nil && v.WantsBriefs {
		c.screen = judge.NewScreen()
	}
	for i := range c.rows {
		r := &c.rows[i]
		if r.isIdle {
			continue
		}
		if r.isUsable && r.importer != nil {
			if err := c.setShipped(r); err != nil {
				r.err, r.isUsable = cmp.Or(r.err, err), false
			}
		}
		r.event.IsAside = r.isAside
		switch {
		case r.isAside:
			r.event.Brief = judge.Nothing
		case r.isUsable && v.WantsBriefs:
			// After a fault it is zero, so the judge meets that again, and tells of it.
			_ = transform.Guard(func() { r.event.Brief = c.screen.Brief(r.event.Shipped) })
		}
	}
	return nil
}

// visit is the last stage. It leaves the chunk empty.
func (v Visitor) visit(c *chunk) error {
	defer c.reset()
	for i := range c.rows {
		row := &c.rows[i]
		v.warnOf(row, row.err)
		if !row.isUsable {
			continue
		}
		if row.isIdle {
			v.Idle(row.eventType)
			continue
		}
		var err error
		v.warnOf(row, transform.Guard(func() { err = v.Event(&row.event) })) // No row may hide all others.
		if err != nil {
			return err
		}
	}
	if !c.nextDay.IsZero() {
		v.NewDay(c.nextDay)
	}
	return nil
}

// warnOf does nothing if the cause is nil.
func (v Visitor) warnOf(r *row, cause error) {
	if cause != nil {
		v.Warn(fmt.Errorf("the row of %s at %s was not fully judged: %w", r.eventType, r.at.Format(time.RFC3339), cause))
	}
}
