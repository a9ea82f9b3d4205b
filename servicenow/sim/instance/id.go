package instance

import (
	"fmt"
	"time"
)

// MintID returns a new sys_id as this instance would make it at some time.
func (in *Instance) MintID(at time.Time) string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.mintLocked(at)
}

// mintLocked spreads the ticks of 1,024 ms since 2011 over fourteen digits, and names the node in eight others.
// An earlier time, as fake time is, gives a random id.
func (in *Instance) mintLocked(at time.Time) string {
	id := []byte(hexID(in.random.Uint64(), in.random.Uint64()))
	ticks := at.Sub(time.Date(2011, 1, 1, 0, 0, 0, 0, time.UTC)).Milliseconds() / 1024
	if ticks < 0 {
		return string(id)
	}
	copy(id[8:], "c3")
	copy(id[24:], "050131")
	for _, place := range []int{0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 15} {
		digit := ticks&3 | int64(id[place]&3)<<2
		if ticks >>= 2; place == 2 || place == 3 {
			digit, ticks = digit&3|ticks&3<<2, ticks>>2
		}
		id[place] = fmt.Sprintf("%x", digit)[0]
	}
	return string(id)
}
