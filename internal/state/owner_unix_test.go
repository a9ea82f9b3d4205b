//go:build unix

package state

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestWhatRootPostsBelongsToTheServicesUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	const serviceUser = 61234
	path := File(t.TempDir(), false)
	check(t, open(t, path).Save(busyMinute(0)))
	check(t, os.Chown(path, serviceUser, serviceUser))

	check(t, PostRepair(path, audit, Repair{}))
	posted, err := filepath.Glob(path + ".inbox/*")
	check(t, err)
	equal(t, "the files posted", len(posted), 1)
	for _, name := range append(posted, path+".inbox") {
		var status syscall.Stat_t
		check(t, syscall.Stat(name, &status))
		equal(t, "the owner of "+name, int(status.Uid), serviceUser)
	}
}
