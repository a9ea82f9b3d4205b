package volume

// Volume is the estimate for one adapter. A month is 30 days.
type Volume struct {
	Adapter string       `json:"adapter"`
	Feeds   []FeedVolume `json:"feeds"`
	Notes   []string     `json:"notes,omitempty"`
}

// FeedVolume is the estimate for one feed. Figures that are not known are nil.
type FeedVolume struct {
	Feed          string `json:"feed"`
	Table         string `json:"table"`
	Basis         Basis  `json:"basis"`
	RowsPerMonth  *int64 `json:"rows_per_month,omitzero"`
	BytesPerMonth *int64 `json:"bytes_per_month,omitzero"`
	BytesPerRow   int64  `json:"bytes_per_row,omitzero"`
	// ComparedValuesADay are those that the comparisons of a watch read.
	ComparedValuesADay int64    `json:"compared_values_a_day,omitzero"`
	SampledRows        int      `json:"sampled_rows"`
	Requests           int      `json:"requests"`
	Sources            []Source `json:"sources,omitempty"` // the largest first
	Notes              []string `json:"notes,omitempty"`
	Error              string   `json:"error,omitempty"`
}

// Basis is what an estimate rests on.
type Basis string

// The bases.
const (
	Counted      Basis = "counted"      // the source's own counts, and a sample for the bytes
	Extrapolated Basis = "extrapolated" // samples alone, so it is rough
	Uncounted    Basis = "unknown"      // nothing tells how many rows there are
	Absent       Basis = "absent"       // there is no such table, and the feed is optional
	Failed       Basis = "failed"
)

// Source is the rows of a feed that have the same values in some columns.
type Source struct {
	Columns      []string `json:"columns"`
	Values       []string `json:"values"`
	BytesPercent float64  `json:"bytes_percent"`
	SampledRows  int      `json:"sampled_rows"`
	// ExtraQuery drops these rows, and all that the feed's present one does. It is
	// empty where no query can do so safely.
	ExtraQuery string `json:"extra_query,omitempty"`
	// Warning says what the built-in rules lose without these rows, if anything.
	Warning string `json:"warning,omitempty"`
}
