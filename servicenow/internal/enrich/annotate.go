package enrich

import (
	"context"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

const requestTable = "syslog_transaction"

// Annotation is what has come of annotating a batch.
type Annotation struct {
	Failures []transform.Failure
	// Shipping, unless it is nil, is called once the events have passed the Stage, and are about to be sent.
	Shipping func()
}

// AnnotatorOf returns Annotate for one feed, or nil if that is not a preset's.
func (e *Enricher) AnnotatorOf(f *plan.Feed) func(context.Context, []usp.Event) Annotation {
	if !f.IsPreset {
		return nil
	}
	return func(ctx context.Context, events []usp.Event) Annotation { return e.Annotate(ctx, f, events) }
}

// Annotate gives some of a feed's events new payloads. They have not yet passed the feed's transforms.
// An event on which it fails keeps its record as it was.
func (e *Enricher) Annotate(ctx context.Context, f *plan.Feed, events []usp.Event) Annotation {
	if f.Table == "sys_audit" {
		return Annotation{}
	}
	e.Access.NoteChange(f.Table)
	mayWait := e.hasRoomToWait()
	rows := make([]*row, len(events))
	for i := range events {
		rows[i] = &row{Event: &events[i], withheld: f.OwnRedactions, mayWait: mayWait}
		if f.Settings.Watch {
			rows[i].takeQuestion()
		}
	}

	failures := guarded(rows, func(rows []*row) {
		e.noteHabits(ctx, f.Table, rows)
		e.lookUp(ctx, f.Table, rows)
		if !catalog.IsLog(f.Table) {
			e.noteChanges(ctx, rows)
		}
		e.noteLinks(f.Table, rows)
	})
	failures = append(failures, leftUnanswered(rows)...)
	return Annotation{Failures: failures, Shipping: func() { e.letWait(rows) }}
}

// guarded runs a step on some rows. If it panics, each row is tried alone, so that one row cannot blind the rules to the others.
func guarded(rows []*row, step func([]*row)) (failures []transform.Failure) {
	before := make([]row, len(rows))
	payloads := make([][]byte, len(rows))
	for i, r := range rows {
		before[i], payloads[i] = *r, r.Payload
	}
	if transform.Guard(func() { step(rows) }) == nil {
		return nil
	}

	for i, r := range rows {
		restore := func() { *r, r.Payload = before[i], payloads[i] }
		wasGathered := r.isGathered
		restore()
		r.isGathered = wasGathered
		if err := transform.Guard(func() { step(rows[i : i+1]) }); err != nil {
			restore()
			failures = append(failures, transform.Failure{Event: i, Err: err})
		}
	}
	return failures
}

// noteHabits learns from the rows of logs, and says how usual each is. It is run once for a row.
func (e *Enricher) noteHabits(ctx context.Context, table string, rows []*row) {
	switch table {
	case requestTable:
		e.noteRequests(ctx, rows)
	case eventTable:
		e.noteLogins(ctx, rows)
	case probeTable:
		e.noteUsualProbes(ctx, rows)
	case deletionTable:
		e.noteUsualDeletions(ctx, rows)
	}
}

// lookUp adds what only the instance can tell. It is run again for a row to which an answer is owed.
func (e *Enricher) lookUp(ctx context.Context, table string, rows []*row) {
	switch table {
	case requestTable:
	case eventTable:
		e.noteImpersonations(ctx, rows)
	case probeTable:
		e.noteProbeScripts(ctx, rows)
	case deletionTable:
		e.noteDeletedConfiguration(ctx, rows)
		e.noteBriefGrants(ctx, rows)
	case versionTable:
		e.noteVersions(ctx, rows)
	default:
		e.noteCauses(ctx, rows)
		e.noteRows(ctx, table, rows)
	}
}

// noteRows takes rows that are themselves grants, scripts or settings.
func (e *Enricher) noteRows(ctx context.Context, table string, rows []*row) {
	e.noteGrants(ctx, table, rows)
	switch table {
	case aclTable:
		e.noteACLs(ctx, rows)
	case aclRoleTable:
		e.noteACLRoles(ctx, rows)
	default:
		e.noteAttacksOnCollector(ctx, table, rows)
	}
}

func (e *Enricher) noteLinks(table string, rows []*row) {
	if e.plan.Root == nil {
		return
	}
	for _, r := range rows {
		isPlainRequest := table == requestTable && !r.isNoted && r.text(catalog.CreatedBy) != "guest"
		if !isPlainRequest {
			r.set(linkKey, e.linkTo(table, r.text(catalog.ID)))
		}
	}
}
