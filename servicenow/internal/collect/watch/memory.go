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
	// isOfFormat2 means that its values were masked by the patterns of that time, and have no digests.
	isOfFormat2 bool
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
	"name", "active", "script", "condition", "user", "user.user_name", "role", "role.name", "group", "group.name", "inherited", "state",
	"user_name", "locked_out", "web_service_access_only", "internal_integration_user", "enable_multifactor_authn",
	"operation", "type", "admin_overrides", "decision_type", "sys_security_acl", "sys_security_acl.name", "sys_security_acl.active",
	"sys_user_role", "sys_user_role.name", "collection", "when", "client_callable", "access",
}

// encode takes the row's key, so as not to store that again.
func (m *memory) encode(key string) []byte {
	b := msgp.AppendInt64(msgp.AppendInt(nil, int(m.status)), m.since)
	b = msgp.AppendBool(b, m.isOfFormat2)
	b = msgp.AppendString(b, m.stamp)
	for _, c := range m.cells {
		if i := slices.Index(commonColumns, c.name); i >= 0 {
			b = msgp.AppendInt(b, i)
		} else {
			b = msgp.AppendString(b, c.name)
		}
		if c.digest != 0 || c.summary != nil {
			b = msgp.AppendBytes(msgp.AppendUint32(append(b, hasDigest), c.digest), c.summary)
		}
		switch text, _ := record.PlainText(c.value); {
		case string(text) == key:
			b = msgp.AppendBytes(b, nil)
		case len(text) == 32 && sysid.Shape.Match(text):
			packed, _ := hex.AppendDecode(nil, text)
			b = msgp.AppendBytes(b, packed)
		default:
			b = append(b, c.value...)
		}
	}
	return b
}

// hasDigest stands before a cell's digest and summary. No MessagePack value begins with it.
const hasDigest = 0xc1

// decodeMemory takes a value that has passed its checksum, or nil.
func decodeMemory(b []byte, key string) *memory {
	if b == nil {
		return nil
	}
	if msgp.NextType(b) == msgp.BoolType {
		return decodeFormat2(b)
	}
	m := &memory{cells: make([]cell, 0, 16)}
	code, b, _ := msgp.ReadIntBytes(b)
	m.status = status(code)
	m.since, b, _ = msgp.ReadInt64Bytes(b)
	m.isOfFormat2, b, _ = msgp.ReadBoolBytes(b)
	m.stamp, b, _ = msgp.ReadStringBytes(b)
	for len(b) > 0 {
		var c cell
		if place, rest, err := msgp.ReadIntBytes(b); err == nil {
			c.name, b = commonColumns[place], rest
		} else {
			c.name, b, _ = msgp.ReadStringBytes(b)
		}
		if b[0] == hasDigest {
			c.digest, b, _ = msgp.ReadUint32Bytes(b[1:])
			c.summary, b, _ = msgp.ReadBytesBytes(b, nil)
		}
		rest, _ := msgp.Skip(b)
		c.value, b = b[:len(b)-len(rest)], rest
		if msgp.NextType(c.value) == msgp.BinType {
			packed, _, _ := msgp.ReadBytesZC(c.value)
			c.value = msgp.AppendString(nil, cmp.Or(hex.EncodeToString(packed), rowKey(key)))
		}
		m.cells = append(m.cells, c)
	}
	return m
}

func decodeFormat2(b []byte) *memory {
	m := &memory{isOfFormat2: true}
	isHidden, b, _ := msgp.ReadBoolBytes(b)
	if isHidden {
		m.status = unreadable
	}
	m.stamp, b, _ = msgp.ReadStringBytes(b)
	for name, value := range record.Columns(b) {
		m.cells = append(m.cells, cell{name: string(name), value: value})
	}
	return m
}

// cell returns a column, or nil. m may be nil.
func (m *memory) cell(name string) *cell {
	for i := 0; m != nil && i < len(m.cells); i++ {
		if m.cells[i].name == name {
			return &m.cells[i]
		}
	}
	return nil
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
		created: parseTime(created), updated: parseTime(updated), stamp: stampOf(updated, count),
		isBlanked: hasUpdated && parseTime(updated) == 0,
	}
}

func stampOf(updatedOn, modCount string) string { return updatedOn + " " + modCount }

func stampHasTime(stamp string) bool { return !strings.HasPrefix(stamp, " ") }

func parseTime(text string) int64 {
	at, err := time.Parse(time.DateTime, text)
	if err != nil {
		return 0
	}
	return at.Unix()
}
