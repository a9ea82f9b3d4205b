package volume

import (
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// warningOn says what the built-in rules would lose without a source of a feed, or returns "".
func warningOn(feed string, source Source) string {
	values := map[string]string{}
	for i, column := range source.Columns {
		values[column] = source.Values[i]
	}
	if ids := rules.Reporting(feed, values); len(ids) > 0 {
		return "the built-in rules read these rows: " + someOf(ids)
	}

	known := catalog.FeedNamed(feed)
	isOnlyRechecked := known != nil && known.Table.Log != nil && len(rules.Reporting(feed, nil)) == 0
	if isOnlyRechecked {
		return "a recheck could no longer tell the built-in rules that these rows were removed"
	}
	return ""
}

// someOf names the first few rules, and counts the others.
func someOf(ids []string) string {
	const maxNamed = 3
	var names []string
	for _, id := range ids {
		names = append(names, rules.ShortID(id))
	}
	return report.Some(names, maxNamed)
}
