package adapter

import (
	"context"
	"io"
	"slices"
)

// Prover is a Config that can hold the source's past against what was delivered
// of it. It moves no position, and can run beside an adapter with the same config.
type Prover interface {
	Prove(ctx context.Context, options ProveOptions) (Proof, error)
}

// ProveOptions are the flags of the command verify.
type ProveOptions struct {
	Cloud    bool                // compare with what LimaCharlie stores, and not with the receipts
	Resend   bool                // ship the rows that are found missing
	Stdout   io.Writer           // takes those rows, for a config that does not ship to LimaCharlie; nil if it is taken
	Progress func(share float64) // is told how far the work has come, from 0 to 1
}

// Proof is what was found for one adapter. Its times are in RFC 3339.
type Proof struct {
	Adapter   string `json:"adapter"`
	Instance  string `json:"instance"`
	From      string `json:"from"`
	To        string `json:"to"` // left out of the range
	CheckedAt string `json:"checked_at"`
	Against   string `json:"against"` // receipts or limacharlie

	Days       []Day       `json:"-"`
	NotCovered []Exclusion `json:"not_covered"`
	Resent     int         `json:"resent"`
}

// IsProven reports whether some feed was compared, and every day of it agrees.
func (p Proof) IsProven() bool {
	return len(p.Days) > 0 && !slices.ContainsFunc(p.Days, func(d Day) bool { return !d.Proven })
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

	Rows     int   `json:"rows"`     // on the instance
	Missing  int   `json:"missing"`  // on the instance, and not delivered
	Vanished int   `json:"vanished"` // delivered, and no longer on the instance
	Altered  int   `json:"altered"`  // on the instance with other values than LimaCharlie stores
	Hidden   int   `json:"hidden"`   // counted by the instance, and not shown
	Unknown  int64 `json:"unknown"`  // seconds that could not be compared

	IDs   NamedRows `json:"ids,omitzero"`
	Notes []string  `json:"notes,omitempty"`
}

// NamedRows are the ids of a Day's rows, as far as they can be told.
type NamedRows struct {
	Missing  []string `json:"missing,omitempty"`
	Vanished []string `json:"vanished,omitempty"`
	Altered  []string `json:"altered,omitempty"`
	Hidden   []string `json:"hidden,omitempty"` // only those that were delivered
}
