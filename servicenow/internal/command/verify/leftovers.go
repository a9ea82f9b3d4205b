package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// judgeRest takes the stored records that the feed's query did not find. It finds out whether their rows are
// gone, hidden, or only elsewhere: out of the filter, or at another time.
func (e *storedEvents) judgeRest(
	ctx context.Context, stored storedRows, r *reader.Reader, f *plan.Feed, part when.Range, found *comparison,
) error {
	spec, times := verifiedSpec(f), part
	spec.Filter = query.Filter{}
	// Outside the logs, an edit or an import can rewrite any time column.
	mayMoveInTime := catalog.IsUpdateTime(f.TimeField) || !catalog.IsLog(f.Table)
	if mayMoveInTime {
		spec.TimeField, times = "", reader.WholeTable
	}
	anywhere := e.source.Reader(spec)

	mayBeElsewhere := mayMoveInTime || f.Filter.String() != ""
	if mayBeElsewhere {
		if err := e.takeThoseElsewhere(ctx, stored, anywhere, f, times, found); err != nil {
			return err
		}
	}

	lost := stored.keys()
	var ids []string
	var lacking []int64
	for _, key := range lost {
		ids = append(ids, key.ID)
		lacking = append(lacking, key.At)
	}
	fates, err := anywhere.Locate(ctx, times, ids)
	if err != nil {
		return err
	}
	expiredTo, err := e.receipts.expiryOf(r).ExpiredTo(ctx, lacking)
	if err != nil {
		return err
	}

	found.markUnknown(when.Range{From: part.From, To: min(part.To, expiredTo)}, emptiedNote(f))
	for _, key := range lost {
		if key.At >= expiredTo {
			found.addLost(key, fates[key.ID], mayBeElsewhere)
		}
	}
	found.Hidden = max(found.Hidden, found.nowHidden)
	return nil
}

// addLost takes a delivered row that the instance does not show, and what asking for it by its id has shown.
func (c *comparison) addLost(key reader.Key, fate reader.Fate, mayBeElsewhere bool) {
	wasAskedFor := query.IsSafe(key.ID)
	switch {
	case fate == reader.Hidden, fate == reader.Unreadable && wasAskedFor:
		c.nowHidden++
		c.IDs.Hidden = appendCapped(c.IDs.Hidden, key.ID)
	case mayBeElsewhere && !wasAskedFor:
		c.markUnknown(when.Second(key.At),
			"a row is no longer in the feed, and its id cannot go in a query to find out why")
	default:
		c.Vanished++
		c.IDs.Vanished = appendCapped(c.IDs.Vanished, key.ID)
	}
}

// takeThoseElsewhere looks for the stored records' rows by id, and removes the records of those that it finds.
// It compares them too, since an alteration may be what moved a row. It does not on a time of update,
// where every honest change moves the row.
func (e *storedEvents) takeThoseElsewhere(
	ctx context.Context, stored storedRows, anywhere *reader.Reader, f *plan.Feed, times when.Range, found *comparison,
) error {
	isMovedByAnyChange := catalog.IsUpdateTime(f.TimeField)
	placesOf := map[string][]placedID{}
	for place := range stored {
		placesOf[place.id] = append(placesOf[place.id], place)
	}

	takePiece := func(p reader.Piece) error {
		defer p.Release()
		for _, row := range p.Rows {
			id := string(p.ID(row))
			for _, place := range placesOf[id] {
				if isMovedByAnyChange {
					delete(stored, place)
				} else {
					e.takeAt(stored, place, f, p, row, found)
				}
			}
			delete(placesOf, id)
		}
		return nil
	}
	return anywhere.InBatches(stored.askable(), func(_ []reader.Key, condition string) error {
		selection := reader.Selection{Condition: condition, Keys: isMovedByAnyChange}
		_, err := anywhere.Read(ctx, selection, reader.Whole(times), takePiece)
		return err
	})
}

// keys returns one key for each id, in order of time.
func (s storedRows) keys() (keys []reader.Key) {
	for key := range s {
		keys = append(keys, reader.Key{Version: state.Version{At: key.at}, ID: key.id})
	}
	slices.SortFunc(keys, func(a, b reader.Key) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.ID, b.ID))
	})
	isTaken := map[string]bool{}
	return slices.DeleteFunc(keys, func(key reader.Key) bool {
		isRepeat := isTaken[key.ID]
		isTaken[key.ID] = true
		return isRepeat
	})
}

// askable returns the keys that can go in a query.
func (s storedRows) askable() []reader.Key {
	return slices.DeleteFunc(s.keys(), func(key reader.Key) bool { return !query.IsSafe(key.ID) })
}
