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

var (
	// choice is a switch, or a choice's number.
	choice = regexp.MustCompile(`^(true|false|-?\d{1,2})$`)
	// shortWord is too short for a key, and too plain for a URL or a connection string.
	shortWord = regexp.MustCompile(`^[\w.-]{1,12}$`)
)

// vendorsPrefixes begin the names of the platform's own properties.
var vendorsPrefixes = []string{"glide.", "com.glide.", "com.snc.", "sn_"}

// earlierValues returns those that may be shown, and the columns of the others.
func earlierValues(s *timeline.Step, columns []changedColumn) (shown []EarlierValue, withheld []string) {
	const longestShown = 200
	for _, column := range columns {
		text := column.before.Text
		if column.before.IsKnown() && isHarmless(s, column.name, text) {
			shown = append(shown, EarlierValue{Column: column.name, Value: printable.Shortened(text, longestShown)})
		} else {
			withheld = append(withheld, column.name)
		}
	}
	return shown, withheld
}

func isHarmless(s *timeline.Step, column, value string) bool {
	isCompanysOwn := strings.HasPrefix(column, "u_")
	tellsOfPerson := catalog.IsOf(s.Table, catalog.Personal) || (s.Table == catalog.Users && isCompanysOwn)
	if value == "" || (choice.MatchString(value) && !tellsOfPerson) {
		return true
	}
	isUnmasked := transform.MaskValue(s.Table, column, s.Target, value) == value // A config may have turned masking off.
	if catalog.TableNamed(s.Table).RowsAre == catalog.Properties {
		return isUnmasked && isPlainProperty(s.Table, s.Target, value)
	}
	return isUnmasked && isSetting(s, column, value)
}

// isPlainProperty reports whether the presets watch it by name, or it is one of the platform's and holds a short word.
func isPlainProperty(table, name, value string) bool {
	isWatchedBy := func(feed *catalog.Feed) bool { return slices.Contains(feed.Properties(), name) }
	isVendors := slices.ContainsFunc(vendorsPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	return slices.ContainsFunc(catalog.TableNamed(table).Feeds, isWatchedBy) || (isVendors && shortWord.MatchString(value))
}

// isSetting reports whether a column is one that the presets watch, and in which they would ship a value as it is.
func isSetting(s *timeline.Step, column, value string) bool {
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
