package judge

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// sighting is one event, while it is being judged. Its texts may point into the event.
type sighting struct {
	event    detect.Event
	row      activity.Parsed
	instance string
	now      int64
	// id tells it from other events of its type and time.
	id string
	// signals are those of which it is a row.
	signals []string

	act      activity.Activity
	isRead   bool
	where    cases.Place
	isPlaced bool
}

// reset leaves the id empty if the row has none.
func (s *sighting) reset(event detect.Event, instance string, now time.Time) {
	row := activity.Parsed{Object: event.Object()}
	if event.Type == catalog.VerdictEvent { // It has the whole record, with what was not known when that shipped.
		event.Type = row.Note(activity.VerdictKey, "feed")
	}
	*s = sighting{event: event, row: row, instance: instance, now: now.Unix(), id: row.Column(catalog.ID)}
	if s.isOwnEvent() {
		s.id = strings.Join([]string{row.Column("feed"), row.Column("reason"), row.Column("from"), row.Column("release")}, " ")
	}
}

// activity reads the row only once, and only if it is needed.
func (s *sighting) activity() *activity.Activity {
	if !s.isRead {
		s.act, s.isRead = activity.Read(s.event.Type, s.row), true
	}
	return &s.act
}

func (s *sighting) isOwnEvent() bool { return slices.Contains(catalog.OwnEvents, s.event.Type) }

func (s *sighting) table() *catalog.Table { return catalog.TableOfType(s.event.Type) }

func (s *sighting) isRequest() bool { return s.table().RowsAre == catalog.Requests }

func (s *sighting) timing() (cases.Timing, int64) {
	if made := activity.MadeAt(s.row); !made.IsZero() {
		return cases.Made, made.Unix()
	}
	isUndated := activity.IsBackdated(s.row) || activity.ChangeKindOf(s.row) == activity.Removed
	if isUndated || s.isOwnEvent() {
		return cases.Found, s.event.Time.Unix()
	}
	return cases.Done, s.event.Time.Unix()
}

func (s *sighting) time() int64 {
	_, at := s.timing()
	return at
}

// timeIn returns 0 for a text that is no time.
func timeIn(text string) int64 {
	if text == "" {
		return 0
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return 0
	}
	return at.Unix()
}

// actor takes whoever has failed to log in for a guest, as anyone can type any name.
func (s *sighting) actor() string {
	if s.activity().Verb.IsFailure() {
		return catalog.Guest
	}
	return s.activity().Actor.String()
}

// place is known only of requests and logins.
func (s *sighting) place() cases.Place {
	if !s.isPlaced {
		s.where, s.isPlaced = s.findPlace(), true
	}
	return s.where
}

func (s *sighting) findPlace() cases.Place {
	a := s.activity()
	if (!s.isRequest() && !a.Verb.IsSignIn()) || !activity.IsAddress(a.Address) {
		return cases.Place{}
	}
	client := activity.ClientOf(a.Client)
	place := cases.Place{Address: kept(a.Address), Standing: activity.StandingOf(s.row)}
	switch isNew := s.row.Note(activity.UsualKey, "new_client") == "true"; {
	case isNew && s.row.Note(activity.UsualKey, "machine") == "true":
		place.Client = "any but the integration's own"
	case isNew || client.IsTool():
		place.Client = kept(client.Name)
	}
	if !client.IsTool() { // A tool may begin a session with each request.
		place.Session = kept(activity.Visit{Session: a.Session}.SessionEnd())
	}
	return place
}

// kept returns a copy of a text that is to outlast its event. A name or a title is never longer, unless it is an attack.
func kept(text string) string {
	const longest = 500
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return strings.Clone(text)
}

func digestOf(parts ...string) string {
	const length = 8 // bytes
	joined := make([]byte, 0, 512)
	for i, part := range parts {
		if i > 0 {
			joined = append(joined, 0)
		}
		joined = append(joined, part...)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:length])
}

func (s *sighting) rowHash() uint32 { return crc32.ChecksumIEEE([]byte(s.id)) }

// seriesOf returns "" for a rule that has no limit.
func (s *sighting) seriesOf(limit detect.Limit) string {
	if limit.Period == 0 {
		return ""
	}
	const usualParts = 8
	parts := append(make([]string, 0, usualParts), limit.Keys...)
	return digestOf(append(parts, limit.Period.String())...)
}

// signalID is the same for the rows of a series that one actor makes from one place, in one period.
// Rows that still have to find their request share it only within a minute.
func (s *sighting) signalID(rule, series string, period time.Duration) string {
	timing, at := s.timing()
	if s.event.Type == catalog.MismatchEvent { // After a kill it is found again, at another time.
		return digestOf(s.instance, rule, s.id, s.row.Column("to"), s.row.Column("count"))
	}
	if series == "" {
		return digestOf(s.instance, rule, s.event.Type, s.id, strconv.FormatInt(at, 10), s.row.Column(catalog.ModCount))
	}

	place, actor, length := s.place(), s.actor(), when.Seconds(period)
	if place.Address == "" && timing != cases.Found {
		length = cases.Minute
	}
	var account string
	if s.handsOver(rule) != "" {
		account = cases.AccountKey(s.activity().Target.String())
	}
	slot := strconv.FormatInt(at/length, 10)
	return digestOf(s.instance, rule, series, slot, cases.AccountKey(actor), account, s.release(),
		place.Address, string(place.Standing))
}

func (s *sighting) handsOver(rule string) rules.Handover {
	if handover := rules.SignalOf(rule).HandsOver; handover != "" && activity.TargetsAccounts(s.event.Type) {
		return handover
	}
	return ""
}

func (s *sighting) release() string {
	if s.event.Type == catalog.ReleaseEvent {
		return s.row.Column("release")
	}
	return s.row.Note(activity.ChangeKey, "cause", "release")
}

// record returns the row that was changed, or else the event's own. The adapter's own events have none.
func (s *sighting) record() (table, id string) {
	a := s.activity()
	switch {
	case s.isOwnEvent():
		return "", ""
	case s.isRequest():
		return "", s.id
	case s.table().RowsAre == catalog.Versions:
		return catalog.BaseTable(a.Table), cmp.Or(a.RecordID, s.id)
	}
	return cmp.Or(a.Table, s.table().Name), cmp.Or(a.RecordID, s.id)
}

func (s *sighting) signalOf(id string, found Found) cases.Signal {
	a, meaning := s.activity(), rules.SignalOf(found.Rule)
	timing, at := s.timing()
	table, record := s.record()
	signal := cases.Signal{
		ID:        id,
		Rule:      found.Rule,
		Priority:  found.Priority,
		Title:     kept(rules.PlainTitle(found.Finding, s.instance)),
		Link:      kept(a.Link),
		Time:      at,
		Last:      at,
		Timing:    timing,
		RowHash:   s.rowHash(),
		Judged:    max(s.now, at),
		Kind:      meaning.Kind,
		IsRoutine: s.row.Note(activity.UsualKey, "routine") == "true" && meaning.Kind == rules.Account,
		RunsCode:  a.Verb == activity.RunScript || a.Verb == activity.OpenScripts || s.row.Has(activity.ScriptKey),
		Actor:     kept(s.actor()),
		Table:     kept(table),
		Record:    kept(record),
		Place:     s.place(),
	}
	if handover := s.handsOver(found.Rule); handover != "" && found.Data["target"] != "" {
		signal.Account, signal.Handover = kept(found.Data["target"]), handover
	}
	if meaning.PartOf == rules.Tampering {
		signal.From, signal.To = timeIn(s.row.Column("from")), timeIn(s.row.Column("to"))
	}
	signal.Series, signal.Ties = s.tiesOf(&signal, found)
	return signal
}
