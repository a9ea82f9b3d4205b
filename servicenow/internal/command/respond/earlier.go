package respond

import (
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// A page is passed around, and any column of a company's own may hold a secret or personal data.
// So an earlier value is shown only if it is known to be harmless.

// harmless is nothing, a switch or a choice's number.
var harmless = regexp.MustCompile(`^(true|false|-?\d{1,2}|)$`)

// vendorsPrefixes begin the names of the platform's own properties.
var vendorsPrefixes = []string{"glide.", "com.glide.", "com.snc.", "sn_"}

// earlierValues returns those that may be shown, and the columns of the others.
func earlierValues(s *timeline.Step, columns []changedColumn) (shown []EarlierValue, withheld []string) {
	const longestShown = 200
	for _, column := range columns {
		text := column.before.Text
		isUnmasked := transform.MaskValue(s.Table, column.name, s.Target, text) == text // A config may have turned masking off.
		if column.before.IsKnown() && (harmless.MatchString(text) || (isSetting(s, column.name, text) && isUnmasked)) {
			shown = append(shown, EarlierValue{Column: column.name, Value: printable.Shortened(text, longestShown)})
		} else {
			withheld = append(withheld, column.name)
		}
	}
	return shown, withheld
}

// isSetting reports whether a column is one that the presets watch, and in which they would ship a value as it is.
func isSetting(s *timeline.Step, column, value string) bool {
	if catalog.TableNamed(s.Table).RowsAre == catalog.Properties {
		return slices.ContainsFunc(vendorsPrefixes, func(prefix string) bool { return strings.HasPrefix(s.Target, prefix) })
	}
	watch := catalog.TableNamed(catalog.BaseTable(s.Table)).Watch()
	if watch == nil {
		return false
	}
	isRedacted := slices.ContainsFunc(watch.Redact, func(r catalog.Redaction) bool {
		if r.Field != column {
			return false
		}
		matches, err := regexp.MatchString(r.Pattern, value)
		return matches || err != nil
	})
	return slices.Contains(watch.Columns, column) && !isRedacted && !slices.Contains(watch.Table.Scripts, column)
}

func adviceOnEarlier(s *timeline.Step, withheld []string) string {
	switch {
	case slices.Equal(withheld, []string{"user_password"}):
		return "Have the owner set a new one."
	case catalog.TableNamed(s.Table).IsTracked:
		return "Revert to an earlier version of the record."
	}
	return "Look in the record's history."
}
