package enrich

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

const (
	// A release is over once the slowest watch has polled and found no more of it.
	releaseQuiet   = 16 * time.Minute
	longestRelease = 3 * time.Hour
	// bulkChanges are as many unexplained ones together as only a clone, an import or a flood makes.
	bulkChanges  = 20
	bulkFeeds    = 4
	mostNames    = 20
	mostConcerns = 50
)

// release is the changes of one cause that have shipped, and have not yet been summed up. It is stored and shipped as JSON.
type release struct {
	cause.Cause
	Adapter string `json:"adapter"`
	Link    string `json:"_link,omitempty"`
	Changes int    `json:"changes"`
	// Priority is that of the worst concern, which comes first.
	Priority int       `json:"priority"`
	Worst    string    `json:"worst,omitempty"`
	Concerns []concern `json:"concerns,omitempty"`
	Names    []string  `json:"names"` // of the first rows
	From     time.Time `json:"from"`
	To       time.Time `json:"to"`

	isSent bool
}

type releases struct {
	open        []*release
	saved       string               // their JSON, as the store has it
	backdatedAt map[string]time.Time // when each feed last had such rows
	listed      map[string]bool      // the releases whose files have been read
	hints       map[string][]string  // the ids that releases list and watches have yet to read, by table
}

// batch is the _change.batch of an event: the changes that were found together, and are of one author or, if none is known, of one kind.
type batch struct {
	ID    string   `json:"id"`
	Count int      `json:"count"`
	Names []string `json:"names,omitempty"`
}

// labelColumns name a row, the best first.
var labelColumns = []string{"user_name", "name", "label", "page", "user.user_name", "sys_security_acl.name", "group.name", "role.name"}

func (e *Enricher) labelOf(r *row) string {
	label := r.text(versionKey, "name")
	for _, column := range labelColumns {
		label = cmp.Or(label, r.shown(column))
	}
	return e.masked(cmp.Or(label, r.text(catalog.ID)))
}

// worstConcern judges a row of a release before the row has been masked.
func (e *Enricher) worstConcern(why cause.Cause, r *row) concern {
	worst := worstOf(judge(r, cmp.Or(why.By, "someone")))
	worst.What = e.masked(worst.What)
	return worst
}

// noteChanges gathers the changes of a release, so that they make one event, and groups those that nothing explains.
func (e *Enricher) noteChanges(ctx context.Context, rows []*row) {
	if e.source.IsOffline() { // Rows of an export come one at a time, and nothing would sum them up.
		return
	}
	groups, backdated := map[string][]*row{}, []*row(nil)
	for _, r := range rows {
		why := causeOf(r)
		if why.Kind == cause.Pending {
			continue
		}
		if r.isGathered {
			e.judgeGathered(why, r)
			continue
		}
		r.isGathered = true
		switch {
		case why.Release != "":
			e.readFiles(ctx, why)
			e.addToRelease(why, r, false)
		case why.Kind == cause.Revert:
			groups["by "+why.By] = append(groups["by "+why.By], r)
		case r.isTrue(transform.ChangeKey, "backdated"):
			backdated = append(backdated, r)
			groups[r.kind()] = append(groups[r.kind()], r)
		case r.kind() == "removed":
			groups[r.kind()] = append(groups[r.kind()], r)
		case r.kind() != "":
			groups["by "+r.text(catalog.UpdatedBy)] = append(groups["by "+r.text(catalog.UpdatedBy)], r)
		}
	}
	for what, group := range groups {
		b := batch{ID: fmt.Sprint(group[0].text(catalog.ID), "-", group[0].Time.Unix()), Count: len(group)}
		for _, r := range group[:min(len(group), mostNames)] {
			if !strings.HasPrefix(what, "by ") { // An import has thousands.
				b.Names = append(b.Names, e.labelOf(r))
			}
		}
		for _, r := range group {
			r.setInChange("batch", b)
		}
	}
	if len(backdated) > 0 && e.isInBulk(backdated) {
		bulk := cause.Cause{Kind: cause.Bulk, Release: cause.Bulk}
		for _, r := range backdated {
			e.addToRelease(bulk, r, len(backdated) < bulkChanges)
			r.setInChange("cause", bulk)
		}
	}
	e.saveReleases()
}

// judgeGathered takes a row that has been counted, and of which more is known now. That may be a new concern for its release.
func (e *Enricher) judgeGathered(why cause.Cause, r *row) {
	if why.Release == "" {
		return
	}
	if worst := e.worstConcern(why, r); worst.Priority >= rules.AlertPriority {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.openRelease(why).addConcern(worst)
	}
}

// isInBulk takes the backdated rows that one watch has found together.
func (e *Enricher) isInBulk(rows []*row) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	recent := e.releases.backdatedAt
	recent[rows[0].Type] = time.Now()
	maps.DeleteFunc(recent, func(_ string, at time.Time) bool { return time.Since(at) >= releaseQuiet })
	isOpen := slices.ContainsFunc(e.releases.open, func(open *release) bool { return open.Kind == cause.Bulk && !open.isSent })
	return isOpen || len(rows) >= bulkChanges || len(recent) >= bulkFeeds
}

// addToRelease names a row that came almost alone ahead of the others, as it may have nothing to do with them.
func (e *Enricher) addToRelease(why cause.Cause, r *row, isAlone bool) {
	worst := e.worstConcern(why, r)
	e.mu.Lock()
	defer e.mu.Unlock()
	open := e.openRelease(why)
	if r.kind() != "" || r.has(transform.ScriptKey) { // Any other version is of a row that a watch counts, or of none that matters.
		open.Changes++
		if isAlone && len(open.Names) < 5*mostNames {
			open.Names = slices.Insert(open.Names, 0, e.labelOf(r))
		} else if len(open.Names) < mostNames {
			open.Names = append(open.Names, e.labelOf(r))
		}
	}
	open.addConcern(worst)
}

// openRelease returns the release that has a cause, and notes that it is still going on. It needs the lock.
func (e *Enricher) openRelease(why cause.Cause) *release {
	now := time.Now().UTC().Truncate(time.Second)
	for _, open := range e.releases.open {
		if open.Release == why.Release && !open.isSent {
			open.To = now
			return open
		}
	}
	open := &release{Cause: why, Adapter: e.plan.Name, From: now, To: now, Link: e.linkTo(why.Table(), why.Release)}
	e.releases.open = append(e.releases.open, open)
	return open
}

func (open *release) addConcern(c concern) {
	if c.Priority >= rules.AlertPriority && !slices.Contains(open.Concerns, c) {
		open.Concerns = append(open.Concerns, c)
		slices.SortStableFunc(open.Concerns, byPriority)
		open.Concerns = open.Concerns[:min(len(open.Concerns), mostConcerns)]
		open.Priority, open.Worst = open.Concerns[0].Priority, open.Concerns[0].What
	}
}

// readFiles lets the watches read a release's rows at their next polls. With their old dates, only a comparison would find them.
func (e *Enricher) readFiles(ctx context.Context, why cause.Cause) {
	if e.plan.HasEnd() || !e.beginListing(why.Release) { // A run that has an end compares everything.
		return
	}
	files, err := e.Causes.Files(ctx, why)
	e.mu.Lock()
	defer e.mu.Unlock()
	if lookup.IsOutage(err) { // The release's next row tries again.
		delete(e.releases.listed, why.Release)
		return
	}
	for table, ids := range files {
		if e.watchOn(table) != nil {
			e.releases.hints[table] = append(e.releases.hints[table], ids...)
		}
	}
}

// beginListing reports whether the files of a release are still to be read.
func (e *Enricher) beginListing(release string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	isListed := e.releases.listed[release]
	e.releases.listed[release] = true
	return !isListed
}

// TakeHints returns the ids of a table that releases have listed since it was last asked.
func (e *Enricher) TakeHints(table string) []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	ids := e.releases.hints[table]
	delete(e.releases.hints, table)
	return ids
}

// Releases returns an event for each release that is over, or for all at the end of a run. They are forgotten once they have acks.
func (e *Enricher) Releases(isAtEnd bool, now time.Time) (b delivery.Batch) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var due []*release
	for _, open := range e.releases.open {
		if !open.isSent && (isAtEnd || time.Since(open.To).Abs() >= releaseQuiet || time.Since(open.From).Abs() >= longestRelease) {
			open.isSent, due = true, append(due, open)
			delete(e.releases.listed, open.Release)
			b.Events = append(b.Events, delivery.OwnEvent(delivery.ReleaseEvent, now, *open))
		}
	}
	b.Release = func() {
		e.mu.Lock()
		e.releases.open = slices.DeleteFunc(e.releases.open, func(open *release) bool { return slices.Contains(due, open) })
		e.mu.Unlock()
		e.saveReleases()
	}
	return b
}
