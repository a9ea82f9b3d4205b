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

// feed returns the feed whose position has the given key, or nil. So does a nil instance.
func (in *instance) feed(key state.Key) *feed {
	if in == nil || in.config.Latest != "" {
		return nil
	}
	for _, f := range in.feeds {
		if f.key == key && !f.Snapshot {
			return f
		}
	}
	return nil
}

// twin returns the feed that has the same key and settings, or nil. So does a nil instance.
func (in *instance) twin(f *feed) *feed {
	if in != nil {
		for _, other := range in.feeds {
			if other.key == f.key && reflect.DeepEqual(other.Feed, f.Feed) {
				return other
			}
		}
	}
	return nil
}

// Verify proves that both ends accept the instance, and that each new or
// changed feed names a table and columns that exist.
func (in *instance) Verify(ctx context.Context) error {
	// Its failed logins and those of the instance before it count towards one lockout.
	login := in.client.login
	login.allowed = 1
	defer func() {
		if login.exhausted() && in.previous != nil {
			in.previous.client.login.spendTry()
		}
		login.allowed = maxFailedLogins
	}()
	if in.config.usesCloud() {
		if err := usp.Verify(ctx, in.config.ClientOptions); err != nil {
			return cloudError(err)
		}
	}
	var refusal error
	admitted := false
	for _, f := range in.feeds {
		unchanged := in.previous.twin(f) != nil
		if admitted && unchanged {
			continue
		}
		sample, err := f.reader.peek(ctx, f.reader.keys.fields)
		switch {
		case is(err, forbidden), is(err, noTable) && (f.optional || unchanged): // It may be waiting for a grant.
			refusal = err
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
	if !admitted {
		return adapter.Mark(ErrConfig, fmt.Errorf("no feed can be read: %w", refusal))
	}
	return nil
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

// inheritSnapshot goes on where the same feed of a replaced config stopped, so
// that the swap does not ship the table again.
func (f *feed) inheritSnapshot(old *feed) {
	if unacked, _ := old.ledger.unacked(); unacked == 0 {
		f.snapshotAt, f.resume, f.taken, f.paged = old.snapshotAt, old.resume, old.taken, old.paged
		f.vitals.rest(time.Until(old.vitals.read().restsUntil))
	}
}
