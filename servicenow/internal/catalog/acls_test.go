package catalog

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestAQueryOperationIsKnownByItsIDOrItsName(t *testing.T) {
	const queryRange, other = "e66cf897b7300210240b06dd1e11a9fd", "0123456789abcdef0123456789abcdef"
	expect.Equal(t, "a known id", OperationName(queryRange), "query_range")
	expect.Equal(t, "another id", OperationName(other), other)
	for stored, want := range map[string]bool{
		queryRange:                         true,
		"521c7497b7300210240b06dd1e11a979": true,
		"7aad4c50b7f4621062b62181ce11a918": true,
		"query_match":                      true,
		"conditional_table_query_range":    true,
		"read":                             false,
		other:                              false,
	} {
		expect.Equal(t, stored, IsQueryOperation(stored), want)
	}
}

func TestOnlyTheStockAttributesFollowReadAccess(t *testing.T) {
	for attribute, want := range map[string]bool{
		"UserIsAuthenticated":                   true,
		"UserIsAuthenticatedAndHasRightsToRead": true,
		"HasRightsToReadIsTrue":                 true,
		"HasRightsToReadAllDataIsTrue":          true,
		"HasAdminRole":                          false,
		"":                                      false,
	} {
		expect.Equal(t, attribute, FollowsReadAccess(attribute), want)
	}
}
