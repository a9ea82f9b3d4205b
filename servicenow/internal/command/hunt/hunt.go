// Package hunt runs rules over the events in saved files, for the commands hunt and timeline.
//
// Package export reads the files, and package imported turns their rows into what the adapter would have shipped.
// This package evaluates the rules on those events in order of time, joins their findings into cases,
// and tells the user what it had to leave out.
package hunt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases/judge"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/imported"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/exception"
)

// ErrUnclearTimes means that some file's times could be misread, so there is no answer.
// Options.Say has been told which file it is, and which flag settles it.
var ErrUnclearTimes = errors.New("a file's times could be misread")

var errInterrupted = errors.New("interrupted")

// maxErrorsShown is how many errors of one kind are printed.
// The kinds are skipped lines, and rows that could not be enriched.
const maxErrorsShown = 100

// Options say how to read the files, and what to look for.
type Options struct {
	Rules []*detect.Rule
	// HasCustomRules is true if the rules are the user's, and not the built-in ones.
	HasCustomRules bool
	Exceptions     []exception.Exception
	// Import is what the user has said of the files.
	Import imported.Options
	// Stdin is read for the name "-", and if no file is named. StdinName is what messages call it.
	Stdin     io.Reader
	StdinName string
	// Case is the id of one that will be asked for.
	Case string
	// Say takes each thing that the user should know. The text may hold anything that was in a file.
	Say func(text string)
}

// Needs reports whether the events of some type can matter. Requests place the changes, and shipped cases give the ids.
func (o Options) Needs(eventType string) bool {
	reads := func(rule *detect.Rule) bool { return rule.Enabled && rule.Reads(eventType) }
	isOfRequests := catalog.TableOfType(eventType).RowsAre == catalog.Requests
	isJudgedAgain := eventType == catalog.VerdictEvent && !o.HasCustomRules
	return isOfRequests || isJudgedAgain || eventType == catalog.CaseEvent || slices.ContainsFunc(o.Rules, reads)
}

// Hunt is one pass over some files. Either Run or Rank may be called, once.
type Hunt struct {
	options   Options
	batch     *imported.Batch
	instances map[string]*judge.Judge // by name
	caseOf    map[string]*summary     // by signal
	// listed are the signals in the events that an adapter has shipped of Options.Case.
	listed   map[cases.ShownSignal]bool
	coverage coverage

	sources   []fs.FileInfo // the files that had events
	read      int           // events
	evaluated int           // events
	skipped   int           // lines
	lastSkip  error
	rowErrors int // rows that could not be enriched
	forgotten int // signals and counts for which there was no room

	// onlyCountsIdle means that such events need not be kept, as nothing but findings is wanted of one file.
	onlyCountsIdle bool

	isIncomplete    bool // a file or a row could not be read or evaluated
	hasUnclearTimes bool
	lacksSignals    bool // of the case that was asked for
}

// New returns a hunt that must be closed.
func New(options Options) (*Hunt, error) {
	h := &Hunt{
		options:   options,
		instances: map[string]*judge.Judge{},
		caseOf:    map[string]*summary{},
		listed:    map[cases.ShownSignal]bool{},
	}
	options.Import.SiteOf = h.siteOf
	if options.HasCustomRules { // They may join the events of several accounts.
		options.Import.Accounts = nil
	}
	var err error
	if h.batch, err = imported.NewBatch(options.Import); err != nil {
		return nil, err
	}
	h.coverage = newCoverage(options.Rules, h.batch.Columns)
	return h, nil
}

// Close removes the temporary file in which the batch sorts its events.
func (h *Hunt) Close() {
	_ = h.batch.Close() // Nothing in that file is needed any more.
}

// Evaluated returns how many events the rules have seen.
func (h *Hunt) Evaluated() int { return h.evaluated }

// Skipped returns how many lines gave no event.
func (h *Hunt) Skipped() int { return h.skipped }

// IsComplete reports whether the answer stands on all of the input. If it does not, the user has been told why.
func (h *Hunt) IsComplete() bool { return !h.isIncomplete }

// Run reads the files and folders, and gives visit each event with its findings, in order of time.
// If ctx ends while it reads, it still evaluates what it has read. If ctx ends after that, it stops early.
func (h *Hunt) Run(ctx context.Context, names []string, visit func(judge.Judged) error) error {
	if err := h.readAll(ctx, names); err != nil {
		return err
	}
	if ctx.Err() != nil {
		// The interrupt has stopped the reading, and must not stop the evaluation too.
		ctx = context.WithoutCancel(ctx)
	}

	if err := h.appointJudges(); err != nil {
		return err
	}

	onEvent := func(e *imported.Event) error {
		if ctx.Err() != nil {
			return errInterrupted
		}
		judged, err := h.evaluate(e)
		if err != nil {
			return err
		}
		return visit(judged)
	}
	visitor := imported.Visitor{Event: onEvent, Idle: h.countIdle, Warn: h.reportRowError, NewDay: h.beginDay}
	visitor.WantsBriefs = !h.options.HasCustomRules
	err := h.batch.Each(visitor)
	h.evaluated += h.batch.LeftOut()
	for _, on := range h.instances {
		h.noteCases(on)
	}
	if errors.Is(err, errInterrupted) {
		h.reportIncomplete(fmt.Errorf("interrupted: only the earliest %d of %d events were judged", h.evaluated, h.read))
		return nil
	}
	return err
}

// evaluate runs the rules on an event. It returns the event in the form in which they saw it.
func (h *Hunt) evaluate(e *imported.Event) (judge.Judged, error) {
	event := e.Shipped
	on := h.instances[event.Adapter] // Each adapter reads one instance.

	// A custom rule may name a table where a built-in one names a feed. It is then given the row as it was in the file.
	table := e.Original.Type
	customRuleReadsTable := h.options.HasCustomRules && table != event.Type && on.Reads(table)
	if customRuleReadsTable {
		event = e.Original
	}

	h.evaluated++
	h.coverage.add(event)
	found, err := h.judge(on, event, e.Brief)
	return judge.Judged{Event: event, Found: found, Signals: on.Signals(), IsAside: e.IsAside}, err
}

func (h *Hunt) countIdle(eventType string) {
	h.evaluated++
	h.coverage.add(detect.Event{Type: eventType})
}

func (h *Hunt) say(format string, args ...any) {
	h.options.Say(fmt.Sprintf(format, args...))
}

// reportRowError tells the user of a row that could not be enriched, unless too many have been shown.
func (h *Hunt) reportRowError(cause error) {
	h.rowErrors++
	switch {
	case h.rowErrors <= maxErrorsShown:
		h.reportIncomplete(cause)
	case h.rowErrors == maxErrorsShown+1:
		h.say("further rows were not fully judged, and are not named")
	}
}

// reportIncomplete tells the user of something that makes the answer incomplete.
func (h *Hunt) reportIncomplete(err error) {
	h.options.Say(err.Error())
	h.isIncomplete = true
}
