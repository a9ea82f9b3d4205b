//go:build !linux

package state

import bolt "go.etcd.io/bbolt"

// evict leaves it to the system to reclaim the file's pages.
func evict(*bolt.DB) {}
