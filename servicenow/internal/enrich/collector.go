package enrich

import (
	"cmp"
	"context"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// noteAttacksOnCollector says how each changed row could blind the adapter. ACLs have a step of their own.
func (e *Enricher) noteAttacksOnCollector(ctx context.Context, table string, rows []*row) {
	switch table {
	case "sys_script":
		for _, r := range rows {
			if r.isInForce() && r.text("action_query") == "true" && e.collects(r.text("collection")) {
				r.set(collectorKey, "is a query rule on "+r.text("collection"))
			}
		}
	case "sys_user", "sys_user_has_role", "sys_user_grmember":
		own := e.ownName(ctx)
		for _, r := range rows {
			r.isOwed = r.isOwed || own.IsOwed
			if how := howItTouchesAccount(table, r, own.Value); how != "" {
				r.set(collectorKey, how)
			}
		}
	}
}

// howItTouchesAccount says in words what a row does to the adapter's account, or returns "".
func howItTouchesAccount(table string, r *row, ownName string) string {
	if table == "sys_user" {
		isChanged := isSameName(r.text("user_name"), ownName) && r.kind() != ""
		isRenamed := isSameName(r.text(transform.ChangeKey, "previous", "user_name"), ownName)
		if isChanged || isRenamed {
			return "is the collector's account"
		}
		return ""
	}
	if isSameName(r.text("user.user_name"), ownName) && r.kind() == "removed" {
		return "took " + cmp.Or(r.text("role.name"), r.text("group.name"), "a role") + " from the collector's account"
	}
	return ""
}

// isSameName compares the names of accounts, as the instance does. No name is not a name.
func isSameName(a, b string) bool { return a != "" && strings.EqualFold(a, b) }
