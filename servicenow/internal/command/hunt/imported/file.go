package imported

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
)

const (
	// exportLimit is where an instance ends a list, an unload or an answer, unless it is told otherwise.
	exportLimit = 10_000
	// longestName bounds the names of event types and of instances, which are kept in memory.
	longestName = 256
)

// File adds the events of one file to a Batch. What a row's time means can depend on a later row, such as
// the first whose day is past 12. So rows are sorted apart, by a guess at the calendar, until the file is closed.
type File struct {
	batch   *Batch
	source  int
	waiting pile
	rows    int            // those that the file gives no event's time for
	idle    map[string]int // by type

	orders orderEvidence
	// dependsOnOrder means that some row's time is another, or none, in some order.
	dependsOnOrder bool
	zones          *zoneChoice
}

// Open starts a file, which must be closed before the next.
func (b *Batch) Open() *File {
	guess := calendar{order: cmp.Or(b.options.DateOrder, DayFirst), zone: cmp.Or(b.options.Zone, time.UTC)}
	b.calendars = append(b.calendars, guess)
	return &File{
		batch:  b,
		idle:   map[string]int{},
		source: len(b.calendars) - 1,
		zones:  newZoneChoice(b.options.Zone),
	}
}

// Add takes an event whose type is a feed's name, a table's, or empty. Its errors are those of export.Reader's Visit.
func (f *File) Add(e detect.Event, clock export.Clock) error {
	b := f.batch
	o := e.Object()
	if e.Time.IsZero() {
		f.rows++
	}
	item := entry{source: f.source, adapter: e.Adapter, eventType: e.Type, at: e.Time, record: e.Record}
	if e.Type == "" {
		var err error
		item.isTableInferred = b.options.Table == ""
		item.eventType, err = tableOf(o, b.options.Table)
		if err != nil {
			return err
		}
	}
	if len(item.eventType) > longestName || len(item.adapter) > longestName {
		return export.Unusable{Cause: fmt.Errorf("its type or its instance has a name of over %d bytes", longestName)}
	}
	if err := b.noteInstance(item.adapter); err != nil {
		return err
	}
	b.note(item.eventType, o)

	place := placeOf(o, item, b.tables.isLog[item.eventType])
	if !e.Time.IsZero() {
		if len(b.options.Accounts) > 0 && isAsShipped(o) {
			item.account, item.isReading = actorOf(item.eventType, o)
		}
		if item.isReading && item.account != "" && !b.isWanted(item.account) {
			return b.othersReading.add(place, item)
		}
		return b.add(place, item)
	}
	s, err := f.observe(o, b.tables.timeColumnOf(item.eventType, o), clock)
	if err != nil {
		return export.Unusable{Cause: err}
	}
	f.dependsOnOrder = f.dependsOnOrder || s.readings != stampOf(s.readings[DayFirst]).readings
	item.isRaw = true
	item.lacksSeconds = s.lacksSeconds
	item.at = b.calendars[f.source].timeOfRow(o, s)
	return f.waiting.add(place, item)
}

func (c calendar) timeOfRow(o detect.Object, s stamp) time.Time {
	var made time.Time
	if c.zone != time.UTC {
		made = sysid.Time(textOf(o, catalog.ID))
	}
	return c.timeOf(s, made)
}

// observe gathers what a row shows of the way in which the file writes times. It returns the row's own.
func (f *File) observe(o detect.Object, timeColumn string, clock export.Clock) (stamp, error) {
	text := textOf(o, timeColumn)
	s, isTime := parseStamp(text)
	switch {
	case strings.TrimSpace(text) == "":
		return s, errors.New("it has no sys_created_on: export that column too")
	case !isTime:
		return s, fmt.Errorf("its time is %.30q, which is no date with a time of day: export it as 2026-03-01 09:30:00",
			text)
	}
	f.zones.observeRow(o, s, clock)

	f.observeStamp(o, timeColumn, s)
	for _, column := range export.TimeColumns {
		if column == timeColumn {
			continue
		}
		if other, isTime := parseStamp(textOf(o, column)); isTime {
			f.observeStamp(o, column, other)
		}
	}
	return s, nil
}

func (f *File) observeStamp(o detect.Object, column string, s stamp) {
	var made time.Time
	if column == catalog.CreatedOn {
		made = sysid.Time(textOf(o, catalog.ID))
	}
	f.orders.observe(textOf(o, column), s, made)
	f.zones.observeTime(s, made)
}

// Close hands the file's rows to the batch, and returns what the user should know of them.
// If their times could be misread, it hands over none, and returns an UnclearTimes.
func (f *File) Close() (notes []string, err error) {
	defer f.waiting.sorter.Close()
	b := f.batch
	order, orderNote, err := f.orders.decide(b.options.DateOrder)
	if err != nil {
		return nil, err
	}
	zone, zoneNote, err := f.zones.decide()
	if err != nil {
		return nil, err
	}
	notes = slices.DeleteFunc([]string{orderNote, zoneNote}, func(note string) bool { return note == "" })
	if f.rows == exportLimit {
		notes = append(notes, "it has exactly 10,000 rows, which is the usual limit of an export, "+
			"so it is probably cut short: export shorter ranges of time")
	}

	guess := b.calendars[f.source]
	c := calendar{order: order, zone: zone}
	b.calendars[f.source] = c
	if guess.zone == zone && (guess.order == order || !f.dependsOnOrder) {
		return notes, b.take(&f.waiting)
	}
	return notes, f.addAgain(c)
}

// addAgain gives the batch the rows, with their times as the right calendar has them.
func (f *File) addAgain(c calendar) error {
	var parser detect.Parser
	b := f.batch
	return f.waiting.sorter.Each(func(data []byte) error {
		item := decodeEntry(data)
		parser.Reset()
		o, err := parser.ParseValid(item.record)
		if err != nil {
			return err
		}
		s, _ := parseStamp(textOf(o, b.tables.timeColumnOf(item.eventType, o))) // Add has seen that it is one.
		item.at = c.timeOfRow(o, s)
		return b.add(placeOf(o, item, b.tables.isLog[item.eventType]), item)
	})
}

// textOf returns a column's raw value, or the value that is shown if the row has only that.
func textOf(o detect.Object, column string) string {
	return activity.Parsed{Object: o}.Column(column)
}
