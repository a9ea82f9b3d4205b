package settings

import (
	"context"

	"github.com/uspadapters/usp-adapters/usp"
)

// Sink is where an adapter's events go. A *usp.Client is one.
type Sink interface {
	// Ship takes all of the events, or returns an error and takes none; an error
	// stops the adapter. It may wait for room until ctx ends, and is called from
	// several goroutines.
	//
	// As events become safe, in order, the sink calls acked with how many more
	// are. It may do so before Ship returns or later, from any goroutine, and
	// must not use those events afterwards. A feed's position moves only then.
	Ship(ctx context.Context, events []usp.Event, acked func(n int)) error
}
