package imported

import (
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/spill"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// entry is an event while it waits to be sorted.
type entry struct {
	source             int // the number of its file
	adapter, eventType string
	at                 time.Time
	isRaw              bool // its time is from a column, and is not an event's own
	isTableInferred    bool // from its columns
	lacksSeconds       bool // as when a spreadsheet has saved it again
	// isIdle means that it only has to be counted. Its record is then just its id.
	isIdle bool
	// account has acted, and perhaps only read. It is set only if Options.Accounts is, and an adapter has shipped the event.
	account   string
	isReading bool
	record    []byte
}

// moment orders entries for the search for copies. One that lacks seconds comes after all others of its minute.
func (e entry) moment() int64 {
	const lastSecond = 59
	if e.lacksSeconds {
		return 2*(e.at.Unix()+lastSecond) + 1
	}
	return 2 * e.at.Unix()
}

// appendHeader appends all but the record, which follows it.
func (e entry) appendHeader(b []byte) []byte {
	b = msgp.AppendInt(b, e.source)
	b = msgp.AppendString(b, e.adapter)
	b = msgp.AppendString(b, e.eventType)
	b = msgp.AppendString(b, e.account)
	b = msgp.AppendTime(b, e.at)
	b = msgp.AppendBool(b, e.isIdle)
	b = msgp.AppendBool(b, e.isReading)
	b = msgp.AppendBool(b, e.isRaw)
	b = msgp.AppendBool(b, e.lacksSeconds)
	return msgp.AppendBool(b, e.isTableInferred)
}

// decodeEntry reads what appendHeader has written, and so checks nothing. The record is not copied.
func decodeEntry(b []byte) (e entry) {
	e.source, b, _ = msgp.ReadIntBytes(b)
	e.adapter, b, _ = msgp.ReadStringBytes(b)
	e.eventType, b, _ = msgp.ReadStringBytes(b)
	e.account, b, _ = msgp.ReadStringBytes(b)
	e.at, b, _ = msgp.ReadTimeUTCBytes(b)
	e.isIdle, b, _ = msgp.ReadBoolBytes(b)
	e.isReading, b, _ = msgp.ReadBoolBytes(b)
	e.isRaw, b, _ = msgp.ReadBoolBytes(b)
	e.lacksSeconds, b, _ = msgp.ReadBoolBytes(b)
	e.isTableInferred, e.record, _ = msgp.ReadBoolBytes(b)
	return e
}

// place orders the events of one second. It follows from an event alone, never from where in a file that stood.
type place [len(spill.Key{}) - 1]int64

// content returns the hash of the event that settles all ties.
func (p place) content() uint64 { return uint64(p[len(p)-1]) }

// keyAt returns the place of an event among all.
func (p place) keyAt(moment int64) (key spill.Key) {
	key[0] = moment
	copy(key[1:], p[:])
	return key
}

// The stages of a session. A log has only whole seconds, and within one this order is the likeliest.
const (
	failedLogin = iota
	login
	raising
	working
	lowering
	logout
)

func stageOf(eventName string) int64 {
	switch activity.VerbOfEvent(eventName) {
	case activity.FailLogin, activity.FailSignOn:
		return failedLogin
	case activity.LogIn, activity.SignOn:
		return login
	case activity.Elevate, activity.Impersonate:
		return raising
	case activity.EndElevation, activity.StopImpersonating:
		return lowering
	case activity.LogOut:
		return logout
	}
	return working
}

// placeOf puts the copies of one row together, and the copy that tells most before the others, which are dropped.
func placeOf(o detect.Object, e entry, isLog bool) place {
	id := textOf(o, catalog.ID)
	var lacksID, idHash, content int64
	if id == "" {
		lacksID = 1
		content = contentOf(o)
	} else {
		idHash = int64(xxhash.Sum64String(id))
		content = int64(xxhash.Sum64(e.record))
	}
	content += int64(xxhash.Sum64String(e.eventType) + 3*xxhash.Sum64String(e.adapter))

	worth := int64(o.Len())
	if o.Has(activity.InstanceKey) { // It was enriched with the instance's help.
		worth += detect.MaxValues
	}
	if e.adapter != "" {
		worth += 2 * detect.MaxValues
	}
	stage := 2*stageOf(textOf(o, "name")) + lacksID
	return place{stage, versionOf(o, isLog), idHash, -worth, content}
}

// contentOf returns a hash of a row that does not depend on the order of its columns.
func contentOf(o detect.Object) int64 {
	var sum uint64
	for name, text := range o.Members() {
		sum += (xxhash.Sum64String(name) | 1) * xxhash.Sum64String(text)
	}
	return int64(sum)
}

// versionOf tells apart two saves of a record in one second. A log's row is the same however often it was updated.
func versionOf(o detect.Object, isLog bool) int64 {
	text := textOf(o, "sys_mod_count")
	if isLog || text == "" {
		return 0
	}
	version, _ := strconv.ParseInt(text, 10, 64)
	return version
}
