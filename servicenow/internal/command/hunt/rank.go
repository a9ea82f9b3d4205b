package hunt

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"maps"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/spill"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases/judge"
)

// Counts say how much a hunt has written.
type Counts struct{ Findings, Cases int }

// Rank reads the files and folders, and writes their findings. As JSON they come by priority and then by time.
// As text the cases come in that order, each with its findings beneath, and then the findings that are in none.
// It does so even if ctx ends or some files cannot be read. The events outside shown are judged too.
func (h *Hunt) Rank(ctx context.Context, names []string, shown when.Span, w io.Writer, asJSON bool) (Counts, error) {
	// A finding's case is known only at the end, so they all wait until then.
	var waiting spill.Sorter
	defer waiting.Close()
	keep := func(event judge.Judged) error {
		for _, found := range event.Found {
			text, err := json.Marshal(waitingOf(found), lenient)
			if err := cmp.Or(err, waiting.Add(spill.Key{}, text)); err != nil {
				return err
			}
		}
		return nil
	}
	h.onlyCountsIdle = !h.options.HasCustomRules
	if err := h.Run(ctx, names, keep); err != nil {
		return Counts{}, err
	}

	r := ranking{caseOf: h.caseOf, shown: shown, asJSON: asJSON, hasHeading: map[*summary]bool{}}
	defer r.lines.Close()
	if err := cmp.Or(waiting.Each(r.take), r.write(w)); err != nil {
		return Counts{}, err
	}
	h.sayWhatWasMissed()
	return r.counts, nil
}

// waitingFinding is a judge.Found in JSON.
type waitingFinding struct {
	Finding        detect.Finding
	Signal, Series string
	PeriodSeconds  int64
}

func waitingOf(f judge.Found) waitingFinding {
	return waitingFinding{Finding: f.Finding, Signal: f.Signal, Series: f.Series, PeriodSeconds: when.Seconds(f.Period)}
}

func (w waitingFinding) found() judge.Found {
	period := time.Duration(w.PeriodSeconds) * time.Second
	return judge.Found{Finding: w.Finding, Signal: w.Signal, Series: w.Series, Period: period}
}

// ranking takes the findings in order of time, and puts their lines in the order in which they are written.
type ranking struct {
	caseOf  map[string]*summary
	shown   when.Span
	asJSON  bool
	limiter judge.Limiter

	lines      spill.Sorter
	hasHeading map[*summary]bool // under nil, that of the findings which are in no case
	counts     Counts
}

func (r *ranking) take(text []byte) error {
	var waiting waitingFinding
	if err := json.Unmarshal(text, &waiting, lenient); err != nil {
		return err
	}
	found, in := waiting.found(), r.caseOf[waiting.Signal]
	if !r.shown.Has(found.Time) {
		return nil
	}
	if in == nil {
		if !r.allows(found, "") {
			return nil
		}
		return r.add(found.Finding, nil)
	}

	found.Data = maps.Collect(maps.All(found.Data)) // It may be nil.
	found.Data["case"] = in.id
	if r.allows(found, in.id) {
		if err := r.add(found.Finding, in); err != nil {
			return err
		}
	}
	if found.Signal == in.joinedAt {
		return r.add(in.joinedFinding(found.Finding), in)
	}
	return nil
}

// allows counts each case apart, so that one's findings never hide another's.
func (r *ranking) allows(found judge.Found, caseID string) bool {
	return found.Series == "" || r.limiter.Allows(found.Series+" "+caseID, found.Period, found.Time)
}

// add takes a finding, and its case or nil.
func (r *ranking) add(f detect.Finding, in *summary) error {
	r.counts.Findings++
	isFirst := !r.hasHeading[in]
	r.hasHeading[in] = true
	if isFirst && in != nil {
		r.counts.Cases++
	}

	place := spill.Key{-int64(f.Priority), f.Time.UnixMilli()}
	if r.asJSON {
		line, err := jsonLine(f)
		return cmp.Or(err, r.lines.Add(place, line))
	}
	if in == nil {
		const afterAllCases = 1
		return r.lines.Add(spill.Key{afterAllCases, place[0], place[1]}, textLine(f))
	}

	const heading, finding = 0, 1
	ofCase := spill.Key{-int64(in.priority), in.opened, int64(xxhash.Sum64String(in.id)), heading}
	if isFirst {
		if err := r.lines.Add(ofCase, in.heading()); err != nil {
			return err
		}
	}
	ofCase[3], ofCase[4] = finding, f.Time.UnixMilli()
	return r.lines.Add(ofCase, []byte(indent), textLine(f))
}

func (r *ranking) write(w io.Writer) error {
	if !r.asJSON && r.hasHeading[nil] && r.counts.Cases > 0 {
		if err := r.lines.Add(spill.Key{0}, []byte("In no case:\n")); err != nil {
			return err
		}
	}
	buffered := bufio.NewWriter(w)
	err := r.lines.Each(func(line []byte) error {
		_, err := buffered.Write(line)
		return err
	})
	return cmp.Or(err, buffered.Flush())
}
