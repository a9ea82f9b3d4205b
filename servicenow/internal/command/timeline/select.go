package timeline

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
)

// Selection is the steps that are wanted. A step must match one item of each list that is not empty.
type Selection struct {
	Users, Records []string
	Addresses      []netip.Prefix
	From, To       time.Time // To is left out; either may be zero
}

func (sel Selection) wants(s Step) bool {
	isInRange := !s.Time.Before(sel.From) && (sel.To.IsZero() || s.Time.Before(sel.To))
	return isInRange &&
		matchesAny(sel.Users, s.isOf) &&
		matchesAny(sel.Records, s.isOn) &&
		matchesAny(sel.Addresses, s.isFrom)
}

// matchesAny is true of an empty list.
func matchesAny[T any](wanted []T, matches func(T) bool) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, matches)
}

// isOf is also true of a step that may be the user's own, although it is credited to an impersonator.
func (s Step) isOf(user string) bool {
	mayBeOwn := s.Doubt != "" && username.MayBeSame(s.As, user)
	return mayBeOwn || username.MayBeSame(s.Actor, user) || strings.EqualFold(s.ActorID, user)
}

func (s Step) isOn(record string) bool {
	isRecord := func(id string) bool { return strings.EqualFold(id, record) }
	return slices.ContainsFunc(s.Records, isRecord) || username.MayBeSame(s.Target, record)
}

func (s Step) isFrom(network netip.Prefix) bool {
	address, err := netip.ParseAddr(s.Address)
	return err == nil && network.Contains(address.Unmap())
}

// held is a step that waits for the end of its impersonation, or behind one that does.
type held struct {
	Step
	under *impersonation
}

// selecting is one run of Select.
type selecting struct {
	Selection
	summary    *Summary
	folder     folder
	queue      []held
	queueBytes int
}

// Select gives each run of like steps to visit, in order of time, and returns their summary. It can be called once.
func (all *Steps) Select(sel Selection, visit func(Step) error) (*Summary, error) {
	for i := range all.edges {
		all.edges[i].instance = cmp.Or(all.edges[i].instance, all.onlyInstance())
	}
	for _, user := range sel.Users {
		all.names.Learn(user)
	}
	c := newCrediting(all.edges)
	all.edges = nil

	run := selecting{Selection: sel, summary: newSummary(), folder: folder{visit: visit}}
	err := all.sorter.Each(func(data []byte) error {
		s := decode(data)
		s.Instance = cmp.Or(s.Instance, all.onlyInstance())
		isShared := all.names.IsShared(s.Actor)
		under := c.credit(&s)
		switch {
		case isShared:
			s.Doubt = "several accounts' names begin with the 40 characters that the row has"
		case s.ActorID != "" && s.As == "":
			s.Doubt = "the row gives whoever really acted only as the id " + s.ActorID
		}
		run.hold(s, under)
		return run.release(s.Time)
	})
	endOfTime := time.Unix(1<<40, 0)
	return run.summary, cmp.Or(err, run.release(endOfTime), run.folder.flush())
}

// hold keeps a step that may turn out to be wanted.
func (run *selecting) hold(s Step, under *impersonation) {
	maybe := s
	if under != nil {
		maybe.Doubt = "perhaps"
	}
	if run.wants(maybe) {
		run.queue = append(run.queue, held{Step: s, under: under})
		run.queueBytes += s.Size()
	}
}

// release passes on the steps whose impersonations have ended, as only then is their doubt known.
func (run *selecting) release(now time.Time) error {
	const maxBytesHeld = 32 << 20
	for len(run.queue) > 0 {
		s, under := run.queue[0].Step, run.queue[0].under
		isOpen := under != nil && !under.to.Before(now)
		if isOpen && run.queueBytes <= maxBytesHeld {
			return nil
		}
		run.queue[0] = held{}
		run.queue = run.queue[1:]
		run.queueBytes -= s.Size()

		if under != nil {
			s.Doubt = cmp.Or(s.Doubt, under.doubt)
		}
		if !run.wants(s) {
			continue
		}
		run.summary.add(s)
		if err := run.folder.add(s); err != nil {
			return err
		}
	}
	return nil
}
