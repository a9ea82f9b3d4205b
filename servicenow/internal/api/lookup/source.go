// Package lookup asks the instance for what a row does not say itself, such as an account's roles.
// An answer is found, absent or unknown, and a failure is never taken for "absent".
package lookup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
)

const (
	// usualTimeLimit is the longest that a batch of events waits for one request of a lookup.
	usualTimeLimit = 15 * time.Second
	// longTimeLimit is for a lookup that holds up no event, or that must wait for a budget.
	longTimeLimit = 10 * time.Minute

	// The rest after a quick failure doubles up to longestQuickRest.
	longestQuickRest = time.Minute
	// A slow failure costs the instance and the feed more, so it rests for some times as long as it took.
	slowRestFactor  = 4
	longestSlowRest = 5 * time.Minute
	// The rest after a refusal doubles too.
	firstRefusalRest   = time.Minute
	longestRefusalRest = time.Hour
	// So many refusals in a row count as an outage, if the same question has been answered before, or if they are 403s.
	doubtedAfterAnswer = 5
	doubtedForbidden   = 3
)

// The reasons for an unknown answer.
var (
	// ErrOutage means that the instance has failed for now, so that asking later may help.
	ErrOutage = errors.New("the lookup has no answer for now")
	// ErrRefused means that no answer will come until a person acts.
	ErrRefused = errors.New("the lookup is refused")
)

// IsOutage reports whether asking later may cure err.
func IsOutage(err error) bool { return errors.Is(err, ErrOutage) }

// Options are the settings of a Source.
type Options struct {
	Instance   *reader.Source // nil if there is none, so that every lookup is refused
	AllDomains bool
	// MayRead, unless it is nil, tells the tables to ask about. A lookup in any other is refused without a request.
	MayRead func(table string) bool
	// FirstRest is how long a table is left alone after its first failure.
	FirstRest time.Duration
	// IsRationed means that a budget holds requests back, so that a lookup must wait for longer.
	IsRationed bool
	Log        *slog.Logger
}

// Source makes the lookups of one adapter, and spares the tables that fail. It is safe for concurrent use.
type Source struct {
	options Options
	tables  *reader.Tables

	mu          sync.Mutex
	outages     map[string]rest // by table
	refusals    map[Question]rest
	wasAnswered map[Question]bool
	warnings    when.Throttle
}

// Question is one kind of lookup. The instance may refuse one, and answer others about the same table.
type Question struct {
	Table string
	About string // follows "a lookup of" in the log
}

// explain adds the table and the remedy to a failure.
func (q Question) explain(err error) error {
	return reader.Spec{Table: q.Table, IDField: "sys_id"}.Explain(err)
}

// rest is a time in which no request is made.
type rest struct {
	until    time.Time
	failures int  // in a row
	isDenied bool // the refusal is believed, and its cause is not that the table is absent
}

// NewSource returns one that has made no request.
func NewSource(o Options) *Source {
	return &Source{
		options:     o,
		tables:      &reader.Tables{Source: o.Instance, Name: "_lookup", AllDomains: o.AllDomains},
		outages:     map[string]rest{},
		refusals:    map[Question]rest{},
		wasAnswered: map[Question]bool{},
	}
}

// Offline returns a source without an instance.
func Offline() *Source { return NewSource(Options{}) }

// IsOffline reports whether there is no instance to ask.
func (s *Source) IsOffline() bool { return s.options.Instance == nil }

// Now returns the instance's time. The source must not be offline.
func (s *Source) Now() time.Time { return s.options.Instance.Clock().Now() }

// LastAnswer returns when the instance last answered any request, on the host's clock.
func (s *Source) LastAnswer() time.Time { return s.options.Instance.LastAnswer() }

// Log is for what a caller has to say of an answer.
func (s *Source) Log() *slog.Logger { return s.options.Log }

type backgroundKey struct{}

// InBackground returns a context whose lookups hold up no event, and so may take longer.
func InBackground(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// Ask lets read make its requests, as long as they get answers, unless the table is resting after a failure.
// It may call read again after a failure. It remembers no answer. Its error is ErrOutage or ErrRefused.
func (s *Source) Ask(ctx context.Context, q Question, read func(context.Context, *reader.Tables) error) error {
	if err := s.mayAsk(q); err != nil {
		return err
	}
	b := batchOf(ctx)
	if ctx.Err() != nil || b.hasStalled.Load() {
		return ErrOutage
	}

	took, err := s.try(ctx, b, read)
	if mayBeBlip(err, took) && !s.hasFailed(q) && b.hasHadGrace.CompareAndSwap(false, true) {
		pause := min(s.options.FirstRest, firstGracePause)
		for i := 0; i < graceTries && mayBeBlip(err, took) && when.Sleep(ctx, pause<<i) == nil; i++ {
			took, err = s.try(ctx, b, read)
		}
	}

	switch {
	case err == nil:
		s.noteSuccess(q)
		return nil
	case ctx.Err() != nil: // A stop, or one feed's poll_timeout, is not the table's fault.
		return ErrOutage
	}
	return s.noteFailure(q, err, took)
}

func (s *Source) try(
	ctx context.Context, b *batch, read func(context.Context, *reader.Tables) error,
) (took time.Duration, err error) {
	inTime, stop := s.untilStalled(ctx)
	defer stop()
	began := time.Now()
	err = read(inTime, s.tables)
	if err != nil && inTime.Err() != nil {
		b.hasStalled.Store(true)
	}
	return time.Since(began), err
}

// Each visits the rows that a selection matches, as Ask allows, and so may visit one twice.
// It makes no request for no values.
func (s *Source) Each(ctx context.Context, about string, rows reader.Matching, visit func(row map[string]string)) error {
	if len(rows.Values) == 0 {
		return nil
	}
	return s.Ask(ctx, Question{Table: rows.Table, About: about}, func(ctx context.Context, tables *reader.Tables) error {
		_, err := tables.EachMatching(ctx, rows, visit)
		return err
	})
}

// untilStalled returns a context that ends once the instance has answered none of its requests for a while.
// So a large lookup may take its time, and one that hangs holds up no event for long.
func (s *Source) untilStalled(ctx context.Context) (_ context.Context, stop func()) {
	limit := usualTimeLimit
	if s.options.IsRationed || ctx.Value(backgroundKey{}) != nil {
		limit = longTimeLimit
	}
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() { cancel(fmt.Errorf("no answer within %s", when.Short(limit))) })
	return reader.WithProgress(ctx, func() { timer.Reset(limit) }), func() {
		timer.Stop()
		cancel(nil)
	}
}

func (s *Source) mayAsk(q Question) error {
	isLeftOut := s.options.MayRead != nil && !s.options.MayRead(q.Table)
	if s.IsOffline() || isLeftOut {
		return ErrRefused
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch now := time.Now(); {
	case now.Before(s.refusals[q].until):
		return ErrRefused
	case now.Before(s.outages[q.Table].until):
		return ErrOutage
	}
	return nil
}

// hasFailed reports whether the last try of a question, or of its table, has failed.
func (s *Source) hasFailed(q Question) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refusals[q].failures > 0 || s.outages[q.Table].failures > 0
}

// RefusedTables returns those about which the latest lookup of some kind was refused, in order.
func (s *Source) RefusedTables() (tables []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for q, refusal := range s.refusals {
		if refusal.isDenied {
			tables = append(tables, q.Table)
		}
	}
	return distinct.Sorted(tables)
}

// EndRests lets each table that has had an outage be asked at once.
func (s *Source) EndRests() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for table, outage := range s.outages {
		s.outages[table] = rest{failures: outage.failures}
	}
}

func (s *Source) noteSuccess(q Question) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wasAnswered[q] = true
	delete(s.refusals, q)
	delete(s.outages, q.Table)
}

// noteFailure begins a rest, and returns ErrOutage or ErrRefused.
func (s *Source) noteFailure(q Question, err error, took time.Duration) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().Before(s.outages[q.Table].until) { // Lookups that fail together count once.
		return ErrOutage
	}
	if reader.IsRefusal(err) {
		refusal := rest{failures: s.refusals[q].failures + 1}
		if believed := refusal.failures - s.doubtedRefusals(q, err); believed > 0 {
			refusal.until = time.Now().Add(restAfterRefusal(err, believed))
			refusal.isDenied = !tableapi.Is(err, tableapi.NoTable)
			s.refusals[q] = refusal
			s.warnOfRefusal(q, err)
			return ErrRefused
		}
		s.refusals[q] = refusal
	}

	outage := rest{failures: s.outages[q.Table].failures + 1}
	outage.until = time.Now().Add(s.restAfter(outage.failures, took))
	s.outages[q.Table] = outage
	if s.warnings.Allow("outage of "+q.Table, time.Hour) {
		s.options.Log.Warn("a lookup of "+q.About+" failed; events ship without its answer, and it is tried again",
			"error", q.explain(err))
	}
	return ErrOutage
}

// doubtedRefusals needs the lock.
func (s *Source) doubtedRefusals(q Question, err error) int {
	switch {
	case s.wasAnswered[q]:
		return doubtedAfterAnswer
	case tableapi.Is(err, tableapi.Forbidden):
		return doubtedForbidden
	}
	return 0
}

// doubled returns a rest that has doubled with each failure after the first.
func doubled(first time.Duration, failures int) time.Duration {
	const maxDoublings = 20
	return first << min(failures-1, maxDoublings)
}

func restAfterRefusal(err error, failures int) time.Duration {
	if !tableapi.Is(err, tableapi.Forbidden) { // No blip looks like the other refusals.
		return longestRefusalRest
	}
	return min(doubled(firstRefusalRest, failures), longestRefusalRest)
}

func (s *Source) restAfter(failures int, took time.Duration) time.Duration {
	quick := min(doubled(s.options.FirstRest, failures), longestQuickRest)
	slow := min(slowRestFactor*took, longestSlowRest)
	return max(quick, slow)
}

func (s *Source) warnOfRefusal(q Question, err error) {
	if tableapi.Is(err, tableapi.NoTable) { // Many releases lack some of the tables.
		return
	}
	if s.warnings.Allow("refusal of "+q.Table, when.Day) {
		s.options.Log.Warn("a lookup of "+q.About+" is refused, so events ship without its answer, "+
			"and may raise more alerts or fewer",
			"error", q.explain(err))
	}
}
