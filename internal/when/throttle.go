package when

import "time"

// Throttle keeps recurring messages from filling a log. Its zero value is
// ready to use, by one goroutine.
type Throttle struct{ last map[string]time.Time }

// Allow reports whether a topic has rested for the given time, and if so
// notes that it is being raised now.
func (t *Throttle) Allow(topic string, every time.Duration) bool {
	if last, ok := t.last[topic]; ok && time.Since(last) < every {
		return false
	}
	if t.last == nil {
		t.last = map[string]time.Time{}
	}
	t.last[topic] = time.Now()
	return true
}

// Forget lets a topic be raised again at once.
func (t *Throttle) Forget(topic string) { delete(t.last, topic) }
