// Package assess takes a session, and gives what is wrong with its instance: who can
// become admin, what a guest can reach, and the signs of an earlier intruder.
//
// It works in two stages. The files collect*.go read the instance into facts. Then the
// checks, in check_*.go, judge those facts without any further request.
package assess

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

var errNoTables = errors.New(
	"the instance lets this account read none of the tables: lc_adapter setup lists those that assess needs")

// Run reads the instance and judges it. Its error is for what stops all checks.
func Run(ctx context.Context, session *plan.Session, progress func(share float64)) (Assessment, error) {
	c := &collector{
		tables: &reader.Tables{
			Source:     session.Source,
			Name:       "assess",
			AllDomains: session.QueryNoDomain,
		},
		facts: newFacts(session.Username),
	}
	steps := c.steps()
	for i, step := range steps {
		c.facts.now = session.Source.Clock().Now()
		step(ctx)
		if c.fatal != nil {
			return Assessment{}, c.fatal
		}
		progress(float64(i+1) / float64(len(steps)))
	}
	if c.readableTable == "" {
		return Assessment{}, errNoTables
	}
	return judge(c.facts, session.Root.String()), nil
}

// collector reads an instance into facts.
type collector struct {
	tables *reader.Tables
	facts  *facts

	hasAsked      bool
	readableTable string // the first that was read
	fatal         error  // what makes it useless to go on
}

// steps returns the readings in order. The later ones ask only about what the earlier ones have found.
func (c *collector) steps() []func(context.Context) {
	var steps []func(context.Context)
	for _, s := range sources() {
		steps = append(steps, func(ctx context.Context) { c.read(ctx, s) })
	}
	return append(steps,
		c.checkCounts,
		c.readProperties,
		c.readSettingRows,
		c.readUpdatesAndVersions,
		c.readUpgradeLog,
		c.readHolders,
		c.readOldestRows,
		c.readLogins,
		c.confirmAbsentTables,
	)
}

// note turns a failure to read a table into a doubt, or into the end of the run. It reports whether all went well.
func (c *collector) note(ctx context.Context, table string, err error) bool {
	isDownFromTheStart := !c.hasAsked && tableapi.Is(err, tableapi.Transient, tableapi.Failed)
	c.hasAsked = true
	switch {
	case err == nil:
		if c.readableTable == "" {
			c.readableTable = table
		}
	case ctx.Err() != nil || errors.Is(err, adapter.ErrCredentials) || isDownFromTheStart:
		c.fatal = errors.Join(c.fatal, err)
	case tableapi.Is(err, tableapi.NoTable):
		c.facts.addDoubt(table, absentTable(table))
	case tableapi.Is(err, tableapi.Forbidden):
		c.facts.addDoubt(table, closedTable(table, "this account may not read it"))
	default:
		c.facts.addDoubt(table, failedTable(table, err))
	}
	return err == nil
}

// read adds a source's rows to the facts, and a doubt if it could not read them all.
func (c *collector) read(ctx context.Context, s source) bool {
	return c.note(ctx, s.table, c.scan(ctx, s))
}

// readWith reads those rows of a source that have one of some values in a column.
func (c *collector) readWith(ctx context.Context, s source, column string, values []string) {
	if len(values) == 0 {
		return
	}
	table := c.tables.Reader(s.table, s.allColumns())
	err := table.InBatchesOf(column, distinct.Sorted(values), func(_ []string, condition string) error {
		return c.scan(ctx, s.where(condition))
	})
	c.note(ctx, s.table, err)
}

// scan adds a source's rows to the facts, and notes the rows and columns that ACLs hide.
func (c *collector) scan(ctx context.Context, s source) error {
	f := c.facts
	required := strings.Fields(s.columns)
	hidden, err := c.tables.Each(ctx, s.table, s.allColumns(), s.condition, func(r row) {
		for _, column := range required {
			if has(r, column) {
				continue
			}
			isExpected := s.mayLack != nil && s.mayLack(f, r, column)
			if !isExpected {
				f.noteMissingColumn(s.table, column)
			}
		}
		f.noteUpdateName(s.table, r)
		f.noteID(s.table, r)
		if s.take != nil {
			s.take(f, r)
		} else {
			f.keep(s.table, r)
		}
	})
	// The row of security_admin shows only after elevation. Its id is known, so it is no gap.
	if s.table == roleTable && !f.seesSecurityAdmin {
		hidden--
	}
	if err == nil && hidden > 0 {
		f.addDoubt(s.table, closedTable(s.table, "ACLs hide "+report.Count(hidden, "row")+" from this account"))
	}
	return err
}

// checkCounts makes sure that the instance counts rows. Only a count shows that an ACL has hidden some.
func (c *collector) checkCounts(ctx context.Context) {
	table := c.readableTable
	if table == "" {
		return
	}
	sample, err := c.tables.Reader(table, nil).Sample(ctx, reader.Question{
		Columns: []string{catalog.ID},
		Limit:   1,
	})
	if c.note(ctx, table, err) && sample.Total == reader.Unknown {
		c.facts.addDoubt(countsTopic, doubt{
			table: "X-Total-Count",
			cause: Unread,
			why:   "the answers do not count whole tables, so rows that an ACL hides would go unnoticed",
			fix:   "Reach the instance without a gateway that drops this header or adds sysparm_no_count.",
		})
	}
}

// readHolders reads what else decides who has a path to admin, and works that out.
// Of what may be millions of inherited grants, it reads only those of roles that lead to admin.
func (c *collector) readHolders(ctx context.Context) {
	f := c.facts
	f.solveGraph()
	rolesThatLeadToAdmin := f.graph.Leading(access.Role, catalog.Common)
	c.readWith(ctx, inheritedGrantSource, "role", rolesThatLeadToAdmin)
	c.locateAccounts(ctx, f.unseenAccounts())
	f.solveHolders()
}

// locateAccounts finds out whether accounts that the listing lacked are gone, hidden, or new since then.
func (c *collector) locateAccounts(ctx context.Context, ids []string) {
	if len(ids) == 0 {
		return
	}
	fates, err := c.tables.Reader(userTable, nil).Locate(ctx, reader.WholeTable, ids)
	c.note(ctx, userTable, err)
	var shown []string
	for id, fate := range fates {
		switch fate {
		case reader.Gone:
			c.facts.goneAccounts[id] = true
		case reader.Shown:
			shown = append(shown, id)
		}
	}
	c.readWith(ctx, userSource, catalog.ID, shown)
}

// confirmAbsentTables looks up the tables that the instance denies having in its own list of tables.
// If that list cannot be read, the denials stand as they are.
func (c *collector) confirmAbsentTables(ctx context.Context) {
	var absent []string
	for table, d := range c.facts.doubts {
		if d.cause == NoTable {
			absent = append(absent, table)
		}
	}
	if len(absent) == 0 {
		return
	}
	slices.Sort(absent)
	fates, err := c.locateByName(ctx, tableOfTables, absent)
	c.note(ctx, tableOfTables, err)
	for table, fate := range fates {
		switch fate {
		case reader.Shown, reader.Hidden:
			c.facts.doubts[table] = hiddenTable(table)
		case reader.Gone:
			d := c.facts.doubts[table]
			d.isDispelled = true
			d.fix = "Nothing: the instance's release or its plugins lack the table."
			c.facts.doubts[table] = d
		}
	}
}

// locateByName tells for each name whether a table shows, hides or lacks a row that has it.
func (c *collector) locateByName(ctx context.Context, table string, names []string) (map[string]reader.Fate, error) {
	spec := reader.Spec{
		Name:       c.tables.Name,
		Table:      table,
		IDField:    "name",
		AllDomains: c.tables.AllDomains,
	}
	return c.tables.Source.Reader(spec).Locate(ctx, reader.WholeTable, names)
}
