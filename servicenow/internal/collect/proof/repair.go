package proof

import (
	"context"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
)

const (
	// fewKeys are fetched by their ids even if they are all that their minute has. More are read by their time.
	fewKeys = 2
	// manyKeys are shipped before any more are gathered.
	manyKeys = 1000
)

// repairer ships the rows that have appeared in some minutes, which it is given in order.
// If a minute's sum names the new rows, it ships only those. Any other minute that has changed ships again whole,
// because a sum cannot show that the rows which remain are all old ones.
type repairer struct {
	reader *reader.Reader // nil if nothing is to ship
	outlet *outlet.Outlet

	keys  []reader.Key
	whole when.Range // in which every row is to ship
}

// add takes in one more minute, whether or not it differs.
func (r *repairer) add(ctx context.Context, m Minute, d Difference) error {
	if shipsWhole(m, d) {
		r.whole = r.whole.Union(m.Range)
		return nil
	}
	r.keys = append(r.keys, d.Culprits...)
	endsWholeRange := m.Listed.Rows > 0 && !r.whole.IsEmpty() // The range must not grow over this minute's rows.
	if endsWholeRange || len(r.keys) >= manyKeys {
		return r.finish(ctx)
	}
	return nil
}

// shipsWhole reports whether all rows of a minute are to ship.
func shipsWhole(m Minute, d Difference) bool {
	if d.IsNone() || m.Listed.Rows == 0 {
		return false
	}
	areAllNew := len(d.Culprits) == m.Listed.Rows
	return d.Culprits == nil || (areAllNew && m.Listed.Rows > fewKeys)
}

// finish ships what is still due.
func (r *repairer) finish(ctx context.Context) error {
	keys, whole := r.keys, r.whole
	r.keys, r.whole = nil, when.Range{}
	if r.reader == nil {
		return nil
	}
	_, err := r.reader.Read(ctx, reader.Selection{}, reader.Whole(whole), func(p reader.Piece) error {
		return r.outlet.Ship(ctx, outlet.Shipment{Piece: p, Rows: p.Rows})
	})
	if err != nil {
		return err
	}
	return ShipKeys(ctx, r.reader, r.outlet, keys)
}

// ShipKeys ships the records of some keys, which are in order of time, and no others.
func ShipKeys(ctx context.Context, r *reader.Reader, o *outlet.Outlet, keys []reader.Key) error {
	wanted := map[state.Version]bool{}
	for _, key := range keys {
		wanted[key.Version] = true
	}
	isWanted := func(key reader.Key) bool { return wanted[key.Version] }
	return r.Fetch(ctx, keys, isWanted, func(p reader.Piece) error {
		rows := slices.DeleteFunc(p.Rows, func(row record.Row) bool { return !wanted[row.Version] })
		for _, row := range rows {
			delete(wanted, row.Version)
		}
		return o.Ship(ctx, outlet.Shipment{Piece: p, Rows: rows})
	})
}
