package delivery

import (
	"os"

	"golang.org/x/sys/unix"
)

// lookAtPipe returns the bytes that the reader has yet to take, and whether it has gone.
func lookAtPipe(file *os.File) (unread int, isClosed bool) {
	conn, err := file.SyscallConn()
	if err != nil {
		return 0, false
	}
	_ = conn.Control(func(fd uintptr) { // A file that is closed shows at the next write.
		unread, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ)
		states := []unix.PollFd{{Fd: int32(fd)}}
		_, _ = unix.Poll(states, 0)
		isClosed = states[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
	})
	return unread, isClosed
}
