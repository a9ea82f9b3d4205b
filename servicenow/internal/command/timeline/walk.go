package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/relay"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases/judge"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// Listener is told of steps in order of time, one at a time. It must copy a step that it keeps.
type Listener struct {
	// Step is told of each that is selected, and then Run of each run of like ones.
	Step func(*Step)
	Run  func(Step) error
	// OtherChange is told of the changes that are not selected, as they may undo one that is.
	OtherChange func(*Step)
}

// Select passes all steps through the stages. It can be called once.
func (all *Steps) Select(sel Selection, to Listener) error {
	for i := range all.edges {
		e := &all.edges[i]
		e.instance = cmp.Or(e.instance, all.onlyInstance())
		e.actor, e.target = all.Known.named(e.actor), all.Known.named(e.target)
	}
	for _, user := range sel.Users {
		all.names.Learn(user)
	}
	last := &selecting{
		Selection: sel.withNames(&all.Known),
		all:       all,
		crediting: newCrediting(all.edges),
		to:        to,
		folder:    folder{visit: to.Run},
	}
	all.edges = nil

	first := newEchoes(newEffects(newPlacing(last)))
	if err := all.each(first.add); err != nil {
		return err
	}
	return first.flush()
}

// each gives visit the steps in order of time. It decodes the next ones meanwhile.
func (all *Steps) each(visit func(*Step) error) error {
	const batchSize = 64
	line := relay.Start(relay.InOrder(func(batch *[]*Step) error {
		for _, s := range *batch {
			if err := visit(s); err != nil {
				return err
			}
		}
		*batch = (*batch)[:0]
		return nil
	}))
	err := all.sorter.Each(func(data []byte) error {
		s := decode(data)
		all.Known.complete(s)
		s.Instance = cmp.Or(s.Instance, all.onlyInstance())
		*line.Current = append(*line.Current, s)
		if len(*line.Current) < batchSize {
			return nil
		}
		return line.Pass()
	})
	return cmp.Or(line.Close(), err)
}

// selecting is the last stage. It credits the steps, and passes on those that are wanted.
type selecting struct {
	Selection
	all       *Steps
	crediting *crediting
	to        Listener
	folder    folder
	limiter   judge.Limiter

	queue      []held
	queueBytes int
}

// held is a step that waits for the end of its impersonation, or behind one that does.
type held struct {
	*Step
	under *impersonation
	// mayBeWanted is false of a change that is held only to keep its place.
	mayBeWanted bool
	// trailDoubt says why it may not be the case's.
	trailDoubt string
}

func (run *selecting) add(s *Step) error {
	isShared := run.all.names.IsShared(s.Actor)
	h := held{Step: s, under: run.crediting.credit(s)}
	switch {
	case isShared:
		s.Doubt = "several accounts' names begin with the 40 characters that the row has"
	case s.ActorID != "" && s.As == "":
		s.Doubt = "the row gives whoever really acted only as the id " + s.ActorID
	}

	h.mayBeWanted, h.trailDoubt = run.follow(s)
	h.mayBeWanted = h.mayBeWanted && run.wants(s, h.under != nil || s.Doubt != "")
	if h.mayBeWanted || s.IsChange() {
		run.queue = append(run.queue, h)
		run.queueBytes += s.Size()
	}
	return run.release(s.Time)
}

func (run *selecting) flush() error {
	endOfTime := time.Unix(1<<40, 0)
	return cmp.Or(run.release(endOfTime), run.folder.flush())
}

// release passes on the steps whose impersonations have ended, as only then is their doubt known.
func (run *selecting) release(now time.Time) error {
	const maxBytesHeld = 32 << 20
	for len(run.queue) > 0 {
		h := run.queue[0]
		isOpen := h.mayBeWanted && h.under != nil && !h.under.to.Before(now)
		if isOpen && run.queueBytes <= maxBytesHeld {
			return nil
		}
		run.queue[0] = held{}
		run.queue = run.queue[1:]
		run.queueBytes -= h.Size()
		if err := run.pass(h); err != nil {
			return err
		}
	}
	return nil
}

func (run *selecting) pass(h held) error {
	s := *h.Step // An earlier stage may still look at a request.
	if h.under != nil {
		s.Doubt = cmp.Or(s.Doubt, h.under.doubt)
	}
	slices.SortFunc(s.Columns, func(a, b Column) int { return cmp.Compare(a.Name, b.Name) }) // A file may have them in any order.
	isOwnStep := s.Kind != "" && !s.isRepeat
	if !h.mayBeWanted || !run.wants(&s, s.Doubt != "") {
		if isOwnStep && s.IsChange() {
			run.to.OtherChange(&s)
		}
		return nil
	}

	s.Doubt = cmp.Or(s.Doubt, h.trailDoubt)
	if isOwnStep {
		s.What = s.words()
		if err := run.tell(&s); err != nil {
			return err
		}
	}
	return run.tellFindings(&s)
}

func (run *selecting) tell(s *Step) error {
	run.to.Step(s)
	return run.folder.add(*s)
}

// tellFindings makes a step of each that is worth one. Several feeds may have raised the same.
func (run *selecting) tellFindings(s *Step) error {
	var told []string // the rules
	var toldOf []rules.Kind
	slices.SortStableFunc(s.findings, func(a, b finding) int { return cmp.Compare(b.priority, a.priority) })
	for _, f := range s.findings {
		kind := run.kindOf(f)
		if kind == "" || slices.Contains(told, f.rule) || !run.limiter.Allows(f.series, f.period, s.Time) {
			continue
		}
		about := rules.SignalOf(f.rule).Kind
		if tellsLess := kind == Signal && slices.Contains(toldOf, about); tellsLess {
			continue
		}
		told, toldOf = append(told, f.rule), append(toldOf, about)

		found := *s
		found.Kind, found.What, found.Priority, found.Bytes = kind, s.titleOf(f), int(f.priority), 0
		found.Records = slices.Clone(s.Records)
		if err := run.tell(&found); err != nil {
			return err
		}
	}
	return nil
}

// kindOf returns "" for a finding that is too weak to show, or that only says again what its step does.
func (run *selecting) kindOf(f finding) string {
	if f.priority >= rules.AlertPriority {
		return Alert
	}
	about := rules.SignalOf(f.rule).Kind
	tellsMore := about != "" && about != rules.Change && about != rules.Account
	if run.Trail != nil && run.Trail.HasSignal(f.signal) && tellsMore {
		return Signal
	}
	return ""
}
