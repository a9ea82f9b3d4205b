package tableapi

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// alone returns the limits of a feed that meets no other.
func alone(maxBytes int64) recordLimits {
	return recordLimits{maxBytes: maxBytes, takeTurn: func() func() { return func() {} }}
}

func TestOneFeedAtATimeHoldsLargeRecordsAndSmallOnesNeverWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		instance := instanceWith(nil)
		instance.Insert("u_files", instance.Now(), sim.Row{"text": strings.Repeat("a", 2*largeRecordBytes)})
		c := clientOf(t, instance, nil)
		get := func(feed, table string) (*Page, error) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			return c.Get(ctx, Request{Feed: feed, Table: table, View: &View{}, Limit: 10})
		}

		first, err := get("first", "u_files")
		expect.NoError(t, err)
		again, err := get("first", "u_files")
		expect.NoError(t, err)
		_, err = get("second", "sys_audit")
		expect.NoError(t, err)

		began := time.Now()
		time.AfterFunc(10*time.Second, first.Release)
		time.AfterFunc(20*time.Second, again.Release)
		second, err := get("second", "u_files")
		expect.NoError(t, err)
		expect.Equal(t, "rows", len(second.Rows), 1)
		expect.Equal(t, "the wait", time.Since(began).Round(time.Second), 20*time.Second)
		expect.Equal(t, "requests: one was given up", instance.Stats().Requests, 5)
	})
}
