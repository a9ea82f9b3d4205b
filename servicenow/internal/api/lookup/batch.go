package lookup

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
)

// The lookups of one batch of events share the time for which they may hold it up.

const (
	// A batch sits out a blip, so that its events ship whole.
	// It pauses for up to firstGracePause, and then for twice as long.
	firstGracePause = time.Second
	graceTries      = 2
	// slowestBlip is the longest that a failed request may have taken, if it is to be repeated at once.
	slowestBlip = 2 * time.Second
)

type batch struct {
	hasHadGrace atomic.Bool
	hasStalled  atomic.Bool // so its further lookups are owed without being tried
}

type batchKey struct{}

// ForBatch returns the context for the lookups of one batch of events.
func ForBatch(ctx context.Context) context.Context {
	return context.WithValue(ctx, batchKey{}, &batch{})
}

// batchOf returns one that has had its grace if the lookups are for no batch.
func batchOf(ctx context.Context) *batch {
	b, isForBatch := ctx.Value(batchKey{}).(*batch)
	if !isForBatch {
		b = &batch{}
		b.hasHadGrace.Store(true)
	}
	return b
}

// mayBeBlip reports whether a failure could be over in seconds. A gateway that restarts may answer 403.
func mayBeBlip(err error, took time.Duration) bool {
	failure, isOfRequest := errors.AsType[*tableapi.Failure](err)
	if !isOfRequest || took > slowestBlip || failure.Status == http.StatusTooManyRequests {
		return false
	}
	return failure.Kind == tableapi.Transient || failure.Kind == tableapi.Forbidden
}
