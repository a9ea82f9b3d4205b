// Package push takes the records that LimaCharlie should have of ours, and makes its hives agree. It can then prove
// that a case becomes a detection.
//
// A record is ours if it has both one of our names and our tag. No other is ever written, and nothing is deleted.
package push

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/limacharlie/hive"
	"github.com/uspadapters/usp-adapters/internal/limacharlie/lcapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// Wanted is a record as it should be. One that is disabled need not exist.
type Wanted struct {
	Name   string
	Record hive.Record
}

// Action is what a push does about a record.
type Action string

// The actions.
const (
	Add     Action = "add"
	Update  Action = "update"
	Enable  Action = "enable"
	Disable Action = "disable"
	Keep    Action = "keep"
	// Overwrite is an Update of what a rule does, where an adapter of another config needs that rule.
	Overwrite Action = "overwrite"
	// Shared means that it would be disabled, but an adapter of another config needs it.
	Shared Action = "shared"
	// Foreign means that someone else's record has the name of one that should be enabled.
	Foreign Action = "foreign"
	Failed  Action = "failed"
)

// Change is what was done about one record, or would be in a dry run.
type Change struct {
	Name   string
	Action Action
	Err    error // if it has Failed
}

// Pusher sets the records of one organization.
type Pusher struct {
	Client   *hive.Client
	IsDryRun bool
	// OwnTags are the NeedTags of the config's adapters.
	OwnTags []string
}

// Push makes one hive agree. It switches nothing off unless all that should be on is on, so that no event goes unjudged.
// It returns an error only if it could not begin, or if going on would be useless.
func (p Pusher) Push(ctx context.Context, h hive.Hive, wanted []Wanted) (changes []Change, _ error) {
	stored, err := p.Client.List(ctx, h)
	if err != nil {
		return nil, err
	}
	for _, isEnabled := range []bool{true, false} {
		for _, w := range wanted {
			if w.Record.Metadata.Enabled != isEnabled {
				continue
			}
			action, err := p.pushOne(ctx, h, w, stored)
			if stopsAll(ctx, err) {
				return changes, err
			}
			if action != "" {
				changes = append(changes, Change{Name: w.Name, Action: action, Err: err})
			}
		}
		if HasTrouble(changes) {
			break
		}
	}
	return changes, nil
}

// stopsAll is false if only this record was refused.
func stopsAll(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || !errors.Is(err, lcapi.ErrBadRequest))
}

// HasTrouble reports whether some record is not as it should be.
func HasTrouble(changes []Change) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return c.Action == Failed || c.Action == Foreign })
}

// pushOne returns no action for a record that is meant to be off, and is off, absent or not ours.
func (p Pusher) pushOne(ctx context.Context, h hive.Hive, w Wanted, stored map[string]hive.Record) (Action, error) {
	old, exists := stored[w.Name]
	isOurs := slices.Contains(old.Metadata.Tags, rules.Tag)
	isOursAndRuns := isOurs && old.Metadata.Enabled
	shouldRun := w.Record.Metadata.Enabled
	switch {
	case !shouldRun && !isOursAndRuns:
		return "", nil
	case !exists:
		return p.set(ctx, h, w.Name, w.Record, Add)
	case !isOurs:
		return Foreign, nil
	}

	if !old.HasData() {
		var err error
		if old, err = p.Client.Get(ctx, h, w.Name); err != nil {
			return Failed, err
		}
	}
	next := old // It keeps its etag, and whatever else the site has added.
	next.Metadata.Tags = p.tagsAfter(old.Metadata.Tags, w.Record.Metadata.Tags)
	hasNewTags := !slices.Equal(next.Metadata.Tags, old.Metadata.Tags)
	if !shouldRun { // It keeps its data, which the site may have edited.
		next.Metadata.Enabled = slices.ContainsFunc(next.Metadata.Tags, isNeedTag)
		switch {
		case !next.Metadata.Enabled:
			return p.set(ctx, h, w.Name, next, Disable)
		case hasNewTags:
			return p.set(ctx, h, w.Name, next, Shared)
		}
		return Shared, nil
	}

	next.Data = withSitesActions(w.Record.Data, old.Data)
	next.Metadata.Enabled = true
	next.Metadata.Comment = w.Record.Metadata.Comment
	hasNewData := !isSameJSON(old.Data, next.Data)
	switch {
	case !old.Metadata.Enabled:
		return p.set(ctx, h, w.Name, next, Enable)
	case hasNewData && slices.ContainsFunc(old.Metadata.Tags, p.isOthersNeedTag):
		return p.set(ctx, h, w.Name, next, Overwrite)
	case hasNewTags || hasNewData || old.Metadata.Comment != next.Metadata.Comment:
		return p.set(ctx, h, w.Name, next, Update)
	}
	return Keep, nil
}

func (p Pusher) set(ctx context.Context, h hive.Hive, name string, record hive.Record, action Action) (Action, error) {
	if p.IsDryRun {
		return action, nil
	}
	if err := p.Client.Set(ctx, h, name, record); err != nil {
		return Failed, err
	}
	return action, nil
}

func isSameJSON(a, b jsontext.Value) bool {
	a, b = a.Clone(), b.Clone()
	return a.Canonicalize() == nil && b.Canonicalize() == nil && slices.Equal(a, b)
}
