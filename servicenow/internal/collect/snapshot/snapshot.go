// Package snapshot is the kind of feed that ships the whole filtered table on each run.
package snapshot

import (
	"context"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
)

type snapshot struct {
	reader *reader.Reader
	outlet *outlet.Outlet
	run    snapshotRun
}

// New returns a snapshot that has no run under way.
func New(p kind.Parts) (kind.Kind, error) {
	return &snapshot{reader: p.Session.Source.Reader(p.Feed.Spec), outlet: p.Outlet}, nil
}

func (*snapshot) HasReadTable() bool    { return false }
func (*snapshot) HandOver(*state.Store) {}
func (*snapshot) HowToResume() string   { return "run the snapshot again" }

// TakeOver goes on where the old one stopped, so that a swap does not ship the table again.
func (s *snapshot) TakeOver(old kind.Kind) bool {
	predecessor, ok := old.(*snapshot)
	if ok {
		s.run = predecessor.run
		s.run.leftovers = append(predecessor.outlet.Ledger.Unacked(), predecessor.run.leftovers...)
	}
	return ok
}

// snapshotRun is a snapshot that is under way. It outlives a swap.
type snapshotRun struct {
	began      time.Time // the time of its events; zero until its first page
	isUnderWay bool
	rest       []reader.Slice
	taken      map[uint64]struct{} // what it has shipped, if it is sorted
	isPaged    bool                // it has taken more than one page
	leftovers  []delivery.Batch    // sent by the feed of a replaced config, and never acknowledged
}

// Poll ships the table. If the last poll failed, it goes on from where that one stopped.
func (s *snapshot) Poll(ctx context.Context, _ bool) (result kind.Result, err error) {
	for len(s.run.leftovers) > 0 {
		if err := s.outlet.Ledger.Send(ctx, s.run.leftovers[0]); err != nil {
			return result, err
		}
		if len(s.run.leftovers) == 1 && !s.run.isUnderWay { // That was all that the last run lacked.
			s.run.leftovers = nil
			return kind.Result{FoundRows: true, IsAtEnd: true}, nil
		}
		s.run.leftovers = s.run.leftovers[1:]
	}
	isSorted := s.reader.HasOwnOrder()
	if !s.run.isUnderWay {
		s.run = snapshotRun{isUnderWay: true, rest: reader.Whole(reader.WholeTable)}
		if isSorted {
			s.run.taken = map[uint64]struct{}{}
		}
	}
	ctx = tableapi.WithPriority(ctx, tableapi.Backlog)
	read, err := s.reader.Read(ctx, reader.Selection{Sorted: isSorted}, s.run.rest, func(p reader.Piece) error {
		if err := s.ship(ctx, p); err != nil {
			return err
		}
		s.run.rest = p.Rest
		s.run.isPaged = s.run.isPaged || len(p.Rest) > 0
		result.MadeProgress = true
		return nil
	})
	s.outlet.NoteHidden(reader.RowsIn(read.Hidden))
	if err == nil && isSorted && s.run.isPaged {
		err = s.shipMissed(ctx)
	}
	if err != nil {
		return result, err
	}
	s.run = snapshotRun{}
	return kind.Result{MadeProgress: true, FoundRows: true, IsAtEnd: true}, nil
}

func (s *snapshot) isTaken(digest uint64) bool {
	_, ok := s.run.taken[digest]
	return ok
}

func (s *snapshot) ship(ctx context.Context, p reader.Piece) error {
	if s.run.began.IsZero() { // The first page has shown the instance's clock.
		s.run.began = s.reader.Clock().Claimed()
	}
	rows := slices.DeleteFunc(slices.Clone(p.Rows), func(row record.Row) bool { return s.isTaken(row.Digest) })
	if err := s.outlet.Ship(ctx, outlet.Shipment{Piece: p, Rows: rows, Time: s.run.began}); err != nil {
		return err
	}
	if s.run.taken != nil {
		for _, row := range rows {
			s.run.taken[row.Digest] = struct{}{}
		}
	}
	return nil
}

// shipMissed ships the rows that a sorted pass missed. That pass goes by offset,
// so a row jumps over it if its sort column changes, or if rows before it are deleted.
func (s *snapshot) shipMissed(ctx context.Context) error {
	isMissed := func(key reader.Key) bool { return !s.isTaken(key.Digest) }
	onlyKeys := reader.Selection{Keys: true, Wide: true}
	_, err := s.reader.Read(ctx, onlyKeys, reader.Whole(reader.WholeTable), func(p reader.Piece) error {
		var missed []reader.Key
		for _, row := range p.Rows {
			if row.HasID() && !s.isTaken(row.Digest) {
				missed = append(missed, reader.KeyOf(p.Page, row))
			}
		}
		p.Release()
		return s.reader.Fetch(ctx, missed, isMissed, func(p reader.Piece) error { return s.ship(ctx, p) })
	})
	return err
}
