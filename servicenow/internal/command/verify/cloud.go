package verify

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/limacharlie/history"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/stored"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/usp"
)

// errCloud marks a failure of LimaCharlie's, for which no advice about the table applies.
var errCloud = errors.New("LimaCharlie's events cannot be compared")

// storedEvents is the evidence of what LimaCharlie stores.
type storedEvents struct {
	options  *usp.Options
	source   *reader.Source
	receipts *receipts // which alone remember the rows that appeared late
	client   *history.Client
	sensors  []history.Sensor
	whyNone  string // if there are none

	// isOurs is the sensors that are known to hold this instance's rows. Another
	// adapter on the host may have the same key, hostname and names of feeds.
	isOurs map[string]bool
}

func newStoredEvents(ctx context.Context, p *plan.Plan, source *reader.Source, kept *receipts) (*storedEvents, error) {
	options := &p.ClientOptions
	client, err := stored.NewClient(options)
	if err != nil {
		return nil, err
	}
	e := &storedEvents{
		options:  options,
		source:   source,
		receipts: kept,
		client:   client,
		isOurs:   map[string]bool{},
	}
	hostname := stored.Hostname(options)
	sensors, err := e.client.Sensors(ctx, string(options.Identity.InstallationKey), hostname)
	if errors.Is(err, history.ErrNoSensor) {
		e.whyNone = err.Error()
		return e, nil
	}
	e.sensors = sensors
	for _, sensor := range sensors {
		e.isOurs[sensor.ID] = len(sensors) == 1 || hostname == ""
	}
	return e, err
}

func (*storedEvents) canJudge(*plan.Feed) bool { return true }

// placedID is a row at one time. A feed on a time of update ships a row at several.
type placedID struct {
	at int64
	id string
}

// storedRows are the records of one part, each as often as it was sent.
type storedRows map[placedID][]storedRecord

type storedRecord struct {
	sensor  string
	columns []byte // MessagePack
}

func (e *storedEvents) compare(
	ctx context.Context, f *plan.Feed, r *reader.Reader, part when.Range,
) (*comparison, error) {
	found := &comparison{}
	switch {
	case part.IsEmpty():
		return found, nil
	case len(e.sensors) == 0:
		return found.markUnknown(part, e.whyNone), nil
	case stored.IsReshaped(e.options, f):
		return found.markUnknown(part, "client_options.mapping has LimaCharlie reshape the events, "+
			"so they cannot be compared: verify without --cloud"), nil
	}
	found.Queries = []string{f.Filter.String()}

	part, err := skipEmptied(ctx, f, r, part, found)
	if err != nil {
		return nil, err
	}
	if part.IsEmpty() {
		return found, nil
	}
	held, err := e.read(ctx, f, part, found)
	if err != nil {
		return nil, err
	}
	hasKeyless, err := e.takeRows(ctx, held, f, r, part, found)
	if err != nil {
		return nil, err
	}
	if hasKeyless {
		return found.markUnknown(part, keylessNote), nil
	}

	// The records that are left have no row at their time.
	e.dropForeign(held, part, found)
	if err := e.judgeRest(ctx, held, r, f, part, found); err != nil {
		return nil, err
	}
	return found, e.receipts.addAppeared(f, part, found)
}

// skipEmptied marks as unknown the time that the table may have emptied, and returns the rest of a part.
func skipEmptied(
	ctx context.Context, f *plan.Feed, r *reader.Reader, part when.Range, found *comparison,
) (when.Range, error) {
	now := r.Clock().Now().Unix()
	isEmptied, err := wasEmptied(ctx, r, part.From, now)
	if err != nil || !isEmptied {
		return part, err
	}
	oldestKept := now - when.Seconds(catalog.MinRetention(f.Table))
	keptFrom := min(part.To, nextMultiple(oldestKept, hour))
	found.markUnknown(when.Range{From: part.From, To: keptFrom}, emptiedNote(f))
	return when.Range{From: keptFrom, To: part.To}, nil
}

// takeRows reads the instance's rows of a part, and compares each with its stored records, which it removes.
// It reports whether some row came without its id or time.
func (e *storedEvents) takeRows(
	ctx context.Context, stored storedRows, f *plan.Feed, r *reader.Reader, part when.Range, found *comparison,
) (hasKeyless bool, err error) {
	read, err := r.Read(ctx, reader.Selection{}, reader.Whole(part), func(p reader.Piece) error {
		defer p.Release()
		for _, row := range p.Rows {
			found.Rows++
			if row.HasKey() {
				e.take(stored, f, p, row, found)
			} else {
				hasKeyless = true
			}
		}
		return tooMuch(found, part)
	})
	found.Hidden = reader.RowsIn(read.Hidden)
	return hasKeyless, err
}

// dropForeign removes the records of sensors that may hold another instance's rows. The part is then unknown.
func (e *storedEvents) dropForeign(stored storedRows, part when.Range, found *comparison) {
	for key, records := range stored {
		if !e.isOurs[records[0].sensor] {
			delete(stored, key)
			found.UnknownSeconds = part.Width()
			found.note("another sensor has the same hostname, and its events may be another instance's: " +
				"give each adapter its own client_options.hostname")
		}
	}
}

func emptiedNote(f *plan.Feed) string {
	return f.Table + " drops its oldest rows, and no longer reaches back this far: " +
		"the receipts can prove it, without --cloud"
}

// tooMuch returns errTooMuch if comparing a part holds too much memory, and the part can be cut.
func tooMuch(found *comparison, part when.Range) error {
	if found.held > maxPartBytes && part.Width() > 1 {
		return errTooMuch
	}
	return nil
}

// read returns what LimaCharlie stores of a part.
func (e *storedEvents) read(ctx context.Context, f *plan.Feed, part when.Range, found *comparison) (storedRows, error) {
	stored := storedRows{}
	var parsed record.Set
	layout := record.Layout{IDField: f.IDField}
	wanted := history.Query{Sensors: e.sensors, Type: f.Name, From: time.Unix(part.From, 0), To: time.Unix(part.To, 0)}
	err := e.client.Events(ctx, wanted, func(event history.Event) error {
		parsed.Reset()
		parsed.Add(event.Record, &layout)
		if len(parsed.Rows) == 0 || !parsed.Rows[0].HasID() {
			return nil
		}
		const overhead = 150 // bytes that a record takes besides its columns
		row := parsed.Rows[0]
		key := placedID{at: event.Time.Unix(), id: string(parsed.ID(row))}
		stored[key] = append(stored[key], storedRecord{sensor: event.SensorID, columns: bytes.Clone(parsed.Record(row))})
		found.held += parsed.Size() + overhead
		return tooMuch(found, part)
	})
	if err != nil && !errors.Is(err, errTooMuch) {
		err = adapter.Mark(errCloud, err)
	}
	return stored, err
}

// take holds one of the instance's rows against the records that are stored at its time.
func (e *storedEvents) take(s storedRows, f *plan.Feed, p reader.Piece, row record.Row, found *comparison) {
	key := placedID{at: row.At, id: string(p.ID(row))}
	if len(s[key]) == 0 {
		found.addMissing(reader.KeyOf(p.Page, row))
		return
	}
	e.takeAt(s, key, f, p, row, found)
}

// takeAt holds a row against the records that are stored at one time, and removes those.
func (e *storedEvents) takeAt(
	s storedRows, key placedID, f *plan.Feed, p reader.Piece, row record.Row, found *comparison,
) {
	records := s[key]
	delete(s, key)
	for _, stored := range records {
		e.isOurs[stored.sensor] = true
	}
	if p.Oversized {
		found.markUnknown(when.Second(key.at), "a record is over max_record_bytes, so its values were not compared")
		return
	}
	current := newCurrentRow(f, p.Record(row))
	differing := 0
	for _, stored := range records {
		if current.isAlteredFrom(stored.columns) {
			differing++
		}
	}
	// One record that differs is enough, as a repair may have sent the minute again since the edit.
	isAltered := differing > 0
	if catalog.IsUpdateTime(f.TimeField) { // Here those that differ may be earlier changes of the same second.
		isAltered = differing == len(records)
	}
	if isAltered {
		found.Altered++
		found.IDs.Altered = appendCapped(found.IDs.Altered, key.id)
	}
}
