package catalog

import (
	"strings"
)

// queryOperations are the names, by id, of the operations that decide which queries an account may make.
// An ACL stores its operation as an id, except for read, write, create, delete and execute.
var queryOperations = map[string]string{
	"e66cf897b7300210240b06dd1e11a9fd": "query_range",
	"521c7497b7300210240b06dd1e11a979": "query_match",
	"7aad4c50b7f4621062b62181ce11a918": "conditional_table_query_range",
}

// OperationName returns the name of an ACL's operation. A value that is not a known id is returned as it is.
func OperationName(stored string) string {
	if name, isKnown := queryOperations[stored]; isKnown {
		return name
	}
	return stored
}

// IsQueryOperation reports whether an ACL decides which queries may be made, and so opens no row.
// It takes the stored id, or the name that a list's export has in its place.
func IsQueryOperation(stored string) bool {
	name := OperationName(stored)
	return strings.HasPrefix(name, "query_") || strings.HasSuffix(name, "_query_range")
}

// FollowsReadAccess reports whether a security attribute is a stock one that any signed-in reader of a table passes.
func FollowsReadAccess(attribute string) bool {
	switch attribute {
	case "UserIsAuthenticated",
		"UserIsAuthenticatedAndHasRightsToRead",
		"HasRightsToReadIsTrue",
		"HasRightsToReadAllDataIsTrue":
		return true
	}
	return false
}
