package enrich

import (
	"cmp"
	"context"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const aclRoleTable = "sys_security_acl_role"

var aclRoleColumns = []string{aclTable, "sys_user_role", "sys_user_role.name", catalog.CreatedBy}

// roleOnACL is one that a lookup has found.
type roleOnACL struct{ name, author string }

func (r roleOnACL) isPublic() bool { return r.name == publicRole }

func newACLRoles(source *lookup.Source) *lookup.Lookup[[]roleOnACL] {
	rows := reader.Matching{Table: aclRoleTable, By: aclTable, Columns: aclRoleColumns}
	return lookup.New(source, lookup.Spec[[]roleOnACL]{
		Question: lookup.Question{Table: aclRoleTable, About: "the roles of ACLs"},
		Life:     aclAnswerLife,
		Read: lookup.EachRow(rows, func(roles []roleOnACL, row lookup.Row) []roleOnACL {
			name := cmp.Or(row["sys_user_role.name"], row["sys_user_role"])
			return append(roles, roleOnACL{name: name, author: row[catalog.CreatedBy]})
		}),
	})
}

// aclRole is a row of sys_security_acl_role.
type aclRole struct {
	*row
	aclID, aclName string
	// aclOperation is empty if the account may not walk to it.
	aclOperation string
	isPublic     bool
}

func aclRoleOf(r *row) aclRole {
	return aclRole{
		row:          r,
		aclID:        r.text(aclTable),
		aclName:      r.text(aclTable + ".name"),
		aclOperation: r.text(aclTable + ".operation"),
		isPublic:     r.text("sys_user_role.name") == publicRole,
	}
}

// noteACLRoles says which roles are on query ACLs.
// There, public opens nothing, and any other role may shut the adapter out.
func (e *Enricher) noteACLRoles(ctx context.Context, _ *catalog.Table, rows []*row) {
	var roles []aclRole
	var unwalked []string
	for _, r := range rows {
		role := aclRoleOf(r)
		canMatter := role.isPublic || e.guardsCollected(role.aclName)
		if role.kind() == activity.Removed || !canMatter {
			continue
		}
		roles = append(roles, role)
		if role.aclOperation == "" {
			unwalked = append(unwalked, role.aclID)
		}
	}
	operations := e.aclOperations.FindAfter(ctx, latestTime(roles), unwalked...)

	var narrowing []aclRole
	var publicACLs []string
	for _, role := range roles {
		answer := operations.Of(role.aclID)
		role.owe(answer.IsOwed)
		if answer.IsOwed && role.mayWait {
			role.set(activity.ACLKey, aclNote{IsPending: true})
			continue
		}
		operation := cmp.Or(role.aclOperation, answer.Value)
		if !catalog.IsQueryOperation(operation) {
			continue
		}

		role.set(activity.ACLKey, aclNote{Query: catalog.OperationName(operation)})
		if !role.isPublic {
			narrowing = append(narrowing, role)
		} else if role.author() != aclGenerator { // The generator's are many, and their author tells them.
			publicACLs = append(publicACLs, role.aclID)
		}
	}
	e.rememberPublicQueryACLs(latestTime(roles), publicACLs...)
	e.noteSoleRoles(ctx, narrowing)
}

// noteSoleRoles takes roles on query ACLs that guard a collected table.
// The first role shuts out all who lack it, and each further one lets more in.
func (e *Enricher) noteSoleRoles(ctx context.Context, roles []aclRole) {
	rolesByACL := e.aclRoles.FindAfter(ctx, latestTime(roles), textsOf(roles, aclTable)...)
	for _, role := range roles {
		answer := rolesByACL.Of(role.aclID)
		role.owe(answer.IsOwed)
		isACLActive := role.text(aclTable+".active") != "false"
		if len(answer.Value) == 1 && isACLActive {
			role.set(activity.CollectorKey, "limits who may query "+role.aclName)
		}
	}
}
