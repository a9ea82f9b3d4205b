package cloud

import "time"

const (
	// burst is how far ahead of the rate a client may get.
	burst = 5 * time.Second
	// grace is how much may arrive during a backoff: it may have been on its way.
	grace = 64 << 10
)

// meter measures the organization's traffic. Reconnecting does not reset it.
type meter struct {
	caughtUpAt time.Time // when the rate will have caught up with what was received
}

// charge returns how many seconds the client should now back off, or 0.
func (m *meter) charge(size, bytesPerSecond int) int {
	now := time.Now()
	ahead := max(0, m.caughtUpAt.Sub(now)) + time.Duration(size)*time.Second/time.Duration(bytesPerSecond)
	m.caughtUpAt = now.Add(ahead)
	if ahead <= burst {
		return 0
	}
	return int((ahead + time.Second - 1) / time.Second)
}

// backoff is the pause that the meter last imposed on a connection.
type backoff struct {
	until    time.Time
	received int
}

// throttle charges for a message, and reports whether the client may stay.
func (k *connection) throttle(size, bytesPerSecond int) bool {
	k.cloud.mu.Lock()
	seconds := k.cloud.meter.charge(size, bytesPerSecond)
	k.cloud.mu.Unlock()

	if time.Now().Before(k.backoff.until) {
		k.backoff.received += size
		return k.backoff.received <= grace
	}
	if seconds > 0 {
		k.backoff = backoff{until: time.Now().Add(time.Duration(seconds) * time.Second)}
		k.send(control{Verb: "bo", Seconds: seconds})
	}
	return true
}
