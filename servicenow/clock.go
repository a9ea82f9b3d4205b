package servicenow

import (
	"net/http"
	"sync"
	"time"
)

// clock tells the instance's time, from its Date headers, carried forward on
// the host's monotonic clock. It errs on the early side, by under a second.
// Until the instance has answered, it tells the host's time.
type clock struct {
	mu     sync.Mutex
	read   time.Time // on the host
	showed time.Time // on the instance, at that moment
}

// observe takes in the Date of an answer to a request that was sent at sent.
func (c *clock) observe(header string, sent time.Time) {
	date, err := http.ParseTime(header)
	if err != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// The header is cut to the second, so the time now lies between these.
	least, most := date, date.Add(time.Second+time.Since(sent))
	if estimate := c.showed.Add(time.Since(c.read)); c.read.IsZero() || estimate.Before(least) || estimate.After(most) {
		c.read, c.showed = time.Now(), least
	}
}

func (c *clock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.read.IsZero() {
		return time.Now()
	}
	return c.showed.Add(time.Since(c.read))
}

func (c *clock) known() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.read.IsZero()
}

// skew is how far the instance's clock is ahead of the host's, in whole seconds.
func (c *clock) skew() time.Duration {
	return c.now().Sub(time.Now().Round(0)).Truncate(time.Second)
}

// seconds rounds d up.
func seconds(d time.Duration) int64 { return int64((d + time.Second - 1) / time.Second) }
