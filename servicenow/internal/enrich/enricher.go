// Package enrich takes the events of the presets' feeds, and puts on each what is known of the instance: who
// matters, why a row changed, what is usual, and what was undone. LimaCharlie's rules see only one event at a time.
//
// steps.go lists all that is done to an event.
package enrich

import (
	"errors"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/baseline"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// Site is what the site's exceptions and its open cases mean for what is usual. It must be safe for concurrent use.
type Site interface {
	// ExceptsReading reports whether IsExpectedReading can ever be true.
	ExceptsReading() bool
	// IsExpectedReading reports whether an exception covers what a request reads.
	IsExpectedReading(request detect.Event) bool
	// IsInOpenCase reports whether an intruder may be using a network or an account.
	IsInOpenCase(networkOrAccount string, at time.Time) bool
}

// Enricher serves all feeds of one adapter. It is safe for concurrent use.
//
// No lock on what it remembers is held during a request. Each is released by defer, as a step may panic.
type Enricher struct {
	Access    *access.Lookup
	Causes    *cause.Finder
	Directory *transform.Directory
	// OnGap, unless it is nil, is told of each gap that is sent. Set it before the first event.
	OnGap func(delivery.Notice)
	// Site may be nil. Set it before the first event.
	Site Site

	plan      *plan.Plan
	digestKey []byte
	// isDurable means that what is remembered outlasts the process.
	isDurable bool

	source        *lookup.Source
	aclOperations *lookup.Lookup[string]
	aclRoles      *lookup.Lookup[[]roleOnACL]
	oddNames      *lookup.Lookup[[]string]

	policyGroups *lookup.Lookup[map[string]bool]

	sensitivityOf func(table string) baseline.Sensitivity

	baseline *baseline.Baseline
	releases *releases
	waiting  *waitingRoom
}

// New loads what the store has, if there is one.
// Without an instance it looks nothing up, and knows roles only by their names.
func New(p *plan.Plan, instance *reader.Source, store *state.Store) (*Enricher, error) {
	source := lookup.NewSource(lookup.Options{
		Instance:   instance,
		AllDomains: p.LooksUpAllDomains(),
		MayRead:    p.MayLookUp,
		FirstRest:  p.RetryBaseDelay,
		IsRationed: p.MaxRequestsPerHour > 0,
		Log:        p.Log(),
	})
	e := &Enricher{
		Access:    access.NewLookup(source),
		Causes:    cause.NewFinder(source, plan.DigestKey(store)),
		Directory: transform.NewDirectory(source),

		plan:      p,
		digestKey: plan.DigestKey(store),
		isDurable: store != nil && store.HasFile(),

		source:        source,
		aclOperations: newACLOperations(source),
		aclRoles:      newACLRoles(source),
		oddNames:      newOddNames(source),
		policyGroups:  newPolicyGroups(source),

		sensitivityOf: sensitivities(p.SensitiveTables),

		releases: newReleases(memoOf(p, store, releasesMemo)),
		waiting:  newWaitingRoom(memoOf(p, store, waitingMemo)),
	}
	return e, errors.Join(e.openBaseline(store), e.releases.load(), e.waiting.load())
}

func (e *Enricher) openBaseline(store *state.Store) error {
	former, err := memoOf(e.plan, store, formerBaselineMemo).read()
	if err != nil {
		return err
	}
	e.baseline, err = baseline.New(e.plan.MapIn(store, baselineMap), former)
	e.baseline.IsInOpenCase = func(name string, at time.Time) bool { return e.Site != nil && e.Site.IsInOpenCase(name, at) }
	return err
}

// SaveBaseline hands what has been learnt to the store.
func (e *Enricher) SaveBaseline() {
	if err := e.baseline.Save(); err != nil {
		e.plan.Log().Error("some of what is usual could not be read, so it counts as unknown for now", "error", err)
	}
}

// SweepBaseline forgets what is no longer usual. It returns how many habits it has had no room for.
func (e *Enricher) SweepBaseline(now time.Time) (dropped int) {
	defer e.SaveBaseline()
	return e.baseline.Sweep(now)
}

// DaysToLearn returns how many more days of history it takes before novelty counts for every account.
func (e *Enricher) DaysToLearn() int { return e.baseline.DaysToLearn() }

// RefusedTables returns those in which the instance refuses lookups.
func (e *Enricher) RefusedTables() []string { return e.source.RefusedTables() }

// masked takes a text that ships outside any column, and so passes no feed's masking.
func (e *Enricher) masked(text string) string {
	if !*e.plan.RedactSecrets {
		return text
	}
	return transform.MaskText(text)
}

// feedWhere returns the first of the plan's feeds that passes a test, or nil.
func (e *Enricher) feedWhere(test func(*plan.Feed) bool) *plan.Feed {
	if i := slices.IndexFunc(e.plan.Feeds, test); i >= 0 {
		return e.plan.Feeds[i]
	}
	return nil
}

func (e *Enricher) collects(table string) bool {
	return e.feedWhere(func(f *plan.Feed) bool { return f.Table == table }) != nil
}

// watchOn returns the preset's watch that finds the rows of a table or class, or nil.
func (e *Enricher) watchOn(class string) *plan.Feed {
	table := catalog.BaseTable(class)
	return e.feedWhere(func(f *plan.Feed) bool { return f.Table == table && f.IsPreset && f.Settings.Watch })
}

// linkTo returns the address of a row's form, or "" if that is not known.
func (e *Enricher) linkTo(table, id string) string {
	if table == "" || e.plan.Root == nil {
		return ""
	}
	return catalog.Link(e.plan.Root.String(), table, id)
}
