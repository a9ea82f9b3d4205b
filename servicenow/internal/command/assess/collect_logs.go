package assess

import (
	"context"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// A log can hold billions of rows. So each request in this file has a range of time and a small limit, and none sorts.

// huntedLogs returns the logs that a hunt depends on. It can see only as far back as they reach.
func huntedLogs() []string {
	return catalog.NamesOf(func(t *catalog.Table) bool { return t.Log != nil && t.Log.IsHunted })
}

// readOldestRows finds out how far back each log reaches.
func (c *collector) readOldestRows(ctx context.Context) {
	for _, log := range huntedLogs() {
		oldest, err := c.tables.Reader(log, nil).Oldest(ctx)
		c.facts.oldest[log] = oldest.Time
		if c.note(ctx, log, err) && oldest.HidesOlder {
			c.facts.addDoubt(log, closedTable(log, "ACLs hide its oldest rows, or their times"))
		}
		if c.fatal != nil {
			return
		}
	}
}

// loginLookback is how far before an account's last login the history is searched.
// A call of an API moves the last login and writes no row, so an earlier row will do.
const loginLookback = 30 * when.Day

// readLogins finds out which administrators have a row in the login history.
func (c *collector) readLogins(ctx context.Context) {
	f := c.facts
	admins := f.adminsWithKeptLogins()
	if len(admins) == 0 {
		return
	}
	// In this order, each batch of accounts needs only a short range of time.
	slices.SortFunc(admins, func(a, b *holder) int { return a.lastLogin.Compare(b.lastLogin) })
	var ids []string
	for _, admin := range admins {
		ids = append(ids, admin.id)
	}
	err := c.tables.Reader(loginTable, nil).InBatchesOf("user", ids, func(batch []string, _ string) error {
		earliest := f.users[batch[0]].lastLogin
		latest := f.users[batch[len(batch)-1]].lastLogin
		return c.findLogins(ctx, batch, earliest.Add(-loginLookback), latest.Add(when.Day))
	})
	c.note(ctx, loginTable, err)
}

// findLogins notes which of some accounts have a login in a period.
// One busy account can fill a page, so each further request leaves out the accounts that have been seen.
func (c *collector) findLogins(ctx context.Context, ids []string, from, to time.Time) error {
	const pageRows = 200
	f := c.facts
	period := query.Between(catalog.CreatedOn, when.Range{From: from.Unix(), To: to.Unix()})
	for len(ids) > 0 {
		page, err := c.tables.Reader(loginTable, nil).Sample(ctx, reader.Question{
			Query:   query.Join(period, query.In("user", ids)),
			Columns: []string{"user"},
			Limit:   pageRows,
			NoCount: true,
		})
		if err != nil || page.Scanned == 0 {
			return err
		}
		for _, r := range page.Rows {
			f.hasLoginRow[r["user"]] = true
		}
		unseen := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return f.hasLoginRow[id] })
		if len(unseen) == len(ids) {
			f.addDoubt(loginTable, closedTable(loginTable, "ACLs hide some of its rows, or their user"))
			return nil
		}
		ids = unseen
	}
	return nil
}
