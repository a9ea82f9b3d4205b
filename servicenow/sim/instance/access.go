package instance

import (
	"maps"
	"net/http"
)

// roles are what the account may read: the Options of the same names.
type roles struct {
	forbidden, hiddenFields, noRange map[string]bool
}

// rolesLocked returns the roles that apply to r, which are its session's if
// that has kept any.
func (in *Instance) rolesLocked(r *http.Request) roles {
	if kept, ok := in.sessionRoles[sessionNumber(r)]; ok && in.options.SessionsKeepRoles {
		return kept
	}
	return in.options.roles()
}

func (o *Options) roles() roles { return roles{o.Forbidden, o.HiddenFields, o.NoRange} }

func (r roles) clone() roles {
	return roles{maps.Clone(r.forbidden), maps.Clone(r.hiddenFields), maps.Clone(r.noRange)}
}

// Hide has a row ACL deny these rows from now on. They are still counted, and
// still take up room in a page. It panics if one does not exist.
func (in *Instance) Hide(table string, ids ...string) { in.setHidden(table, ids, true) }

// Show undoes Hide or InsertHidden.
func (in *Instance) Show(table string, ids ...string) { in.setHidden(table, ids, false) }

func (in *Instance) setHidden(table string, ids []string, hidden bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, id := range ids {
		in.recordLocked(table, id).hidden = hidden
	}
}
