//go:build !unix

package state

// giveToOwnerOf has nothing to do where a new file takes its access from its folder.
func giveToOwnerOf(string, ...string) error { return nil }
