package bench

import (
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"math"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

const (
	idColumn      = "sys_id"
	createdColumn = "sys_created_on"
	updatedColumn = "sys_updated_on"

	// rankStride is a prime above any table's size, so multiplying by it shuffles the rows.
	rankStride = 1_000_000_007
	noRow      = -1
)

// largeTable computes its rows from their numbers, and stores only those that were
// added or edited. Ids rise with a row's number, and times with its rank, so a
// range of either is found without a scan.
type largeTable struct {
	rows       int
	texts      map[string]func(i int) string
	references map[string]reference

	salt     uint64
	first    time.Time     // of rank 0
	gap      time.Duration // between two ranks
	unstride int           // undoes rankStride
	pinned   map[int]string

	stored   []instance.Row
	replaced map[int]bool // by a stored row
}

// reference is a column that holds the id of a row of target. row may return noRow.
type reference struct {
	target *largeTable
	row    func(i int) int
}

// largeRow is a stored row or, if that is nil, the computed one of a number.
type largeRow struct {
	number int
	stored instance.Row
}

// newLargeTable spreads its rows' times over the three years before end.
func newLargeTable(name string, rows int, end time.Time) *largeTable {
	const span = 3 * 365 * 24 * time.Hour
	t := &largeTable{
		rows: rows, references: map[string]reference{}, pinned: map[int]string{}, replaced: map[int]bool{},
		salt:  uint64(crc32.ChecksumIEEE([]byte(name))) << 32,
		first: end.Add(-span), gap: (span / time.Duration(rows)).Truncate(time.Second),
	}
	for t.unstride*rankStride%rows != 1 {
		t.unstride++
	}
	stamp := func(i int) string { return t.stampOfRank(i * rankStride % rows) }
	t.texts = map[string]func(int) string{
		idColumn: t.id, createdColumn: stamp, updatedColumn: stamp,
		"sys_created_by": always("system"), "sys_updated_by": always("system"), "sys_mod_count": always("0"),
	}
	return t
}

// hash gives each row unrelated numbers, one for each of up to 256 purposes (SplitMix64).
func (t *largeTable) hash(i, purpose int) uint64 {
	x := t.salt + uint64(i)<<8 + uint64(purpose) + 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// pick returns a number below n.
func (t *largeTable) pick(i, purpose, n int) int { return int(t.hash(i, purpose) % uint64(n)) }

// idStep is each row's share of the first halves of all ids.
func (t *largeTable) idStep() uint64 { return math.MaxUint64 / uint64(t.rows) }

func (t *largeTable) id(i int) string {
	if id, isPinned := t.pinned[i]; isPinned {
		return id
	}
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], uint64(i)*t.idStep()+t.hash(i, 254)%t.idStep())
	binary.BigEndian.PutUint64(id[8:], t.hash(i, 255))
	return hex.EncodeToString(id[:])
}

// slot returns the only number that an id can belong to.
func (t *largeTable) slot(id string) int {
	high, _ := strconv.ParseUint(id[:min(16, len(id))], 16, 64)
	return min(t.rows-1, int(high/t.idStep()))
}

// pin gives a row a certain id, and returns its number.
func (t *largeTable) pin(id string) int {
	t.pinned[t.slot(id)] = id
	return t.slot(id)
}

func (t *largeTable) numberOf(id string) int {
	if i := t.slot(id); t.id(i) == id {
		return i
	}
	return noRow
}

func (t *largeTable) numberOfRank(rank int) int { return rank * t.unstride % t.rows }

func (t *largeTable) stampOfRank(rank int) string {
	return instance.Stamp(t.first.Add(time.Duration(rank) * t.gap))
}

// positions returns which numbers, or which ranks, meet a comparison. valueAt must rise.
func (t *largeTable) positions(valueAt func(int) string, c condition) (from, to int) {
	least := sort.Search(t.rows, func(i int) bool { return valueAt(i) >= c.operand })
	beyond := sort.Search(t.rows, func(i int) bool { return valueAt(i) > c.operand })
	switch c.operator {
	case "=":
		return least, beyond
	case ">=":
		return least, t.rows
	case ">":
		return beyond, t.rows
	case "<=":
		return 0, beyond
	case "<":
		return 0, least
	}
	return 0, t.rows
}

func (t *largeTable) find(id string) (largeRow, bool) {
	for _, row := range t.stored {
		if row[idColumn] == id {
			return largeRow{stored: row}, true
		}
	}
	i := t.numberOf(id)
	return largeRow{number: i}, i != noRow
}

// has reports whether there is such a column, which may be dot-walked.
func (t *largeTable) has(column string) bool {
	step, rest, walks := strings.Cut(column, ".")
	if ref, isReference := t.references[step]; isReference {
		return !walks || ref.target.has(rest)
	}
	return t.texts[column] != nil
}

func (t *largeTable) columns() (names []string) {
	for name := range t.texts {
		names = append(names, name)
	}
	for name := range t.references {
		names = append(names, name)
	}
	sort.Strings(names)
	return names
}

// value takes a column that the table has.
func (t *largeTable) value(row largeRow, column string) string {
	if step, rest, walks := strings.Cut(column, "."); walks {
		target := t.references[step].target
		if next, exists := target.find(t.value(row, step)); exists {
			return target.value(next, rest)
		}
		return ""
	}
	if row.stored != nil {
		return row.stored[column]
	}
	if text := t.texts[column]; text != nil {
		return text(row.number)
	}
	ref := t.references[column]
	if i := ref.row(row.number); i != noRow {
		return ref.target.id(i)
	}
	return ""
}

func always(text string) func(int) string { return func(int) string { return text } }

func numbered(prefix string) func(int) string {
	return func(i int) string { return prefix + strconv.Itoa(i) }
}
