// Package imported takes rows from any export, and gives them as the feeds of preset=security_full would ship them:
// once each, in order of time, under a feed's name, with raw values, masked, and with what can be known without
// the instance.
package imported

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

// presetPlan returns the plan whose feeds all instances share.
func presetPlan(sensitiveTables []string) (*plan.Plan, error) {
	config := settings.Config{
		Preset:          catalog.SecurityFull,
		SensitiveTables: sensitiveTables,
		Logger:          slog.New(slog.DiscardHandler),
	}
	return plan.Compile(config, plan.Options{Purpose: plan.ToDescribe})
}

// importer enriches and masks the rows of one instance.
type importer struct {
	enricher  *enrich.Enricher
	constants transform.Constants
	digestKey []byte
	sweptAt   time.Time
}

// sweepInterval is how much of the rows' time passes before what is no longer usual is forgotten.
const sweepInterval = 7 * when.Day

// newImporter takes the name of the instance's adapter, or "", and the key of the digests that stand for secrets.
func newImporter(p *plan.Plan, name string, digestKey []byte) (i *importer, err error) {
	i = &importer{digestKey: digestKey}
	if name != "" {
		i.constants, err = transform.PackConstants(map[string]any{activity.InstanceKey: name})
		if err != nil {
			return nil, err
		}
	}
	i.enricher, err = enrich.New(p, nil, nil)
	return i, err
}

// feedChoice has the feeds that may ship a row, by the name of a feed or of a table.
type feedChoice map[string][]candidate

type candidate struct {
	feed  *plan.Feed
	sieve query.Sieve
}

func feedChoiceOf(p *plan.Plan) feedChoice {
	choice := feedChoice{}
	for _, f := range p.Feeds {
		choice[f.Table] = append(choice[f.Table], candidate{feed: f, sieve: f.Filter.Sieve()})
		if f.Name != f.Table {
			choice[f.Name] = append(choice[f.Name], candidate{feed: f})
		}
	}
	return choice
}

// of returns the feed that would ship a row, or nil.
func (choice feedChoice) of(name string, row activity.Packed) *plan.Feed {
	valueOf := func(column string) (string, bool) {
		value := row.Value(column)
		return msgp.UnsafeString(record.Text(value)), len(value) > 0
	}
	for _, c := range choice[name] {
		if c.sieve.Admits(valueOf) {
			return c.feed
		}
	}
	return nil
}

func (i *importer) isSweepDue(at time.Time) bool { return at.Sub(i.sweptAt) >= sweepInterval }

// annotate enriches some rows of one feed. A row on which a step fails is left as the adapter would ship it then.
func (i *importer) annotate(rows []row, events []usp.Event) {
	first := &rows[0]
	if i.isSweepDue(first.at) {
		i.sweptAt = first.at
		if dropped := i.enricher.SweepBaseline(first.at); dropped > 0 {
			first.err = fmt.Errorf("%d habits were dropped to bound memory, and now count as new: hunt less at a time", dropped)
		}
	}
	noteFailures(rows, i.enricher.Annotate(context.Background(), first.feed, events).Failures)
	for n := range rows {
		rows[n].packed = events[n].Payload
	}
}

func noteFailures(rows []row, failures []transform.Failure) {
	for _, failure := range failures {
		rows[failure.Event].err = cmp.Or(rows[failure.Event].err, failure.Err)
	}
}

// needs are the transforms that a row has not passed yet, of those that must not run twice.
type needs struct{ scripts, context bool }

func needsOf(r *row) needs {
	original, scripts := r.event.Original.Object(), r.feed.Transforms.Scripts.Columns
	return needs{
		scripts: len(scripts) > 0 && !original.Has(activity.ScriptKey) && hasNewCode(original, scripts),
		context: r.feed.HasContext && !original.Has(activity.ContextKey),
	}
}

// mask runs a feed's transforms on some rows that have the same needs. The payloads are good until release is called.
func (i *importer) mask(rows []row, events []usp.Event) (release func()) {
	stage, needed := rows[0].feed.Transforms, needsOf(&rows[0])
	stage.Constants = i.constants
	stage.Scripts.Key = i.digestKey
	if !needed.scripts {
		stage.Scripts.Columns = nil
	}
	if needed.context {
		stage.Directory = i.enricher.Directory
	}
	release, failures := stage.Apply(context.Background(), events)
	noteFailures(rows, failures)
	return release
}

// appendFeedsColumns appends a row without the columns that the feed would not have asked for.
func appendFeedsColumns(buffer []byte, f *plan.Feed, row []byte) []byte {
	if len(f.Fields) == 0 {
		return append(buffer, row...)
	}
	kept := record.Build(buffer)
	for name, value := range record.Columns(row) {
		column := msgp.UnsafeString(name)
		if slices.Contains(f.Fields, column) || slices.Contains(activity.Keys, column) {
			kept.Add(name, value)
		}
	}
	return kept.Finish()
}

// hasNewCode reports whether a row may bring new code. A watch's event that changed none of the columns does not.
func hasNewCode(o detect.Object, columns []string) bool {
	kind := activity.ChangeKindOf(activity.Parsed{Object: o})
	wasChanged := func(column string) bool { return o.Has(activity.ChangeKey, "previous", column) }
	return kind == "" || kind == activity.Added || slices.ContainsFunc(columns, wasChanged)
}
