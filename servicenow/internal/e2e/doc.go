// Package e2e tests the whole adapter from outside, between a simulated instance and a
// simulated LimaCharlie on fake time. Each file's name begins with the promise that it
// holds the adapter to. TestNothingIsLost, in history_test.go, plays them all at once.
package e2e
