package state

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// maxInMemory is small beside a container's limit, which a command shares with the service.
const maxInMemory = 32 << 20

// inMemory makes a scratch file that needs no folder.
func inMemory(size int64) (*os.File, error) {
	if size > maxInMemory {
		return nil, errors.New("it is too large to copy to memory")
	}
	const name = "copy in memory"
	descriptor, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(descriptor), name), nil
}
