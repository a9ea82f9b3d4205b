package imported

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// Exports overlap, and the adapter repeats some events after a kill. A copy has the time of its
// original, so the types here remember only one second of events, which come in order.

// identity is what makes an event with an id the same as another of its second.
type identity struct {
	feed, instance string
	version        int64
	content        uint64 // of a watch's event, which may be of a silent edit, and of the adapter's own; otherwise 0
}

func (i identity) isSame(other identity) bool {
	isSameSave := i.feed == other.feed && i.version == other.version && i.content == other.content
	return isSameSave && mayBeSameInstance(i.instance, other.instance)
}

// mayBeSameInstance reports whether two names can be of one instance. An empty name can be of any.
func mayBeSameInstance(a, b string) bool { return a == b || a == "" || b == "" }

// idRepeats finds the copies among events with ids. Sorting has put those of one id together.
type idRepeats struct {
	moment int64
	id     []byte
	seen   []identity
}

func (r *idRepeats) isRepeat(moment int64, id string, event identity) bool {
	const maxSeen = 500 // more than there can be instances
	if moment != r.moment || id != string(r.id) {
		r.moment = moment
		r.id = append(r.id[:0], id...)
		r.seen = r.seen[:0]
	}
	for _, earlier := range slices.Backward(r.seen) {
		if earlier.isSame(event) {
			return true
		}
	}
	if len(r.seen) == maxSeen {
		r.seen = r.seen[1:]
	}
	r.seen = append(r.seen, event)
	return false
}

// cell is a column of a row, as hashes.
type cell struct{ name, value uint64 }

// likeRows are rows of one second that have the same columns and values.
type likeRows struct {
	instance string
	cells    []cell      // by name
	kept     int         // how many of them count
	inFile   map[int]int // how many of those each file has been found to have
}

// rowRepeats finds the copies among rows without ids. Like rows in one file are all real, as six failed logins in
// a second can be. So a row is a copy only if another file has one more like it, in all the columns that both have.
type rowRepeats struct {
	moment  int64
	exact   map[uint64]*likeRows
	byShape []shape
	cells   int // in all that is remembered
}

// shape is the rows of one feed that have the same columns.
type shape struct {
	feed    string
	columns uint64
	rows    []*likeRows
}

// These bound the memory and the time that one crowded second takes. Past them, a copy may count twice.
const (
	maxCells       = 1 << 20
	maxShapes      = 64
	maxComparisons = 2000 // of one row with rows of another shape
	cellsOfARow    = 16   // what remembering a row costs besides its cells
)

// sighting is a row as one file has it.
type sighting struct {
	identity
	moment   int64
	source   int
	id       string
	logTable string // its table, if that is a log
	row      *row
}

// isIdentified reports whether idRepeats finds a row's copies. Then rowRepeats only remembers it.
func (s sighting) isIdentified() bool { return s.id != "" || s.content != 0 }

func (r *rowRepeats) isRepeat(row sighting) bool {
	if row.moment != r.moment || r.exact == nil || r.cells > maxCells {
		*r = rowRepeats{moment: row.moment, exact: map[uint64]*likeRows{}}
	}
	cells, columns, values := cellsOf(row)
	key := values + xxhash.Sum64String(row.feed+"\x00"+row.instance)
	like := r.exact[key]
	if !row.isIdentified() {
		isExactCopy := like != nil && like.claim(row.source)
		if isExactCopy || r.claimSimilar(row, cells, columns) {
			return true
		}
	}

	if like == nil {
		like = &likeRows{instance: row.instance, cells: cells, inFile: map[int]int{}}
		r.remember(key, like, shape{feed: row.feed, columns: columns})
	}
	like.kept++
	like.inFile[row.source]++
	return false
}

// claim reports whether one of the rows has not yet been found in a file, and notes that now it has.
func (l *likeRows) claim(source int) bool {
	if l.inFile[source] >= l.kept {
		return false
	}
	l.inFile[source]++
	return true
}

// claimSimilar looks among the rows that have other columns, or that name the instance which this one does not.
func (r *rowRepeats) claimSimilar(row sighting, cells []cell, columns uint64) bool {
	for _, s := range r.byShape {
		if s.feed != row.feed {
			continue
		}
		for _, like := range s.rows[:min(len(s.rows), maxComparisons)] {
			if s.columns == columns && like.instance == row.instance {
				break // Those that name an instance come first, and the exact one has been tried.
			}
			if mayBeSameInstance(like.instance, row.instance) && agree(like.cells, cells) && like.claim(row.source) {
				return true
			}
		}
	}
	return false
}

func (r *rowRepeats) remember(key uint64, like *likeRows, of shape) {
	r.exact[key] = like
	r.cells += len(like.cells) + cellsOfARow
	at := slices.IndexFunc(r.byShape, func(s shape) bool { return s.feed == of.feed && s.columns == of.columns })
	switch {
	case at >= 0:
		r.byShape[at].rows = append(r.byShape[at].rows, like)
	case len(r.byShape) < maxShapes:
		of.rows = []*likeRows{like}
		r.byShape = append(r.byShape, of)
	}
}

// cellsOf returns the columns by which rows can be compared, a hash of their names, and one of their values too.
func cellsOf(seen sighting) (cells []cell, columns, values uint64) {
	for name, text := range seen.row.columns() {
		isOurs := strings.HasPrefix(name, "_") || strings.Contains(text, transform.Redacted)
		isIDOrTime := name == catalog.ID || slices.Contains(export.TimeColumns, name)
		if isOurs || isIDOrTime || hasMoved(seen.logTable, name) {
			continue
		}
		c := cell{name: xxhash.Sum64String(name), value: xxhash.Sum64String(plainValue(text))}
		cells = append(cells, c)
		columns += c.name
		values += (c.name | 1) * c.value
	}
	slices.SortFunc(cells, func(a, b cell) int { return cmp.Compare(a.name, b.name) })
	return cells, columns, values
}

// hasMoved reports whether a column of a log's row may differ between two exports. A dot-walked one may too,
// but it can be all that tells two rows apart.
func hasMoved(logTable, column string) bool {
	return logTable != "" && !strings.Contains(column, ".") && catalog.CanChange(logTable, column)
}

var groupedNumber = regexp.MustCompile(`^-?\d{1,3}([,.'’\p{Zs}]\d{3})+$`)

// plainValue returns the same for a raw value and for what a list shows of it: 1200 and 1,200, or list and List.
func plainValue(text string) string {
	if groupedNumber.MatchString(text) {
		return wholeNumber(text)
	}
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "_", " ")
}

// agree reports whether two rows have enough columns in common, and the same values in those.
func agree(a, b []cell) bool {
	const enough = 2
	shared := 0
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].name < b[0].name:
			a = a[1:]
		case a[0].name > b[0].name:
			b = b[1:]
		case a[0].value != b[0].value:
			return false
		default:
			a = a[1:]
			b = b[1:]
			shared++
		}
	}
	return shared >= enough
}
