// Package verify takes a session and a past range, and gives how each feed's days
// stand against the receipts or LimaCharlie. It moves no position.
package verify

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// evidence is what the instance is held against: the receipts, or LimaCharlie.
type evidence interface {
	// canJudge reports whether it says anything of a tail like this.
	canJudge(f *plan.Feed) bool
	// compare holds one part of a feed's past against it. If the part holds more than
	// maxPartBytes and can be cut further, it fails with errTooMuch.
	compare(ctx context.Context, f *plan.Feed, r *reader.Reader, part when.Range) (*comparison, error)
}

// verifier is one run of Range.
type verifier struct {
	*plan.Session
	options  Options
	log      *slog.Logger
	evidence evidence
	store    *state.Store // a copy; nil if there is no state file
	resender *resender    // nil unless that is asked for
	times    when.Range
	receipts *receipts

	hasUnprovenEnd bool // some listing of the part in hand may have ended early
}

// Range compares a range of each feed's past with what was delivered of it.
// A feed that fails is unknown from there on. The error is for what stops them all.
func Range(ctx context.Context, session *plan.Session, o Options) (Proof, error) {
	if err := validate(session.Plan, o); err != nil {
		return Proof{}, adapter.Mark(adapter.ErrConfig, err)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	v := &verifier{Session: session, options: o, log: session.Log()}
	v.Source.OnUnprovenEnd = func(context.Context, reader.Spec, when.Range) { v.hasUnprovenEnd = true }
	proof := Proof{Adapter: v.Name, Instance: v.Root.String(), IsOfStdout: v.IsPreview()}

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

	if err := v.verifyFeeds(ctx, &proof); err != nil {
		return proof, err
	}
	if err := v.addWatches(&proof); err != nil {
		return proof, err
	}
	if v.resender != nil {
		proof.Resent = v.resender.sent()
		err = v.resender.reportReleases(ctx)
	}
	return proof, err
}

// verifyFeeds fixes the range, and adds each feed's days to the proof.
func (v *verifier) verifyFeeds(ctx context.Context, proof *Proof) error {
	feeds, err := v.chooseFeeds(ctx, proof)
	if err != nil {
		return err
	}
	now := v.Source.Clock().Now() // The first requests have shown the instance's time.
	v.times = when.Range{From: v.From.At(now).Unix(), To: v.Until.At(now).Unix()}
	proof.From = when.Format(v.times.From)
	proof.To = when.Format(v.times.To)
	proof.CheckedAt = when.Format(now.Unix())

	for done, f := range feeds {
		progress := func(share float64) { v.options.Progress((float64(done) + share) / float64(len(feeds))) }
		days, err := v.verifyFeed(ctx, f, progress)
		if err != nil {
			return err
		}
		proof.Days = append(proof.Days, days...)
		for _, d := range days {
			for _, query := range d.Queries {
				if query != f.Filter.String() {
					distinct.Add(&proof.EarlierQueries, query)
				}
			}
		}
	}
	return nil
}

// validate lists what verify needs beyond a valid config.
func validate(p *plan.Plan, o Options) error {
	var problems problem.List
	if o.Cloud && !p.UsesCloud() {
		problems.Addf("output", "is stdout, so LimaCharlie stores nothing for --cloud to compare with: "+
			"leave out one of the two")
	}
	if !o.Cloud && p.StateDir == "" {
		problems.Addf("state_dir", "is required, as the receipts are kept there: "+
			"give the service's, or use --cloud, which needs none")
	}
	if o.Resend && o.Stdout == nil && !p.UsesCloud() {
		problems.Addf("output", "is stdout, so the rows that --resend ships would be mixed into the JSON: "+
			"leave out --json")
	}
	return problems.Err()
}

func (v *verifier) openState() (err error) {
	if v.StateFile == "" {
		return nil
	}
	v.store, err = state.OpenCopy(v.StateFile)
	if errors.Is(err, fs.ErrNotExist) {
		if !v.options.Cloud {
			v.Log().Warn("there is no state file, so no time has a receipt; "+
				"run verify as the adapter's user or with sudo, or give the adapter's state_dir", "file", v.StateFile)
		}
		return nil
	}
	return adapter.Mark(adapter.ErrConfig, err)
}

func (v *verifier) openEvidence(ctx context.Context) (name string, err error) {
	v.receipts = &receipts{plan: v.Plan, store: v.store, source: v.Source, times: &v.times}
	if v.options.Cloud {
		v.evidence, err = newStoredEvents(ctx, v.Plan, v.Source, v.receipts)
		return againstCloud, err
	}
	v.evidence = v.receipts
	return againstReceipts, nil
}

// verifiedFeed is a feed that has a past to compare.
type verifiedFeed struct {
	*plan.Feed
	reader *reader.Reader
	err    error // why it cannot be read
}

// chooseFeeds returns the feeds to compare, and notes in the proof why the others are left out.
func (v *verifier) chooseFeeds(ctx context.Context, proof *Proof) (chosen []verifiedFeed, err error) {
	for _, name := range v.Disabled {
		proof.NotCovered = append(proof.NotCovered, Exclusion{Feed: name, Why: "the config disables it"})
	}
	for _, planned := range v.Feeds {
		f := verifiedFeed{Feed: planned}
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
			proof.NotCovered = append(proof.NotCovered, Exclusion{Feed: f.Name, Why: why})
			continue
		}
		chosen = append(chosen, f)
	}
	return chosen, nil
}

func (v *verifier) whyNotCovered(f *plan.Feed) string {
	why := f.Kind.Traits(f).WhyNoPast
	if why == "" && !v.evidence.canJudge(f) {
		return "rows leave their time when they are updated, so only --cloud can compare them"
	}
	return why
}

// proveZone makes sure that the table can be read and that dates are read as UTC.
// In another zone, rows that are there would seem to have vanished.
func proveZone(ctx context.Context, r *reader.Reader) error {
	sample, err := r.FindSampleRow(ctx)
	if sample != nil && !r.HasProvenZone(ctx) {
		err = r.ProveUTC(ctx, *sample)
	}
	if !tableapi.TooHeavy(err) {
		return err
	}
	// That was too heavy, but the listing will ask for less, and check the times of what it gets.
	// The range is fixed before that, so some small answer must tell the instance's time.
	if clock := r.Clock(); !clock.Known() {
		_, _ = r.Versions(ctx, when.Second(clock.Now().Unix()))
	}
	return nil
}

// wasRead reports whether the saved state shows that a feed's table has existed.
func (v *verifier) wasRead(f *plan.Feed) bool {
	if v.store == nil {
		return false
	}
	saved, _ := v.store.Load(f.Key, func(state.Version) {}) // Opening the file has checked it.
	return saved != nil && saved.TableRead
}

// stopsVerify reports whether an error ends the whole command, and not only one feed.
func stopsVerify(ctx context.Context, err error) bool {
	return ctx.Err() != nil ||
		errors.Is(err, adapter.ErrCredentials) ||
		errors.Is(err, adapter.ErrConfig) ||
		errors.Is(err, delivery.ErrSink)
}
