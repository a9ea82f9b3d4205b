package state

import (
	"syscall"

	bolt "go.etcd.io/bbolt"
)

// evict takes the file's pages out of the process's resident memory. The feeds
// hold the same versions on the heap, and would otherwise count them twice.
func evict(db *bolt.DB) {
	_ = db.View(func(tx *bolt.Tx) error { // It is only advice, and the mapping is read-only.
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, db.Info().Data, uintptr(tx.Size()), syscall.MADV_DONTNEED)
		return nil
	})
}
