//go:build unix

package state

import (
	"os"
	"path/filepath"
	"syscall"
)

// giveToOwnerOf hands what root has made in a state file's folder to the owner of that file.
// Otherwise the service could not read what a command has left for it under sudo.
func giveToOwnerOf(file string, made ...string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	owner, hasOwner := info.Sys().(*syscall.Stat_t)
	if !hasOwner {
		return nil
	}
	// The service controls the folder, so no link in it may lead root to a file outside.
	folder, err := os.OpenRoot(filepath.Dir(file))
	if err != nil {
		return err
	}
	defer folder.Close()
	for _, path := range made {
		name, err := filepath.Rel(filepath.Dir(file), path)
		if err != nil {
			return err
		}
		if err := folder.Lchown(name, int(owner.Uid), int(owner.Gid)); err != nil {
			return err
		}
	}
	return nil
}
