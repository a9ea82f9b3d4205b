package cause

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Change is a row that has changed at some time since a second. It holds none of the row's values, so it can be stored.
type Change struct {
	Table       string `json:"table"`
	ID          string `json:"id"`
	Since       int64  `json:"since"`
	IsRemoval   bool   `json:"removal,omitzero"`
	IsBackdated bool   `json:"backdated,omitzero"`

	// Name is the one under which updates list the row, if that is known.
	Name string `json:"name,omitempty"`
	// IsNameInDoubt means that the name could be another row's, so that only a payload can bear it out.
	IsNameInDoubt bool              `json:"name_in_doubt,omitzero"`
	UpdatedAt     int64             `json:"updated_at,omitzero"`
	Digests       map[string]uint32 `json:"digests,omitempty"` // of the columns that can make a change
}

// Describe returns a change with what is needed of its row's columns, which are as they came.
func (f *Finder) Describe(c Change, columns map[string]string) Change {
	c.Name = payload.NameOfRow(c.Table, c.ID, columns)
	isOwnName := strings.HasSuffix(c.Name, c.ID) || c.Name == payload.DerivedName(c.Table, c.ID, columns)
	c.IsNameInDoubt = !isOwnName && !catalog.TableNamed(c.Table).IsMatchedByName
	c.UpdatedAt = record.Time(columns[catalog.UpdatedOn]).Unix()
	c.Digests = map[string]uint32{}
	for name, value := range columns {
		differsBetweenInstances := name == catalog.ID && catalog.TableNamed(c.Table).IsMatchedByName
		if catalog.CanMakeChange(name) && name != catalog.UpdateName && !differsBetweenInstances {
			c.Digests[name] = f.digest(value)
		}
	}
	return c
}

func (f *Finder) digest(value string) uint32 {
	sum := sha256.Sum256(slices.Concat(f.key, []byte(payload.Plain(value))))
	return binary.BigEndian.Uint32(sum[:])
}

// names returns those under which the change may be listed.
func (c Change) names() []string {
	usual := payload.NameOf(c.Table, c.ID)
	if c.Name == "" || c.Name == usual {
		return []string{usual}
	}
	return []string{c.Name, usual}
}

// agrees reports whether a payload has the row's values. One that has none of its columns, or only its id, proves nothing.
func (f *Finder) agrees(text string, c Change) bool {
	saved, _ := payload.Parse(text)
	hasValue := false
	for name, digest := range c.Digests {
		was, isThere := saved.Columns[name]
		if isThere && f.digest(was) != digest {
			return false
		}
		hasValue = hasValue || (isThere && name != catalog.ID)
	}
	return hasValue
}
