package when

import (
	"context"
	"time"
)

// Sleep waits for d. If ctx ends first, or has ended, it returns the cause.
func Sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
