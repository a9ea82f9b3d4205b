package reader

import (
	"errors"
	"fmt"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// IsRefusal reports whether a failure will last until a person acts.
func IsRefusal(err error) bool {
	return tableapi.Is(err, tableapi.Forbidden, tableapi.NoTable, tableapi.Unauthorized, tableapi.Expired) ||
		errors.Is(err, ErrColumn) || errors.Is(err, errIgnoredCondition)
}

// Explain returns a failure to read the table, with what to do about it if that is known.
func (s Spec) Explain(err error) error {
	failure := fmt.Errorf("read %s: %w", s.Table, err)
	if remedy := s.Remedy(err); remedy != "" {
		return explained{failure: failure, remedy: remedy}
	}
	return failure
}

type explained struct {
	failure error
	remedy  string
}

func (e explained) Error() string { return e.failure.Error() + ": " + e.remedy }
func (e explained) Unwrap() error { return e.failure }

// Brief returns the text of a failure, for a place that has room for one line.
// A refusal has many possible causes, so its remedy is left to the log and to the command check.
func Brief(err error) string {
	if e, isExplained := errors.AsType[explained](err); isExplained && IsRefusal(err) {
		return e.failure.Error() + "; lc_adapter check gives the fix"
	}
	return err.Error()
}

// Remedy returns what to do about a failure, or "" if that is not known.
func (s Spec) Remedy(err error) string {
	ranged := strings.TrimPrefix(s.TimeField+" and "+s.IDField, " and ")
	switch {
	case tableapi.Is(err, tableapi.NoTable):
		return fmt.Sprintf("check the spelling of %s, that its plugin is active, "+
			"and that it allows access by web services; then grant the account read access to it", s.Table)
	case tableapi.Is(err, tableapi.Forbidden):
		role := ""
		if catalog.ReadRole(s.Table) != "" {
			role = " (the role " + catalog.ReadRole(s.Table) + ", in releases that have it)"
		}
		return fmt.Sprintf("grant the account read access to %s%s; if it has that, %s; or %s; "+
			"or an OAuth scope or a machine identity access control may leave the table out", s.Table, role,
			GrantRanges(s.Table, ranged), tableapi.AccessRules)
	case tableapi.Is(err, tableapi.Unauthorized, tableapi.Expired):
		return "other requests are let in, so look for an API access policy " +
			"that keeps this host's address or this way of signing in from " + s.Table + ", or for an IP rule"
	case tableapi.Is(err, tableapi.TooLong):
		return "shorten query or fields, or raise the gateway's limit on the length of a URL"
	case tableapi.Is(err, tableapi.Oversized):
		return "the next requests ask for fewer rows; to spare the instance, " +
			"lower page_size or leave large columns out of fields"
	case tableapi.TooHeavy(err) && s.TimeField == "":
		return "the next requests ask for less; if this lasts, list fewer fields or narrow the query"
	case tableapi.TooHeavy(err):
		return fmt.Sprintf("the next requests ask for less; if this lasts, "+
			"list fewer fields or ask for an index on %s.%s", s.Table, s.TimeField)
	}
	return ""
}

// GrantRanges says how to let the account sort by some columns, and ask for ranges of them.
func GrantRanges(tableName, columns string) string {
	return fmt.Sprintf("if %[1]s has no query_range ACL for %[2]s, "+
		"create one on %[1]s and %[1]s.* that follows read access, as lc_adapter setup explains; "+
		"if its query_range ACL names public, "+
		"add the account's role to its ACL for the operation conditional_table_query_range; "+
		"otherwise add the role to the query_range ACL", tableName, columns)
}
