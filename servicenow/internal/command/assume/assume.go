// Package assume takes a session, and tries on that instance what the adapter takes for granted and no source confirms.
// It only reads, one small request at a time.
//
// No result may quote the instance. So a probe builds its evidence from this package's words and from counts,
// and a failure is told by its kind.
package assume

import (
	"context"
	"errors"
	"fmt"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// assumption is an item of the list in list.go.
type assumption struct {
	id        string
	claim     string
	ifRefuted string
	// probe is nil if reading cannot tell. howToTry then says what can.
	probe    probe
	howToTry string
}

type probe func(context.Context, *prober) (outcome, error)

type outcome struct {
	verdict  adapter.Verdict
	evidence string
}

func confirmed(format string, args ...any) (outcome, error) {
	return outcome{verdict: adapter.Confirmed, evidence: fmt.Sprintf(format, args...)}, nil
}

func refuted(format string, args ...any) (outcome, error) {
	return outcome{verdict: adapter.Refuted, evidence: fmt.Sprintf(format, args...)}, nil
}

func unknown(format string, args ...any) (outcome, error) {
	return outcome{verdict: adapter.Undecided, evidence: fmt.Sprintf(format, args...)}, nil
}

// Check tries every assumption. It returns an error only if the instance cannot be asked at all.
func Check(ctx context.Context, s *plan.Session) (results []adapter.Assumption, _ error) {
	p := &prober{Session: s, refusals: map[string]error{}}
	for _, a := range assumptions() {
		found, err := a.try(ctx, p)
		isAway := !p.hasAnswered && tableapi.Is(err, tableapi.Transient, tableapi.Failed)
		if ctx.Err() != nil {
			return nil, fmt.Errorf("interrupted after %d assumptions; a low max_requests_per_hour makes this slow", len(results))
		}
		if stopsRun(ctx, err) || isAway {
			return nil, err
		}
		if err != nil {
			found, _ = unknown("%s", describeFailure(err))
		}
		results = append(results, adapter.Assumption{
			ID:        a.id,
			Claim:     a.claim,
			Verdict:   found.verdict,
			Evidence:  found.evidence,
			IfRefuted: a.ifRefuted,
		})
	}
	return results, nil
}

func stopsRun(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.Is(err, adapter.ErrCredentials)
}

func (a assumption) try(ctx context.Context, p *prober) (outcome, error) {
	if a.probe == nil {
		return unknown("Reading cannot tell. %s", a.howToTry)
	}
	return a.probe(ctx, p)
}

var errBeyondTier = errors.New("the table is beyond the config's tier")

func describeFailure(err error) string {
	switch status := tableapi.FailureIn(err).Status; {
	case errors.Is(err, errBeyondTier):
		return "The table is beyond this config's tier."
	case tableapi.Is(err, tableapi.NoTable):
		return "The instance says that it has no such table."
	case tableapi.Is(err, tableapi.Forbidden):
		return "The account may not read the table, or make this query."
	case tableapi.TooHeavy(err):
		return "The request took too long, or its answer was too large."
	case status != 0:
		return fmt.Sprintf("The request failed with HTTP %d.", status)
	}
	return "The request failed."
}

// prober makes the requests of one run.
type prober struct {
	*plan.Session
	hasAnswered bool
	refusals    map[string]error // of the tables that the instance lacks
}

// sampleRows is the most rows that one request asks for.
const sampleRows = 200

type row = map[string]string

func (p *prober) reader(table string) *reader.Reader {
	return p.Source.Reader(reader.Spec{
		Table:      table,
		IDField:    catalog.ID,
		TimeField:  catalog.CreatedOn,
		AllDomains: p.LooksUpAllDomains(),
	})
}

// ask makes one request, unless it is known to be in vain.
func (p *prober) ask(ctx context.Context, table string, q reader.Question) (reader.Sample, error) {
	if !p.MayLookUp(table) {
		return reader.Sample{}, errBeyondTier
	}
	if err := p.refusals[table]; err != nil {
		return reader.Sample{}, err
	}
	sample, err := p.reader(table).Sample(ctx, q)
	if tableapi.Is(err, tableapi.NoTable) {
		p.refusals[table] = err
	}
	p.hasAnswered = p.hasAnswered || err == nil || tableapi.Is(err, tableapi.NoTable, tableapi.Forbidden)
	return sample, err
}

// sample returns some rows that meet a condition. Of a table that is split by time, or whose rows the condition would
// have to search, it asks for those of the last day.
func (p *prober) sample(ctx context.Context, table, condition string, limit int, columns ...string) ([]row, error) {
	isSearchOfLog := catalog.IsLog(table) && condition != ""
	if catalog.MayRotate(table) || isSearchOfLog {
		condition = query.Join(p.daysAgo(0), condition)
	}
	sample, err := p.ask(ctx, table, reader.Question{Query: condition, Columns: columns, Limit: limit, NoCount: true})
	return sample.Rows, err
}

// daysAgo returns the condition for the 24 hours that ended some days ago.
func (p *prober) daysAgo(days int) string {
	day := when.Seconds(when.Day)
	end := p.Source.Clock().Now().Unix() + 1 - int64(days)*day
	return query.Between(catalog.CreatedOn, when.Range{From: end - day, To: end})
}
