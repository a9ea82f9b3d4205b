// Package expect takes what a test got and what it wanted, and fails the test if they differ.
package expect

import (
	"reflect"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Equal shows how got differs from want, if it does.
func Equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Text wants a text to match a regular expression.
func Text(tb testing.TB, what, text, pattern string) {
	tb.Helper()
	if !regexp.MustCompile(pattern).MatchString(text) {
		tb.Errorf("%s does not match %q:\n%s", what, pattern, text)
	}
}

// NoError ends the test if there is an error.
func NoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
