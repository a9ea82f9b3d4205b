package plan

import (
	"cmp"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

// Kind is a way of collecting a table, as far as it shows before anything runs.
// Its other half, which polls, is kind.Kind.
type Kind interface {
	// Name is "tail", "snapshot" or "watch".
	Name() string
	KeepsState() bool
	// Traits describe a feed of this kind to the commands.
	Traits(f *Feed) Traits

	// compile checks and fills in the settings that belong to this kind.
	compile(f *Feed, p *Plan, problems *problem.List)
	// needsStateDir says why a run must not do without a state file, if it must not.
	needsStateDir(p *Plan) (key, why string)
}

// Traits are what the commands need to know of how a feed collects.
type Traits struct {
	// ChangeColumn dates the rows that it ships. It is empty if each run ships them all.
	ChangeColumn string
	// Bookkeeping are the columns that it reads besides its fields and keys.
	Bookkeeping []string
	Unit        string // what a count of the feed's rows means, such as "rows an hour"
	Caveat      string // why an estimate that goes by ChangeColumn may be off
	WhyNoPast   string // why verify cannot compare it; empty if it can
	Load        Load
	// ComparedColumns is how many columns a comparison reads. It is 0 if it reads all, or if the feed makes none.
	ComparedColumns int
}

func kindOf(f settings.Feed) Kind {
	switch {
	case f.Snapshot:
		return snapshot{}
	case f.Watch:
		return watch{}
	}
	return tail{}
}

// tail follows a time column.
type tail struct{}

func (tail) Name() string     { return "tail" }
func (tail) KeepsState() bool { return true }

func (tail) compile(f *Feed, _ *Plan, _ *problem.List) { f.TimeField = f.Settings.TimestampField }

func (tail) needsStateDir(p *Plan) (key, why string) {
	if p.Once && p.Earliest == "" {
		return "once", "needs state_dir or earliest here, as positions are kept in memory, " +
			"or each run would leave a gap after the one before"
	}
	return "", ""
}

func (tail) Traits(f *Feed) Traits {
	// The requests of a poll that finds rows: it reads, lists the rows that pass the lag, counts, and sometimes sweeps.
	const busyPoll = 3.3
	t := Traits{ChangeColumn: f.TimeField, Unit: "rows an hour", Load: pollLoad(f, busyPoll)}
	if f.TimeField != catalog.CreatedOn {
		t.Bookkeeping = []string{catalog.ModCountBeside(f.TimeField)}
	}
	if catalog.IsUpdateTime(f.TimeField) {
		t.Caveat = "this is a lower bound: a row that was updated several times in the week counts once, " +
			"though each change ships"
	}
	if f.RecheckWindow > 0 {
		t.Load.Rechecks = requestsOfRecheck(f) * timesAnHour(f.Settings.RecheckInterval)
	}
	return t
}

// snapshot ships the whole table on each run.
type snapshot struct{}

func (snapshot) Name() string                          { return "snapshot" }
func (snapshot) KeepsState() bool                      { return false }
func (snapshot) needsStateDir(*Plan) (key, why string) { return "", "" }

func (snapshot) compile(f *Feed, p *Plan, problems *problem.List) {
	hasOwnTiming := f.own.Schedule != "" || f.own.PollInterval != 0
	runsOnce := p.Once || p.Latest != ""
	isRotatedLog := catalog.IsLog(f.Table) && catalog.MayRotate(f.Table) && catalog.Retention(f.Table) > 0
	switch {
	case f.own.Watch:
		problems.Addf("watch", "cannot go with snapshot=true: a watch ships what has changed, and a snapshot all rows")
	case !hasOwnTiming && !runsOnce:
		problems.Addf("snapshot",
			"ships the whole table on each run, so give this feed its own schedule or poll_interval, or set once=true")
	case isRotatedLog:
		problems.Addf("snapshot",
			"%s is a rotated table, and reading it without a time range joins all of its shards: use earliest instead",
			f.Table)
	}
}

func (snapshot) Traits(f *Feed) Traits {
	return Traits{Unit: "rows in each snapshot", WhyNoPast: "a snapshot has no past", Load: pollLoad(f, 1)}
}

// watch ships what differs from the rows that it remembers.
type watch struct{}

func (watch) Name() string     { return "watch" }
func (watch) KeepsState() bool { return true }

func (watch) compile(f *Feed, p *Plan, problems *problem.List) {
	if catalog.IsLog(f.Table) && catalog.MayRotate(f.Table) {
		problems.Addf("watch",
			"%s is a rotated log, which a watch would read whole: leave watch out, as rechecks report its deleted rows",
			f.Table)
	}
	f.Settings.CompareInterval = cmp.Or(f.Settings.CompareInterval, p.CompareInterval)
	f.Form = formOf(f, p)
	if p.IsPastRange() { // A tail stands in, which ships the rows last updated in that range.
		f.Kind = tail{}
		f.TimeField = catalog.UpdatedOn
		if len(f.Fields) > 0 && !slices.Contains(f.Fields, catalog.UpdatedOn) {
			f.Fields = append(f.Fields, catalog.UpdatedOn)
		}
	}
}

func (watch) needsStateDir(p *Plan) (key, why string) {
	if p.IsPreview() && !p.Once {
		return "", ""
	}
	return "state_dir", "is required by a watch, and so by preset=security_full, to remember rows in: " +
		"name a folder, or set latest to read a past range"
}

func (watch) Traits(f *Feed) Traits {
	// The requests of a poll that finds changes: it asks, fetches, and sometimes lists or counts.
	const busyPoll = 2.5
	load := pollLoad(f, busyPoll)
	load.Comparisons = timesAnHour(f.Settings.CompareInterval)
	bookkeeping := []string{catalog.CreatedOn, catalog.UpdatedOn, catalog.ModCount}
	if f.IsPreset && catalog.TravelsInReleases(f.Table) {
		bookkeeping = append(bookkeeping, catalog.UpdateName, catalog.ClassName)
	}
	comparedColumns := 0
	for _, name := range f.Fields {
		if catalog.CanMakeChange(name) {
			comparedColumns++
		}
	}
	return Traits{
		ComparedColumns: comparedColumns,
		ChangeColumn:    catalog.UpdatedOn,
		Bookkeeping:     bookkeeping,
		Unit:            "rows to watch",
		WhyNoPast:       "a watch compares its whole table as it runs",
		Load:            load,
		Caveat: "a watch ships changes, so this is a lower bound: " +
			"it counts each row that was updated in the week once, and leaves out removals, silent edits and _change",
	}
}
