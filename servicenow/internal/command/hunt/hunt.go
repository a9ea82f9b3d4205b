// Package hunt runs rules over the events in saved files, for the commands hunt and timeline.
//
// Package export reads the files, and package imported turns their rows into what the adapter would have shipped.
// This package judges those events in order of time, and tells the user what it could not read or judge.
package hunt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/imported"
)

// ErrUnclearTimes means that some file's times could be misread, so there is no answer.
// Options.Say has been told which file it is, and which flag settles it.
var ErrUnclearTimes = errors.New("a file's times could be misread")

var errInterrupted = errors.New("interrupted")

// mostFaultsNamed is how many skipped lines are named, and how many events that could not be enriched.
const mostFaultsNamed = 100

// Options say how to read the files, and what to look for.
type Options struct {
	Rules []*detect.Rule
	// HasOwnRules is true if the rules are the user's. Those may name a table where ours name a feed.
	HasOwnRules    bool
	FalsePositives []*detect.FalsePositive
	// Import is what the user has said of the files.
	Import imported.Options
	// Stdin is read for the name "-", and if no file is named.
	Stdin *os.File
	// Say takes each thing that the user should know. The text may hold anything that was in a file.
	Say func(text string)
}

// Hunt is one pass over some files. Either Run or Rank may be called, once.
type Hunt struct {
	options    Options
	batch      *imported.Batch
	evaluators map[string]*detect.Evaluator // by instance
	coverage   coverage

	sources  []fs.FileInfo // the files that had events
	read     int           // events
	judged   int           // events
	skipped  int           // lines
	lastSkip error

	isIncomplete    bool // a file or a row could not be read or judged
	hasUnclearTimes bool
}

// New returns a hunt that must be closed.
func New(options Options) (*Hunt, error) {
	batch, err := imported.NewBatch(options.Import)
	if err != nil {
		return nil, err
	}
	return &Hunt{
		options:    options,
		batch:      batch,
		evaluators: map[string]*detect.Evaluator{},
		coverage:   newCoverage(options.Rules, batch.Columns),
	}, nil
}

// Close removes the temporary file.
func (h *Hunt) Close() {
	_ = h.batch.Close() // Nothing in that file is needed any more.
}

// Judged returns how many events the rules have seen.
func (h *Hunt) Judged() int { return h.judged }

// Skipped returns how many lines gave no event.
func (h *Hunt) Skipped() int { return h.skipped }

// IsComplete reports whether the answer stands on all of the input. If it does not, the user has been told why.
func (h *Hunt) IsComplete() bool { return !h.isIncomplete }

// Run reads the files and folders, and gives visit each event with its findings, in order of time.
// The end of ctx stops only the stage that is running: what was read is still judged, and what was judged stands.
func (h *Hunt) Run(ctx context.Context, names []string, visit func(detect.Event, []detect.Finding) error) error {
	if err := h.readAll(ctx, names); err != nil {
		return err
	}
	if ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx)
	}

	judge := func(e imported.Event) error {
		if ctx.Err() != nil {
			return errInterrupted
		}
		event, findings, err := h.judge(e)
		if err != nil {
			return err
		}
		return visit(event, findings)
	}
	warnings := 0
	warn := func(cause error) {
		warnings++
		if warnings <= mostFaultsNamed {
			h.fail(cause)
		}
	}
	err := h.batch.Each(judge, warn)
	if errors.Is(err, errInterrupted) {
		h.fail(fmt.Errorf("interrupted: only the earliest %d of %d events were judged", h.judged, h.read))
		return nil
	}
	return err
}

// judge runs the rules on an event. It returns the event in the form in which they saw it.
func (h *Hunt) judge(e imported.Event) (detect.Event, []detect.Finding, error) {
	event := e.Shipped
	evaluator := h.evaluatorOf(event.Adapter)

	table := e.Original.Type
	ownRulesReadTable := h.options.HasOwnRules && table != event.Type && evaluator.Names(table)
	if ownRulesReadTable {
		event = e.Original
	}

	h.judged++
	h.coverage.add(event)
	findings, err := evaluator.Evaluate(event)
	return event, findings, err
}

// evaluatorOf returns an instance's evaluator. Each instance counts toward thresholds apart from the others.
func (h *Hunt) evaluatorOf(instance string) *detect.Evaluator {
	evaluator := h.evaluators[instance]
	if evaluator == nil {
		evaluator = detect.NewEvaluator(h.options.Rules)
		evaluator.FalsePositives = h.options.FalsePositives
		evaluator.ShareMemory(h.batch.Instances())
		h.evaluators[instance] = evaluator
	}
	return evaluator
}

func (h *Hunt) say(format string, args ...any) {
	h.options.Say(fmt.Sprintf(format, args...))
}

// fail tells the user of something that makes the answer incomplete.
func (h *Hunt) fail(err error) {
	h.options.Say(err.Error())
	h.isIncomplete = true
}
