// Package live holds the test that runs the adapter against an instance which the environment names.
// It is behind the build tag live. docs/maintainers/testing.md says how to run it.
package live
