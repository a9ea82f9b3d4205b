// Package kind is the contract between the loop that runs a feed and a way of
// collecting a table: a tail, a snapshot or a watch.
package kind

import (
	"context"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/health"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/metrics"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// Kind is one feed's way of collecting. One goroutine may use it at a time.
type Kind interface {
	// Poll makes one pass. It ships what is new, and then looks back at what may
	// have changed behind that, unless mayLookBack is false. Its error is that
	// of looking forward.
	Poll(ctx context.Context, mayLookBack bool) (Result, error)
	// HasReadTable reports whether the saved state shows that the table has existed.
	HasReadTable() bool
	// HandOver leaves in a store without a file what a successor needs. The feed has stopped.
	HandOver(*state.Store)
	// TakeOver is given the stopped feed of a replaced config, which had the same settings.
	// It reports whether this one is to keep to that one's schedule.
	TakeOver(old Kind) (keepsSchedule bool)
	// HowToResume tells the operator what to do about a run that stopped before its end.
	HowToResume() string
}

// Parts are what a Kind is built from.
type Parts struct {
	Session  *plan.Session
	Feed     *plan.Feed
	Outlet   *outlet.Outlet
	Status   *health.Feed
	Metrics  *metrics.Adapter
	Enricher *enrich.Enricher
	Began    time.Time // when the adapter was opened, on the host

	Store *state.Store // nil for a past range
	// FormerStore is that of a replaced config which had another state_dir, or nil.
	FormerStore *state.Store
}

// Result is what a poll has achieved. It holds even if the poll failed.
type Result struct {
	MadeProgress bool // it got a page further
	FoundRows    bool
	HasMore      bool // it stopped at a cap, and is to go on at once

	LookBackErr error
	LookedBack  bool // looking back got further

	// In a run that has an end: whether the feed has reached it, or else how far off it is.
	IsAtEnd bool
	EndsIn  time.Duration
}
