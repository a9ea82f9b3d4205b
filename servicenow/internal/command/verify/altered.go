package verify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// verifiedSpec is the feed's, with the column that tells an honest update from an alteration.
func verifiedSpec(f *plan.Feed) reader.Spec {
	spec := f.Spec
	lacksUpdateTime := len(spec.Fields) > 0 && !slices.Contains(spec.Fields, catalog.UpdatedOn)
	if lacksUpdateTime && !catalog.IsLog(f.Table) {
		spec.Fields = append(slices.Clone(spec.Fields), catalog.UpdatedOn)
	}
	return spec
}

// currentRow is a row as the instance has it now.
type currentRow struct {
	feed          *plan.Feed
	raw, redacted map[string]string
}

func newCurrentRow(f *plan.Feed, row []byte) currentRow {
	return currentRow{
		feed:     f,
		raw:      record.Texts(row),
		redacted: record.Texts(f.Transforms.MaskValues(row)),
	}
}

// isAlteredFrom reports whether the row differs from a stored record of it without good reason.
func (c currentRow) isAlteredFrom(storedRecord []byte) bool {
	stored := record.Texts(storedRecord)
	if c.wasUpdatedSince(stored) {
		return false
	}
	for name, was := range stored {
		if c.isComparable(name) && !c.agrees(name, was) {
			return true
		}
	}
	return false
}

// isComparable reports whether a stored column should still have its value.
func (c currentRow) isComparable(name string) bool {
	_, isInRow := c.raw[name] // An upgrade or a change of fields may have removed it.
	isOurs := strings.HasPrefix(name, "_")
	isScript := slices.Contains(c.feed.Transforms.Scripts.Columns, name) // Its digests may be under another key.
	return isInRow && !isOurs && !isScript && !catalog.CanChange(c.feed.Table, name)
}

// agrees reports whether a stored value is the row's, or a redaction of it.
func (c currentRow) agrees(name, was string) bool {
	now := c.raw[name]
	return was == now || was == c.redacted[name] || isRedactionOf(was, now)
}

// wasUpdatedSince reports whether the row's own stamp shows an update since it was stored. That is no excuse in a log.
func (c currentRow) wasUpdatedSince(stored map[string]string) bool {
	if catalog.IsLog(c.feed.Table) {
		return false
	}
	countWas, countNow := stored[catalog.ModCount], c.raw[catalog.ModCount]
	hasAnotherCount := countWas != "" && countNow != "" && countWas != countNow
	timeWas := cmp.Or(stored[catalog.UpdatedOn], stored[c.feed.TimeField])
	hasLaterTime := c.raw[catalog.UpdatedOn] > timeWas
	return hasAnotherCount || hasLaterTime
}

// redaction matches what stands for a masked text, with its digest or without.
var redaction = regexp.MustCompile(`\[redacted(:[0-9a-f]+)?\]`)

// isRedactionOf reports whether was could be now with some parts redacted, as by an earlier config.
// The parts that were kept must all be in now, in order.
func isRedactionOf(was, now string) bool {
	kept := redaction.Split(was, -1)
	if len(kept) == 1 { // Nothing was redacted.
		return false
	}
	first, middle, last := kept[0], kept[1:len(kept)-1], kept[len(kept)-1]
	rest, isThere := strings.CutPrefix(now, first)
	if !isThere {
		return false
	}
	for _, piece := range middle {
		if _, rest, isThere = strings.Cut(rest, piece); !isThere {
			return false
		}
	}
	return strings.HasSuffix(rest, last)
}
