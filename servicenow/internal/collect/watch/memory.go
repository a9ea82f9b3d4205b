package watch

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/upgrade"
)

// status is what has become of a remembered row.
type status int

const (
	present    status = iota
	unreadable        // it can no longer be read, and that has been reported
	gone              // it has been reported as removed
	outOfScope        // it is remembered only for as long as its change could be listed again
)

// isAside reports whether a row is kept apart from those that the instance should count.
func (s status) isAside() bool { return s == gone || s == outOfScope }

// The keys of the rows that are set aside, and of the outbox, sort before those of all other rows.
const (
	asideEnd  = state.Aside + "s"
	outboxKey = state.Aside + "outbox"
)

func asideKey(key string) string { return state.Aside + "r" + key }
func rowKey(key string) string   { return strings.TrimPrefix(key, asideKey("")) }

// memory is what a watch remembers of a row. Its encoding is a part of the state format.
type memory struct {
	status status
	since  int64  // when it was set aside, or last changed
	stamp  string // its sys_updated_on and sys_mod_count
	cells  []cell
	// lacksDigests means that an earlier release stored it. Only package upgrade can compare its masked values.
	lacksDigests bool
}

// cell is one column of a remembered row.
type cell struct {
	name  string
	value []byte // MessagePack, as it may ship: masked, and a digest if it is long
	// digest is of the value as it came, if that was masked. It is keyed and short.
	digest  uint32
	summary []byte // of a script
}

// commonColumns are stored as their places in this list, so names may only be added at its end.
var commonColumns = []string{
	catalog.ID, catalog.CreatedOn, catalog.CreatedBy, catalog.UpdatedOn, catalog.UpdatedBy, catalog.ModCount,
	"name", "active", "script", "condition",
	"user", "user.user_name", "role", "role.name", "group", "group.name", "inherited", "state",
	"user_name", "locked_out", "web_service_access_only", "internal_integration_user", "enable_multifactor_authn",
	"operation", "type", "admin_overrides", "decision_type",
	"sys_security_acl", "sys_security_acl.name", "sys_security_acl.active", "sys_user_role", "sys_user_role.name",
	"collection", "when", "client_callable", "access",
}

// encode returns the memory as it is stored. It takes the row's key, so as not to store that again.
func (m *memory) encode(key string) []byte {
	b := msgp.AppendInt(nil, int(m.status))
	b = msgp.AppendInt64(b, m.since)
	b = msgp.AppendBool(b, m.lacksDigests)
	b = msgp.AppendString(b, m.stamp)
	for _, c := range m.cells {
		b = appendCell(b, c, key)
	}
	return b
}

// appendCell stores an id in 16 bytes, and the row's own key in none.
func appendCell(b []byte, c cell, key string) []byte {
	if place := slices.Index(commonColumns, c.name); place >= 0 {
		b = msgp.AppendInt(b, place)
	} else {
		b = msgp.AppendString(b, c.name)
	}
	if c.digest != 0 || c.summary != nil {
		b = append(b, hasDigest)
		b = msgp.AppendUint32(b, c.digest)
		b = msgp.AppendBytes(b, c.summary)
	}

	text, _ := record.PlainText(c.value)
	switch {
	case string(text) == key:
		return msgp.AppendBytes(b, nil)
	case sysid.HasShape(text):
		packed, _ := hex.AppendDecode(nil, text)
		return msgp.AppendBytes(b, packed)
	}
	return append(b, c.value...)
}

// hasDigest stands before a cell's digest and summary. No MessagePack value begins with it.
const hasDigest = 0xc1

// decodeMemory undoes encode. The value has passed its checksum, so no read can fail.
func decodeMemory(stored []byte, key string) *memory {
	b := upgrade.Row(stored)
	m := &memory{cells: make([]cell, 0, 16)}
	code, b, _ := msgp.ReadIntBytes(b)
	m.status = status(code)
	m.since, b, _ = msgp.ReadInt64Bytes(b)
	m.lacksDigests, b, _ = msgp.ReadBoolBytes(b)
	m.stamp, b, _ = msgp.ReadStringBytes(b)
	for len(b) > 0 {
		var c cell
		c, b = readCell(b, key)
		m.cells = append(m.cells, c)
	}
	return m
}

// readCell undoes appendCell.
func readCell(b []byte, key string) (c cell, rest []byte) {
	if place, after, err := msgp.ReadIntBytes(b); err == nil {
		c.name, b = commonColumns[place], after
	} else {
		c.name, b, _ = msgp.ReadStringBytes(b)
	}
	if b[0] == hasDigest {
		c.digest, b, _ = msgp.ReadUint32Bytes(b[1:])
		c.summary, b, _ = msgp.ReadBytesBytes(b, nil)
	}

	rest, _ = msgp.Skip(b)
	c.value = b[:len(b)-len(rest)]
	if msgp.NextType(c.value) == msgp.BinType {
		packed, _, _ := msgp.ReadBytesZC(c.value)
		id := cmp.Or(hex.EncodeToString(packed), rowKey(key))
		c.value = msgp.AppendString(nil, id)
	}
	return c, rest
}

// cell returns a column, or nil. m may be nil.
func (m *memory) cell(name string) *cell {
	if m == nil {
		return nil
	}
	for i := range m.cells {
		if m.cells[i].name == name {
			return &m.cells[i]
		}
	}
	return nil
}

// isInactive reports whether the row has the column active, and that is false.
func (m *memory) isInactive() bool {
	active := m.cell("active")
	return active != nil && string(record.Text(active.value)) == "false"
}

// row returns the remembered values as a record.
func (m *memory) row() []byte {
	row := record.Build(nil)
	for _, c := range m.cells {
		row.Add([]byte(c.name), c.value)
	}
	return row.Finish()
}

func (m *memory) texts() map[string]string { return record.Texts(m.row()) }

// times are what a row says of its own history. A time that it lacks is 0.
type times struct {
	created, updated int64
	stamp            string
	isBlanked        bool // it has the column for the time of update, and no time in it
}

func timesOf(row []byte) times {
	var created, updated, count string
	hasUpdated := false
	for name, value := range record.Columns(row) {
		switch string(name) {
		case catalog.CreatedOn:
			created = string(record.Text(value))
		case catalog.UpdatedOn:
			updated, hasUpdated = string(record.Text(value)), true
		case catalog.ModCount:
			count = string(record.Text(value))
		}
	}
	return times{
		created:   parseTime(created),
		updated:   parseTime(updated),
		stamp:     stampOf(updated, count),
		isBlanked: hasUpdated && parseTime(updated) == 0,
	}
}

// isNeverUpdated reports whether the row's count of updates is 0.
func (t times) isNeverUpdated() bool { return strings.HasSuffix(t.stamp, " 0") }

// stampOf joins the two columns that every ordinary update moves.
func stampOf(updatedOn, modCount string) string { return updatedOn + " " + modCount }

func stampHasTime(stamp string) bool { return !strings.HasPrefix(stamp, " ") }

// parseTime returns 0 for a text that is no time.
func parseTime(text string) int64 {
	at, err := time.Parse(time.DateTime, text)
	if err != nil {
		return 0
	}
	return at.Unix()
}
