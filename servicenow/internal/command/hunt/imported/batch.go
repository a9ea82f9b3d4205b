package imported

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases/judge"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

const maxInstances = 200

// Options are what the user has said of the files.
type Options struct {
	Table     string         // of the rows in files that do not say
	Zone      *time.Location // in which lists were exported, or nil
	DateOrder DateOrder
	// SensitiveTables are as in a config.
	SensitiveTables []string
	// Accounts, unless it is empty, are those that matter, with any that may have impersonated them or been impersonated.
	// Of the events that an adapter has shipped of others, the reading is left out, and the rest is not judged.
	Accounts []string
	// SiteOf, unless it is nil, returns what enrichment must know of an instance's exceptions and cases.
	SiteOf func(instance string) enrich.Site
}

// Batch takes the events of any number of files, in any order, and gives each once, in order of time. Enrichment
// remembers what is usual, so it must see rows in the order in which they happened. One goroutine may use it.
type Batch struct {
	options   Options
	plan      *plan.Plan
	tables    presetTables
	feeds     feedChoice
	importers map[string]*importer // by instance; nil until a row needs one

	pile
	calendars             []calendar // by file
	names                 username.Index
	wanted, impersonating parties
	// othersReading is that of accounts which are not wanted. Most often it is never read again.
	othersReading pile
	lacksIDs      bool // some row has no sys_id
	hasRawRows    bool // some row may have to be enriched

	idRepeats  idRepeats
	rowRepeats rowRepeats
	repeats    int
	leftOut    int
}

// Event is one event of a Batch. It is valid only during the call that is given it.
type Event struct {
	// Shipped is the event as the preset would ship it.
	Shipped detect.Event
	// Original is the event as its file has it. Its type is empty unless the file or the user has named one.
	Original detect.Event
	// Brief is zero unless the Visitor wants those.
	Brief judge.Brief
	// IsAside means that it is by none of Options.Accounts. Its Brief then has nothing.
	IsAside bool
}

// NewBatch returns an empty batch, which the caller must close.
func NewBatch(options Options) (*Batch, error) {
	p, err := presetPlan(options.SensitiveTables)
	if err != nil {
		return nil, err
	}
	var wanted parties
	for _, name := range options.Accounts {
		wanted.add(name)
	}
	return &Batch{
		wanted:    wanted,
		options:   options,
		plan:      p,
		tables:    tablesOf(p),
		feeds:     feedChoiceOf(p),
		importers: map[string]*importer{},
	}, nil
}

// Close removes the temporary files.
func (b *Batch) Close() error { return errors.Join(b.sorter.Close(), b.othersReading.sorter.Close()) }

// Instances returns the names of those that the events name. That of the events which name none is "".
func (b *Batch) Instances() []string { return slices.Sorted(maps.Keys(b.importers)) }

// Repeats returns how many copies of events Each has dropped.
func (b *Batch) Repeats() int { return b.repeats }

// LeftOut returns how many events Each has passed over, because its visitor did not need them.
func (b *Batch) LeftOut() int { return b.leftOut }

// Columns returns the columns that a feed of the preset reads, or nil if it reads all.
func (b *Batch) Columns(feed string) []string {
	for _, f := range b.plan.Feeds {
		if f.Name == feed {
			return f.Fields
		}
	}
	return nil
}

func (b *Batch) noteInstance(name string) error {
	if _, isKnown := b.importers[name]; isKnown {
		return nil
	}
	if len(b.importers) == maxInstances {
		return fmt.Errorf("its events name over %d instances", maxInstances)
	}
	b.importers[strings.Clone(name)] = nil
	return nil
}

func (b *Batch) importerOf(instance string) (*importer, error) {
	if known := b.importers[instance]; known != nil {
		return known, nil
	}
	made, err := newImporter(b.plan, strings.Clone(instance), binary.BigEndian.AppendUint64(nil, b.fingerprint))
	if err == nil && b.options.SiteOf != nil {
		made.enricher.Site = b.options.SiteOf(instance)
	}
	if err == nil {
		b.importers[instance] = made
	}
	return made, err
}

// note takes in what must be known of all rows before the first is judged.
func (b *Batch) note(eventType string, o detect.Object) {
	b.noteNames(eventType, o)
	b.hasRawRows = b.hasRawRows || (!isAsShipped(o) && !isAdaptersOwn(o))
	b.lacksIDs = b.lacksIDs || (textOf(o, catalog.ID) == "" && !isAdaptersOwn(o))
}

func (b *Batch) noteNames(eventType string, o detect.Object) {
	if catalog.TableOfType(eventType).RowsAre == catalog.Requests { // It has no whole name, and tells of no impersonation.
		return
	}
	activity.LearnNames(&b.names, eventType, activity.Parsed{Object: o})
	if len(b.options.Accounts) > 0 {
		b.impersonating.note(eventType, activity.Parsed{Object: o})
	}
}

func isAdaptersOwn(o detect.Object) bool { return o.Has("adapter") && !o.Has(catalog.ID) }

func (b *Batch) sightingOf(row *row) sighting {
	if row.isIdle {
		feed := identity{feed: row.eventType, instance: row.adapter}
		return sighting{identity: feed, moment: row.moment(), id: msgp.UnsafeString(row.record), row: row}
	}
	o := row.event.Original.Object()
	isLog := b.tables.isLog[row.eventType]
	s := sighting{
		identity: identity{feed: row.eventType, instance: row.adapter, version: versionOf(o, isLog)},
		moment:   row.moment(),
		source:   row.source,
		id:       textOf(o, catalog.ID),
		row:      row,
	}
	if isLog {
		s.logTable = b.tables.table[row.eventType]
	}
	if o.Has(activity.ChangeKey) || isAdaptersOwn(o) {
		s.content = xxhash.Sum64(row.record)
	}
	return s
}

// mayOverlapWithoutIDs reports whether some copies can be found only by their columns.
func (b *Batch) mayOverlapWithoutIDs() bool { return b.lacksIDs && len(b.calendars) > 1 }

func (b *Batch) isRepeat(row sighting) bool {
	if row.isIdentified() && b.idRepeats.isRepeat(row.moment, row.id, row.identity) {
		return true
	}
	return b.mayOverlapWithoutIDs() && b.rowRepeats.isRepeat(row)
}
