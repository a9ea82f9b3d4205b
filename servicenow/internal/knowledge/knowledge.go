// Package knowledge takes the events of the presets' feeds, and puts on each what is known of the
// instance: who matters, why a row changed, what is usual, and what was undone. LimaCharlie's rules see one event at a time.
package knowledge

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/usp"
)

// Knowledge serves all feeds of one adapter. It is safe for concurrent use.
type Knowledge struct {
	Access *access.Lookup
	Causes cause.Finder

	plan   *plan.Plan
	tables *reader.Tables
	store  *state.Store // nil if nothing is kept

	mu       sync.Mutex
	habits   *habits
	releases releases
}

// New loads what the store has, if there is one. Without a source it looks nothing up, and knows roles only by their names.
func New(p *plan.Plan, source *reader.Source, store *state.Store) (*Knowledge, error) {
	tables := &reader.Tables{Source: source, Name: "_knowledge", AllDomains: p.QueryNoDomain, Log: p.Log(), IsRationed: p.MaxRequestsPerHour > 0}
	k := &Knowledge{Access: &access.Lookup{Tables: tables}, Causes: cause.Finder{Tables: tables}, plan: p, tables: tables, store: store, habits: newHabits()}
	return k, k.load()
}

// Needs returns the columns that the lookups of a plan read, by table.
func Needs(p *plan.Plan) map[string][]string {
	needs := access.Columns()
	needs[deletionTable] = []string{"payload"}
	if p.Preset == catalog.SecurityFull {
		maps.Copy(needs, cause.Columns)
		needs[versionTable] = versionColumns
	}
	return needs
}

// AnnotatorOf returns Annotate for one feed, or nil if that is not a preset's.
func (k *Knowledge) AnnotatorOf(f *plan.Feed) func(context.Context, []usp.Event) {
	if !f.IsPreset {
		return nil
	}
	return func(ctx context.Context, events []usp.Event) { k.Annotate(ctx, f, events) }
}

// Annotate gives some of a feed's events new payloads. They have not yet passed the feed's transforms.
func (k *Knowledge) Annotate(ctx context.Context, f *plan.Feed, events []usp.Event) {
	k.Access.NoteChange(f.Table)
	rows := make([]*row, len(events))
	for i := range events {
		rows[i] = &row{Event: &events[i], withheld: f.OwnRedactions}
	}
	switch f.Table {
	case "sys_audit":
		return
	case "syslog_transaction":
		k.noteRequests(ctx, rows)
	case "sysevent":
		k.noteEvents(ctx, rows)
	case "ecc_queue":
		k.noteProbes(ctx, rows)
	case deletionTable:
		k.noteDeletions(ctx, rows)
	case versionTable:
		k.noteVersions(ctx, rows)
	default:
		k.noteRows(ctx, f.Table, rows)
		k.noteChanges(ctx, rows)
	}
	for _, r := range rows {
		if isPlainRequest := f.Table == "syslog_transaction" && !r.isNoted && r.text(catalog.CreatedBy) != "guest"; !isPlainRequest && k.plan.Root != nil {
			r.set(linkKey, k.linkTo(f.Table, r.text(catalog.ID)))
		}
	}
}

// noteRows takes rows that are themselves grants, scripts or settings.
func (k *Knowledge) noteRows(ctx context.Context, table string, rows []*row) {
	k.noteGrants(ctx, table, rows)
	for _, r := range rows {
		if how := k.howItTouchesCollector(ctx, table, r); how != "" {
			r.set(collectorKey, how)
		}
	}
}

// ownName is that of the adapter's account, or "". An API key or a client's credentials do not tell it.
func (k *Knowledge) ownName(ctx context.Context) string {
	if k.plan.Username != "" {
		return k.plan.Username
	}
	return k.Access.OwnName(ctx)
}

func (k *Knowledge) isOwn(ctx context.Context, name string) bool {
	return name != "" && strings.EqualFold(name, k.ownName(ctx))
}

func (k *Knowledge) collects(table string) bool {
	return slices.ContainsFunc(k.plan.Feeds, func(f *plan.Feed) bool { return f.Table == table })
}

func (k *Knowledge) linkTo(table, id string) string {
	if table == "" || k.plan.Root == nil {
		return ""
	}
	return catalog.Link(k.plan.Root.String(), table, id)
}
