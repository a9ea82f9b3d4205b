// Package assess takes a session, and gives what is wrong with its instance: who can
// become admin, what a guest can reach, and the signs of an earlier intruder.
// It collects facts, and then judges them with pure functions.
package assess

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
)

type row = map[string]string

// source is one reading of a table.
type source struct {
	table string
	// columns have spaces between. Rows that come without one cannot be judged, unless it ends in a question
	// mark, as one does that some releases lack. sys_id is read too.
	columns   string
	condition string
	take      func(*facts, row) // nil to keep the rows as they are
}

func (s source) names() []string { return strings.Fields(strings.ReplaceAll(s.columns, "?", "")) }

// Run reads the instance and judges it. Its error is for what stops all checks.
func Run(ctx context.Context, session *plan.Session, progress func(share float64)) (adapter.Assessment, error) {
	c := &collector{
		tables: &reader.Tables{Source: session.Source, Name: "assess", AllDomains: session.QueryNoDomain},
		facts:  newFacts(session.Username),
	}
	var steps []func(context.Context)
	for _, s := range sources() {
		steps = append(steps, func(ctx context.Context) { c.read(ctx, s) })
	}
	steps = append(steps, c.readInheritedGrants, c.readLogins, c.readProperties, c.readSettingRows, c.readOldestRows)
	for i, step := range steps {
		if step(ctx); c.fatal != nil {
			return adapter.Assessment{}, c.fatal
		}
		progress(float64(i+1) / float64(len(steps)))
	}
	if !c.hasRead {
		return adapter.Assessment{}, errors.New("the instance lets this account read none of the tables: lc_adapter setup lists those that assess needs")
	}
	c.facts.now = session.Source.Clock().Now()
	return judge(c.facts, session.Root.String()), nil
}

// Needs returns the columns that an assessment reads, by table.
func Needs() map[string][]string {
	needs := map[string][]string{}
	add := func(table string, columns ...string) {
		needs[table] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(needs[table], columns, []string{catalog.ID}))))
	}
	for _, s := range sources() {
		add(s.table, s.names()...)
	}
	for _, s := range catalog.Hardening() {
		if s.IsOfRows() {
			add(s.Table, "active")
		} else if s.Type != "plugin" {
			add(s.Table, "name", "value")
		}
	}
	for _, log := range logs {
		add(log, catalog.CreatedOn)
	}
	add(loginTable, "user")
	return needs
}

type collector struct {
	tables               *reader.Tables
	facts                *facts
	hasAnswered, hasRead bool
	fatal                error
}

// note takes the outcome of a request, and reports whether it went well.
func (c *collector) note(ctx context.Context, table string, err error) bool {
	isOutage := !c.hasAnswered && tableapi.Is(err, tableapi.Transient, tableapi.Failed)
	c.hasAnswered, c.hasRead = true, c.hasRead || err == nil
	switch {
	case err == nil:
	case ctx.Err() != nil || errors.Is(err, adapter.ErrCredentials) || isOutage:
		c.fatal = errors.Join(c.fatal, err)
	case tableapi.Is(err, tableapi.NoTable):
		c.facts.doubt(table, "the instance has no such table, or hides it from this account")
	case tableapi.Is(err, tableapi.Forbidden):
		c.facts.doubt(table, "this account may not read it")
	default:
		c.facts.doubt(table, "it could not be read to its end: "+err.Error())
	}
	return err == nil
}

func (c *collector) read(ctx context.Context, s source) {
	lacking := map[string]bool{}
	hidden, err := c.tables.Each(ctx, s.table, s.names(), s.condition, func(r row) {
		for column := range strings.FieldsSeq(s.columns) {
			if _, isThere := r[column]; !isThere && !strings.HasSuffix(column, "?") {
				lacking[column] = true
			}
		}
		c.facts.noteID(s.table, r)
		if s.take != nil {
			s.take(c.facts, r)
		} else {
			c.facts.rows[s.table] = append(c.facts.rows[s.table], r)
		}
	})
	if s.table == roleTable && !c.facts.seesSecurityAdmin { // That row shows only after elevation, and its id is known.
		hidden--
	}
	switch {
	case !c.note(ctx, s.table, err):
	case hidden > 0:
		c.facts.doubt(s.table, "ACLs hide "+report.Count(hidden, "row")+" from this account")
	case len(lacking) > 0:
		c.facts.doubt(s.table, fmt.Sprintf("rows come without %s, which a field ACL may hide", strings.Join(slices.Sorted(maps.Keys(lacking)), " and ")))
	}
}

// readInheritedGrants reads, of what may be millions, only those of roles that lead to admin.
func (c *collector) readInheritedGrants(ctx context.Context) {
	c.facts.solve()
	r := c.tables.Reader(grantTable, nil)
	_ = r.InBatchesOf("role", c.facts.leadingRoles(), func(_ []string, condition string) error {
		c.read(ctx, source{table: grantTable, columns: grantColumns, condition: "inherited=true^" + condition, take: func(f *facts, r row) {
			if r["inherited"] == "true" {
				f.inherited = append(f.inherited, linkOf(r, "role"))
			}
		}})
		return c.fatal
	})
}

// readLogins looks for the last login of each administrator.
func (c *collector) readLogins(ctx context.Context) {
	var ids []string
	for _, h := range c.facts.holders() {
		if h.reach() == catalog.Admin && !h.isMachine {
			ids = append(ids, h.id)
		}
	}
	_ = c.tables.Reader(loginTable, []string{"user"}).InBatchesOf("user", ids, func(_ []string, condition string) error {
		c.read(ctx, source{table: loginTable, columns: "user", condition: condition, take: func(f *facts, r row) { f.hasLoginRow[r["user"]] = true }})
		return c.fatal
	})
}

// logs are those whose reach bounds what any hunt can say.
var logs = []string{"sys_audit", "sys_audit_delete", "sys_audit_role", "sysevent", "syslog_transaction", loginTable, "sys_script_execution_history"}

func (c *collector) readOldestRows(ctx context.Context) {
	for _, log := range logs {
		question := reader.Question{Query: "ORDERBY" + catalog.CreatedOn, Columns: []string{catalog.CreatedOn}, Limit: 10, NoCount: true}
		sample, err := c.tables.Reader(log, nil).Sample(ctx, question)
		if c.note(ctx, log, err) && len(sample.Rows) > 0 {
			c.facts.oldest[log] = record.Time(sample.Rows[0][catalog.CreatedOn])
		}
	}
}
