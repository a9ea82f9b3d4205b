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
	if len(spec.Fields) > 0 && !catalog.IsLog(f.Table) && !slices.Contains(spec.Fields, catalog.UpdatedOn) {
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
	current := currentRow{feed: f, raw: record.Texts(row)}
	current.redacted = record.Texts(f.Transforms.MaskValues(row))
	return current
}

// isAlteredFrom reports whether the row differs from a stored record of it without
// good reason. Only the columns that both have count: what we add is on one
// side alone, and so is what an upgrade or a change of fields has added or removed.
func (c currentRow) isAlteredFrom(storedRecord []byte) bool {
	stored := record.Texts(storedRecord)
	if c.wasUpdatedSince(stored) {
		return false
	}
	for name, was := range stored {
		now, isThere := c.raw[name]
		mayDiffer := !isThere || strings.HasPrefix(name, "_") || catalog.CanChange(c.feed.Table, name) ||
			slices.Contains(c.feed.Transforms.Scripts.Columns, name) // Its digests may be under another key.
		if !mayDiffer && was != now && was != c.redacted[name] && !isRedactionOf(was, now) {
			return true
		}
	}
	return false
}

// wasUpdatedSince reports whether the row's own stamp owns up to a change. That is no excuse in a log.
func (c currentRow) wasUpdatedSince(stored map[string]string) bool {
	if catalog.IsLog(c.feed.Table) {
		return false
	}
	countWas, countNow := stored[catalog.ModCount], c.raw[catalog.ModCount]
	isCountedAnew := countWas != "" && countNow != "" && countWas != countNow
	return isCountedAnew || c.raw[catalog.UpdatedOn] > cmp.Or(stored[catalog.UpdatedOn], stored[c.feed.TimeField])
}

// redaction matches what stands for a masked text, with its digest or without.
var redaction = regexp.MustCompile(`\[redacted(:[0-9a-f]+)?\]`)

// isRedactionOf reports whether some redaction, such as that of an earlier config, makes was of now.
func isRedactionOf(was, now string) bool {
	kept := redaction.Split(was, -1)
	rest, startsAlike := strings.CutPrefix(now, kept[0])
	if len(kept) == 1 || !startsAlike {
		return false
	}
	for _, piece := range kept[1 : len(kept)-1] {
		_, after, isThere := strings.Cut(rest, piece)
		if !isThere {
			return false
		}
		rest = after
	}
	return strings.HasSuffix(rest, kept[len(kept)-1])
}
