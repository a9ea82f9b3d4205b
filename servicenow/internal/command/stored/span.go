package stored

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/limacharlie/history"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// lookBacks are how many days back a case is looked for, in turn. Most are asked for within hours.
var lookBacks = []int{7, 30, 90, 366}

// SpanOfCase returns the time in which a case's steps can lie, up to now. It is zero if the adapter has shipped no such case.
func (s *Source) SpanOfCase(ctx context.Context, id string, now time.Time) (when.Span, error) {
	var first, last time.Time
	note := func(e history.Event) error {
		var shipped cases.Event
		if json.Unmarshal(e.Record, &shipped, lenient) == nil && shipped.IsKnownAs(id) {
			began := earliestIn(shipped, e.Time)
			if first.IsZero() || began.Before(first) {
				first = began
			}
			last = when.Later(last, e.Time)
		}
		return nil
	}

	query := history.Query{Sensors: s.sensors, Type: catalog.CaseEvent, From: now}
	for _, days := range lookBacks {
		query.From, query.To = now.AddDate(0, 0, -days), query.From
		if err := s.client.Events(ctx, query, note); err != nil {
			return when.Span{}, err
		}
		if first.IsZero() {
			continue
		}
		span := when.Span{From: first.Add(-cases.TrailBegins * time.Second), To: last.Add(cases.TrailEnds * time.Second)}
		if span.To.After(now) {
			span.To = now
		}
		return span, nil
	}
	return when.Span{}, nil
}

func earliestIn(e cases.Event, shippedAt time.Time) time.Time {
	earliest := shippedAt
	texts := []string{e.Opened}
	for _, signal := range e.Signals {
		texts = append(texts, signal.Time)
	}
	for _, text := range texts {
		if at, err := time.Parse(time.RFC3339, text); err == nil && at.Before(earliest) {
			earliest = at
		}
	}
	return earliest
}
