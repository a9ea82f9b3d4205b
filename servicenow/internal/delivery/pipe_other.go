//go:build !linux

package delivery

import "os"

// lookAtPipe cannot see into a pipe here, but a write of nothing fails once its reader has gone.
func lookAtPipe(file *os.File) (unread int, isClosed bool) {
	_, err := file.Write(nil)
	return 0, isClosedPipe(err)
}
