package reader

import "context"

type progressKey struct{}

// WithProgress returns a context whose reading calls a function after each answer, and after each row that Tables visits.
// The function must be safe for concurrent use.
func WithProgress(ctx context.Context, note func()) context.Context {
	return context.WithValue(ctx, progressKey{}, note)
}

func noteProgress(ctx context.Context) {
	if note, isSet := ctx.Value(progressKey{}).(func()); isSet {
		note()
	}
}
