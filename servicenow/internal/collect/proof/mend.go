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

// mender ships the rows that have appeared in minutes, which it is given in order. A sum cannot
// show that the rows which remain are all old ones. So unless it names the new rows, a minute
// that has changed in any way ships again.
type mender struct {
	reader *reader.Reader // nil if nothing is to ship
	outlet *outlet.Outlet

	keys  []reader.Key
	whole when.Range // in which every row is to ship
}

// add takes in one more minute, whether or not it differs.
func (m *mender) add(ctx context.Context, minute Minute, d Difference) error {
	const fewKeys, manyKeys = 2, 1000
	isWhole := !d.IsNone() && minute.Listed.Rows > 0 && (d.Culprits == nil || len(d.Culprits) == minute.Listed.Rows && len(d.Culprits) > fewKeys)
	if isWhole {
		m.whole = m.whole.Union(minute.Range)
		return nil
	}
	m.keys = append(m.keys, d.Culprits...)
	if minute.Listed.Rows > 0 && !m.whole.IsEmpty() || len(m.keys) >= manyKeys {
		return m.finish(ctx)
	}
	return nil
}

// finish ships what is still due.
func (m *mender) finish(ctx context.Context) error {
	keys, whole := m.keys, m.whole
	m.keys, m.whole = nil, when.Range{}
	if m.reader == nil {
		return nil
	}
	_, err := m.reader.Read(ctx, reader.Selection{}, reader.Whole(whole), func(p reader.Piece) error {
		return m.outlet.Ship(ctx, outlet.Shipment{Piece: p, Rows: p.Rows})
	})
	if err != nil {
		return err
	}
	return ShipKeys(ctx, m.reader, m.outlet, keys)
}

// ShipKeys ships the records of some keys, which are in order of time, and no others.
func ShipKeys(ctx context.Context, r *reader.Reader, o *outlet.Outlet, keys []reader.Key) error {
	wanted := map[state.Version]bool{}
	for _, key := range keys {
		wanted[key.Version] = true
	}
	return r.Fetch(ctx, keys, func(key reader.Key) bool { return wanted[key.Version] }, func(p reader.Piece) error {
		rows := slices.DeleteFunc(p.Rows, func(row record.Row) bool { return !wanted[row.Version] })
		for _, row := range rows {
			delete(wanted, row.Version)
		}
		return o.Ship(ctx, outlet.Shipment{Piece: p, Rows: rows})
	})
}
