package service

import (
	"context"
	"fmt"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

const (
	// startLimit is for fetching secrets and a managed config, and for opening the state.
	startLimit = 5 * time.Minute
	// TrialTime is how long a new service is watched once it runs. Refused credentials stop it sooner.
	TrialTime = 15 * time.Second

	pollInterval = 250 * time.Millisecond
)

// AwaitStart watches a service that has just been installed, until it has stopped or has run for TrialTime.
func AwaitStart(ctx context.Context, manager Manager, name string) (Status, error) {
	began := time.Now()
	var runningSince time.Time
	for {
		status, err := manager.Status(name)
		if status.Phase == Running && runningSince.IsZero() {
			runningSince = time.Now()
		}
		switch {
		case err != nil, status.Phase == Stopped:
			return status, err
		case status.Phase == Running && time.Since(runningSince) >= TrialTime:
			return status, nil
		case status.Phase == Starting && time.Since(began) >= startLimit:
			return status, fmt.Errorf("it is still starting after %s", when.Short(startLimit))
		}
		if err := when.Sleep(ctx, pollInterval); err != nil {
			return status, err
		}
	}
}
