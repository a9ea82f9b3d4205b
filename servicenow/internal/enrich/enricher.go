// Package enrich takes the events of the presets' feeds, and puts on each what is known of the
// instance: who matters, why a row changed, what is usual, and what was undone. LimaCharlie's rules see one event at a time.
package enrich

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// Enricher serves all feeds of one adapter. It is safe for concurrent use.
type Enricher struct {
	Access    *access.Lookup
	Causes    *cause.Finder
	Directory *transform.Directory

	plan          *plan.Plan
	store         *state.Store // nil if nothing is kept
	digestKey     []byte
	source        *lookup.Source
	aclOperations *lookup.Lookup[string]
	aclRoles      *lookup.Lookup[[]aclRole]
	oddNames      *lookup.Lookup[[]string]

	mu       sync.Mutex // It is never held during a request, and always released by defer, as a step may panic.
	habits   *habits
	releases releases
	waiting  waitingRoom
}

// New loads what the store has, if there is one. Without an instance it looks nothing up, and knows roles only by their names.
func New(p *plan.Plan, instance *reader.Source, store *state.Store) (*Enricher, error) {
	source := lookup.NewSource(lookup.Options{
		Instance:   instance,
		AllDomains: p.LooksUpAllDomains(),
		FirstRest:  p.RetryBaseDelay,
		IsRationed: p.MaxRequestsPerHour > 0,
		Log:        p.Log(),
	})
	e := &Enricher{
		Access:        access.NewLookup(source),
		Causes:        cause.NewFinder(source, plan.DigestKey(store)),
		Directory:     transform.NewDirectory(source),
		plan:          p,
		store:         store,
		digestKey:     plan.DigestKey(store),
		source:        source,
		aclOperations: newACLOperations(source),
		aclRoles:      newACLRoles(source),
		oddNames:      newOddNames(source),
		habits:        newHabits(),
	}
	return e, e.load()
}

// Needs returns the columns that the lookups of a plan read, by table.
func Needs(p *plan.Plan) map[string][]string {
	needs := access.Columns()
	needs[deletionTable] = []string{"payload"}
	needs[aclTable] = aclColumns
	needs[aclRoleTable] = aclRoleColumns
	if p.Preset == catalog.SecurityFull {
		maps.Copy(needs, cause.Columns)
	}
	return needs
}

// ownName is that of the adapter's account. An API key or a client's credentials do not tell it.
func (e *Enricher) ownName(ctx context.Context) lookup.Answer[string] {
	if e.plan.Username != "" {
		return lookup.Answer[string]{State: lookup.Found, Value: e.plan.Username}
	}
	return e.Access.OwnName(ctx)
}

// masked takes a text that ships outside any column, and so passes no feed's masking.
func (e *Enricher) masked(text string) string {
	if !*e.plan.RedactSecrets {
		return text
	}
	return transform.MaskText(text)
}

func (e *Enricher) collects(table string) bool {
	return slices.ContainsFunc(e.plan.Feeds, func(f *plan.Feed) bool { return f.Table == table })
}

// watchOn returns the preset's watch that finds the rows of a table or class, or nil.
func (e *Enricher) watchOn(class string) *plan.Feed {
	for _, f := range e.plan.Feeds {
		if f.Table == catalog.BaseTable(class) && f.IsPreset && f.Settings.Watch {
			return f
		}
	}
	return nil
}

func (e *Enricher) linkTo(table, id string) string {
	if table == "" || e.plan.Root == nil {
		return ""
	}
	return catalog.Link(e.plan.Root.String(), table, id)
}
