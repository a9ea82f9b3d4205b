package verify

import (
	"io"
	"slices"
)

// Options are the flags of the command verify.
type Options struct {
	Cloud    bool                // compare with what LimaCharlie stores, and not with the receipts
	Resend   bool                // ship the rows that are found missing
	Stdout   io.Writer           // takes those rows, for a config that does not ship to LimaCharlie; nil if it is taken
	Progress func(share float64) // is told how far the work has come, from 0 to 1
}

// What a proof can be held against.
const (
	againstReceipts = "receipts"
	againstCloud    = "limacharlie"
)

// Proof is what was found for one adapter. Its times are in RFC 3339.
type Proof struct {
	Adapter   string `json:"adapter"`
	Instance  string `json:"instance"`
	From      string `json:"from"`
	To        string `json:"to"` // left out of the range
	CheckedAt string `json:"checked_at"`
	Against   string `json:"against"` // receipts or limacharlie
	// IsOfStdout means that the rows were written to standard output, and not shipped to LimaCharlie.
	IsOfStdout bool `json:"stdout,omitzero"`

	Days       []Day       `json:"-"`
	NotCovered []Exclusion `json:"not_covered"`
	// EarlierQueries are those among the days' that their feeds no longer have.
	EarlierQueries []string  `json:"earlier_queries,omitempty"`
	Watches        []Watched `json:"watches,omitempty"`
	Resent         int       `json:"resent"`
}

// IsProven reports whether some feed was compared, and every day of it agrees.
func (p Proof) IsProven() bool {
	return len(p.Days) > 0 && !slices.ContainsFunc(p.Days, func(d Day) bool { return !d.Proven })
}

// Watched is the status of a watch, which is a feed that remembers a whole table and so has no days to compare.
// A time that is not known is empty.
type Watched struct {
	Feed       string      `json:"feed"`
	BaselineAt string      `json:"learnt"`
	ComparedAt string      `json:"compared"`        // when its last full comparison began
	Blind      []BlindTime `json:"blind,omitempty"` // those that overlap the range
}

// BlindTime is a time for which a watch could have missed a change.
type BlindTime struct {
	From   string `json:"from"`
	To     string `json:"to,omitempty"` // empty if it has not ended
	Reason string `json:"reason"`
}

// Exclusion is a feed that has no fixed past to compare.
type Exclusion struct {
	Feed string `json:"feed"`
	Why  string `json:"why"`
}

// Day is the part of the range that lies in one UTC day, for one feed.
type Day struct {
	Adapter string `json:"adapter"`
	Feed    string `json:"feed"`
	Day     string `json:"day"`
	Proven  bool   `json:"proven"`

	Rows           int   `json:"rows"`     // on the instance
	Missing        int   `json:"missing"`  // on the instance, and not delivered
	Appeared       int   `json:"appeared"` // came after their time had been collected, and have been delivered since
	Vanished       int   `json:"vanished"` // delivered, and no longer on the instance
	Altered        int   `json:"altered"`  // on the instance with other values than LimaCharlie stores
	Hidden         int   `json:"hidden"`   // not shown, and counted by the instance unless it gives no counts
	UnknownSeconds int64 `json:"unknown"`  // could not be compared
	Expired        int   `json:"expired"`  // delivered, and since emptied by the source on schedule

	// AsOf is set if the source has emptied some of the day. It is when the source last agreed with the receipts.
	AsOf string `json:"as_of,omitempty"`
	// Queries are those under which the day was read, and compared. An empty one selects all rows.
	Queries []string `json:"queries,omitempty"`

	IDs   NamedRows `json:"ids,omitzero"`
	Notes []string  `json:"notes,omitempty"`
}

// differs reports whether some readable row is not as it was delivered.
func (d Day) differs() bool {
	return d.Missing > 0 || d.Appeared > 0 || d.Vanished > 0 || d.Altered > 0
}

// NamedRows are the ids of a Day's rows, as far as they can be told.
type NamedRows struct {
	Missing  []string `json:"missing,omitempty"`
	Vanished []string `json:"vanished,omitempty"`
	Altered  []string `json:"altered,omitempty"`
	Hidden   []string `json:"hidden,omitempty"` // only those that were delivered
}
