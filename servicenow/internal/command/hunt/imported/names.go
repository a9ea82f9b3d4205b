package imported

import (
	"bytes"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/jsonscan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
)

// cutColumns hold an account's name, and cut a long one short.
var cutColumns = []string{catalog.CreatedBy, catalog.UpdatedBy, "user", "user_name"}

// withWholeNames returns a record in which each name that was cut is whole again, so that one account is
// judged as one. It reports false if there is nothing to restore.
func withWholeNames(names *username.Index, e detect.Event) (record []byte, isChanged bool) {
	record = e.Record
	for _, column := range cutColumns {
		cut := textOf(e.Object(), column)
		if whole, isKnown := names.Whole(cut); isKnown {
			record = bytes.ReplaceAll(record, jsonscan.AppendQuoted(nil, cut), jsonscan.AppendQuoted(nil, whole))
			isChanged = true
		}
	}
	return record, isChanged
}
