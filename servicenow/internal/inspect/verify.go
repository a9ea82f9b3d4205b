package inspect

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
)

// VerifyOptions are the settings of Verify. The range begins at the adapter's Earliest.
type VerifyOptions struct {
	adapter.ProveOptions
	Latest when.Moment
	Log    *slog.Logger
}

// evidence is what the instance is held against: the receipts, or LimaCharlie.
type evidence interface {
	// canJudge reports whether it says anything of a tail like this.
	canJudge(f *Feed) bool
	// compare holds one part of a feed's past against it. If the part holds more than
	// mostHeld and can be cut further, it fails with errTooMuch.
	compare(ctx context.Context, f *Feed, r *reader.Reader, part when.Range) (*comparison, error)
}

// verifier is one run of Verify.
type verifier struct {
	Adapter
	options  VerifyOptions
	evidence evidence
	store    *state.Store // a copy; nil if there is no state file
	resender *resender    // nil unless that is asked for
	times    when.Range
}

// Verify holds a range of each feed's past against what was delivered of it. A
// feed that fails is unknown from there on; the error is for what stops them all.
func Verify(ctx context.Context, a Adapter, o VerifyOptions) (adapter.Proof, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	v := &verifier{Adapter: a, options: o}
	proof := adapter.Proof{Adapter: a.Name, Instance: a.Instance}
	if err := v.openState(); err != nil {
		return proof, err
	}
	if v.store != nil {
		defer v.store.Close()
	}
	var err error
	if proof.Against, err = v.openEvidence(ctx); err != nil {
		return proof, err
	}
	if o.Resend {
		if v.resender, err = newResender(ctx, v, cancel); err != nil {
			return proof, err
		}
		defer v.resender.close()
	}

	feeds, err := v.chooseFeeds(ctx, &proof)
	if err != nil {
		return proof, err
	}
	now := a.Source.Clock().Now() // The first requests have shown the instance's time.
	v.times = when.Range{From: a.Earliest.At(now).Unix(), To: o.Latest.At(now).Unix()}
	proof.From, proof.To, proof.CheckedAt = when.Format(v.times.From), when.Format(v.times.To), when.Format(now.Unix())
	for i, f := range feeds {
		days, err := v.verifyFeed(ctx, f, func(share float64) { o.Progress((float64(i) + share) / float64(len(feeds))) })
		if err != nil {
			return proof, err
		}
		proof.Days = append(proof.Days, days...)
	}
	if v.resender != nil {
		proof.Resent = v.resender.sent()
	}
	return proof, nil
}

func (v *verifier) openState() (err error) {
	if v.StateDir == "" {
		return nil
	}
	v.store, err = state.OpenCopy(state.File(v.StateDir, v.IsPreview))
	if errors.Is(err, fs.ErrNotExist) { // Then no time has a receipt.
		return nil
	}
	return adapter.Mark(adapter.ErrConfig, err)
}

func (v *verifier) openEvidence(ctx context.Context) (name string, err error) {
	if v.options.Cloud {
		v.evidence, err = newStoredEvents(ctx, v.Cloud, v.Source)
		return "limacharlie", err
	}
	v.evidence = &receipts{store: v.store, file: state.File(v.StateDir, v.IsPreview), times: &v.times}
	return "receipts", nil
}

// verifiedFeed is a feed that has a past to compare.
type verifiedFeed struct {
	*Feed
	reader *reader.Reader
	err    error // why it cannot be read
}

// chooseFeeds returns the feeds to compare, and notes in the proof why the others are left out.
func (v *verifier) chooseFeeds(ctx context.Context, proof *adapter.Proof) (chosen []verifiedFeed, err error) {
	for i := range v.Feeds {
		f := verifiedFeed{Feed: &v.Feeds[i]}
		why := v.whyNotCovered(f.Feed)
		if why == "" {
			f.reader = v.Source.Reader(verifiedSpec(f.Feed))
			f.err = proveZone(ctx, f.reader)
		}
		if stopsVerify(ctx, f.err) {
			return nil, cmp.Or(context.Cause(ctx), f.err)
		}
		if f.IsPreset && tableapi.Is(f.err, tableapi.NoTable) && !v.wasRead(f.Feed) {
			why = "this instance has no such table"
		}
		if why != "" {
			proof.NotCovered = append(proof.NotCovered, adapter.Exclusion{Feed: f.Spec.Feed, Why: why})
			continue
		}
		chosen = append(chosen, f)
	}
	return chosen, nil
}

func (v *verifier) whyNotCovered(f *Feed) string {
	switch {
	case f.Kind == Snapshot:
		return "a snapshot has no past"
	case f.Kind == Watch:
		return "a watch compares its whole table as it runs"
	case !v.evidence.canJudge(f):
		return "rows leave their time when they are updated, so only --cloud can compare them"
	}
	return ""
}

// proveZone makes sure that the table can be read and that dates are read as UTC.
// In another zone, rows that are there would seem to have vanished.
func proveZone(ctx context.Context, r *reader.Reader) error {
	witness, err := r.FindWitness(ctx)
	if tableapi.TooHeavy(err) { // The listing asks for less, and checks the times of what it gets.
		return nil
	}
	if witness == nil || r.HasProvenZone(ctx) {
		return err
	}
	return r.ProveUTC(ctx, *witness)
}

// wasRead reports whether the saved state shows that a feed's table has existed.
func (v *verifier) wasRead(f *Feed) bool {
	if v.store == nil {
		return false
	}
	saved, _ := v.store.Load(f.Key, func(state.Version) {}) // Opening the file has checked it.
	return saved != nil && saved.TableRead
}

func stopsVerify(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.Is(err, adapter.ErrCredentials) || errors.Is(err, adapter.ErrConfig) || errors.Is(err, delivery.ErrSink)
}
