package enrich

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// These steps say how a change could blind the adapter. ACLs can too, and have steps of their own.

const businessRuleTable = "sys_script"

// noteQueryRules finds the business rules that can hide rows of a collected table.
func (e *Enricher) noteQueryRules(_ context.Context, _ *catalog.Table, rows []*row) {
	for _, r := range rows {
		guarded := r.text("collection")
		if r.isInForce() && r.text("action_query") == "true" && e.collects(guarded) {
			r.set(activity.CollectorKey, "is a query rule on "+guarded)
		}
	}
}

// noteOwnAccount finds the changes to the adapter's account, a new name among them.
func (e *Enricher) noteOwnAccount(ctx context.Context, table *catalog.Table, rows []*row) {
	own := e.ownName(ctx)
	for _, r := range rows {
		r.owe(own.IsOwed)
		isChanged := r.kind() != "" && isSameName(r.text(table.NameColumn), own.Value)
		isRenamed := isSameName(r.previous(table.NameColumn), own.Value)
		if isChanged || isRenamed {
			r.set(activity.CollectorKey, "is the collector's account")
		}
	}
}

// noteOwnGrants finds the roles and groups that are taken from the adapter's account.
func (e *Enricher) noteOwnGrants(ctx context.Context, table *catalog.Table, rows []*row) {
	l := linkOf(table)
	own := e.ownName(ctx)
	for _, r := range rows {
		r.owe(own.IsOwed)
		if r.kind() == activity.Removed && isSameName(r.text(l.holderName()), own.Value) {
			r.set(activity.CollectorKey, "took "+cmp.Or(r.text(l.heldName()), "a role")+" from the collector's account")
		}
	}
}

// guardsCollected reports whether an ACL's name covers something that a feed reads.
func (e *Enricher) guardsCollected(aclName string) bool {
	table, column, _ := strings.Cut(aclName, ".")
	return slices.ContainsFunc(e.plan.Feeds, func(f *plan.Feed) bool {
		if readsAllColumns := len(f.Fields) == 0; table == f.Table && readsAllColumns {
			return true
		}
		coversTable := table == f.Table || table == "*"
		coversColumn := column == "" || column == "*" || slices.Contains(f.Fields, column)
		return coversTable && coversColumn
	})
}
