package servicenow

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/usp"
)

// namesake returns the feed with the given key, or nil. So does a nil collector.
func (co *collector) namesake(key state.Key) *feed {
	if co != nil {
		for _, f := range co.feeds {
			if f.key == key {
				return f
			}
		}
	}
	return nil
}

// feed returns the feed whose live position has the given key, or nil.
func (co *collector) feed(key state.Key) *feed {
	if f := co.namesake(key); f != nil && !f.Snapshot && co.config.Latest == "" {
		return f
	}
	return nil
}

// resembles reports whether there is an old feed, and it has the same settings.
func (f *feed) resembles(old *feed) bool { return old != nil && reflect.DeepEqual(old.Feed, f.Feed) }

// Verify proves that both ends accept the collector, and that each new or
// changed feed names a table and columns that exist.
func (co *collector) Verify(ctx context.Context) error {
	// Its failed logins and those of the collector before it count towards one lockout.
	login := co.client.login
	login.allowed = 1
	defer func() {
		if login.exhausted() && co.previous != nil {
			co.previous.client.login.spendTry()
		}
		login.allowed = maxFailedLogins
	}()
	if co.config.usesCloud() {
		if err := usp.Verify(ctx, co.config.ClientOptions); err != nil {
			return cloudError(err)
		}
	}
	var refusal, outage error
	admitted := false
	for _, f := range co.feeds {
		old := co.previous.namesake(f.key)
		unchanged := f.resembles(old)
		if admitted && unchanged {
			continue
		}
		sample, err := f.reader.peek(ctx, f.reader.keys.fields)
		switch {
		case is(err, forbidden), is(err, noTable) && (f.optional || unchanged): // It may be waiting for a grant.
			refusal = err
			continue
		case tooHeavy(err) && sortOf(err).status != 0: // It was let in, and a poll asks for less.
			admitted = true
			continue
		case is(err, transient, failed, cancelled) && old != nil && old.vitals.read().err != nil: // It is no worse than before.
			outage = err
			continue
		case err != nil && !is(err, noTable):
			return err
		case err != nil:
		case len(sample.rows) > 0 && !sample.has(f.IDField):
			err = f.reader.lacks("id_field", f.IDField)
		case len(sample.rows) > 0 && !f.Snapshot && !sample.has(f.TimestampField):
			err = f.reader.lacks("timestamp_field", f.TimestampField)
		}
		if admitted = true; err != nil && !unchanged {
			return adapter.Mark(ErrConfig, fmt.Errorf("feed %q: %w", f.Name, err))
		}
	}
	switch {
	case admitted:
		return nil
	case outage != nil:
		return outage
	}
	return adapter.Mark(ErrConfig, fmt.Errorf("no feed can be read: %w", refusal))
}

// bequeath returns what a stopped feed's successor needs in order to go on
// without a state file.
func (f *feed) bequeath() (*state.Position, window) {
	_, versions := f.ledger.unacked()
	for _, v := range versions {
		f.seen.remove(v)
	}
	return new(f.ledger.position().Position), f.seen
}

// takeOver finishes at once, whatever the schedule, what the same feed of a
// replaced config left undone. An unchanged snapshot goes on where it stopped,
// so that the swap does not ship the table again.
func (f *feed) takeOver(old *feed) {
	leftovers := append(old.ledger.leftovers(), old.leftovers...)
	if !f.Snapshot || !f.resembles(old) {
		f.owing = old.owing || len(leftovers) > 0
		return
	}
	f.owing, f.leftovers, f.calibrated = old.owing, leftovers, old.calibrated
	f.snapshotAt, f.resume, f.taken, f.paged = old.snapshotAt, old.resume, old.taken, old.paged
	f.vitals.rest(time.Until(old.vitals.read().restsUntil))
}
