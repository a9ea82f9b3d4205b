package script

import (
	"slices"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file is what is known of the platform's API and of its tables.

func setOf(words ...string) map[string]bool {
	set := map[string]bool{}
	for _, word := range words {
		set[word] = true
	}
	return set
}

var (
	// recordClasses open the table that their first argument names.
	recordClasses = setOf(
		"GlideRecord", "GlideRecordSecure", "GlideQuery", "GlideAggregate", "GlideMultipleUpdate", "GlideMultipleDelete",
	)
	// givenRecords are the variables in which the platform hands a record to a script.
	givenRecords = setOf("current", "previous", "source", "target")

	setters = setOf("setValue", "setDisplayValue")
	savers  = setOf(
		"insert", "insertWithReferences", "insertOrUpdate", "update", "updateWithReferences", "updateMultiple",
	)
	deleters = setOf("deleteRecord", "deleteMultiple", "del")
	// chainers are the methods of GlideQuery that return the query.
	chainers = setOf("where", "withAcls", "disableWorkflow")

	// takeColumn are the methods whose first argument is a column, if they are called on a record.
	takeColumn = setOf("setValue", "setDisplayValue", "getValue", "getDisplayValue", "getElement", "where", "select")
	// takeName are the methods whose first argument is a name, whatever they are called on.
	takeName = setOf(
		"addQuery", "addOrCondition", "addNullQuery", "addNotNullQuery", "addJoinQuery",
		"orderBy", "orderByDesc", "groupBy", "isValidField",
		"hasRole", "hasRoleExactly", "getProperty", "setProperty", "eventQueue",
	)
)

// capabilityOfCall has the functions, classes and methods whose name alone tells what they do.
var capabilityOfCall = map[string]Capability{
	"eval":                      EvaluatesText,
	"Function":                  EvaluatesText,
	"GlideEvaluator":            EvaluatesText,
	"GlideScopedEvaluator":      EvaluatesText,
	"evaluateString":            EvaluatesText,
	"evaluateScript":            EvaluatesText,
	"evaluateStringWithGlobals": EvaluatesText,

	"RESTMessage":      CallsOut,
	"RESTMessageV2":    CallsOut,
	"SOAPMessage":      CallsOut,
	"SOAPMessageV2":    CallsOut,
	"GlideHTTPRequest": CallsOut,
	"GlideHTTPClient":  CallsOut,
	"HTTPClient":       CallsOut,
	"HttpClient":       CallsOut,
	"openConnection":   CallsOut,

	"getDecryptedValue":           ReadsCredentials,
	"decrypt":                     ReadsCredentials,
	"StandardCredentialsProvider": ReadsCredentials,
	"getCredentialsProvider":      ReadsCredentials,

	"impersonate":       Impersonates,
	"onlineImpersonate": Impersonates,
}

// isKnownCallee reports whether calling something of this name tells anything.
func isKnownCallee(name string) bool {
	_, hasCapability := capabilityOfCall[name]
	return hasCapability || recordClasses[name]
}

var (
	grantTables  = setOf(catalog.NamesOf((*catalog.Table).HoldsGrants)...)
	secretTables = setOf(
		"discovery_credentials", "oauth_credential", "sys_user_token", "sys_user_session",
		"sys_auth_profile_basic", "basic_auth_credentials",
	)

	holderColumns, heldColumns = columnsOfGrants()
	accountColumns             = []string{"locked_out", "user_password", "active"}

	// grantColumns say what a grant gives, such as role.
	grantColumns = setOf(heldColumns...)
	// signatureColumns are those of grants and of taking over an account. They are names wherever a script uses them.
	signatureColumns = setOf(slices.Concat(holderColumns, heldColumns, accountColumns)...)
	dateColumns      = setOf(catalog.CreatedOn, catalog.CreatedBy, catalog.UpdatedOn, catalog.UpdatedBy)
)

// columnsOfGrants returns the columns that say who gets something, and those that say what.
func columnsOfGrants() (holder, held []string) {
	for _, table := range catalog.Tables() {
		if table.HoldsGrants() {
			holder = append(holder, table.Confers.Holder)
			held = append(held, table.Confers.Held)
		}
	}
	return holder, held
}

func isSensitive(table string) bool { return grantTables[table] || secretTables[table] }
