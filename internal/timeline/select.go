package timeline

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// Selection is the steps that are wanted. All that it names must hold.
type Selection struct {
	User, Record string
	Address      netip.Prefix
	From, To     time.Time // To is left out; either may be zero
}

// wants lets a user's timeline have the steps that may be the user's own, although they are credited to an impersonator.
func (sel Selection) wants(s Step) bool {
	if sel.Address.IsValid() {
		if address, err := netip.ParseAddr(s.Address); err != nil || !sel.Address.Contains(address.Unmap()) {
			return false
		}
	}
	isOfRecord := slices.ContainsFunc(s.Records, func(id string) bool { return strings.EqualFold(id, sel.Record) }) || strings.EqualFold(s.Target, sel.Record)
	return (sel.User == "" || strings.EqualFold(s.Actor, sel.User) || strings.EqualFold(s.As, sel.User) && s.Doubt != "") &&
		(sel.Record == "" || isOfRecord) && !s.Time.Before(sel.From) && (sel.To.IsZero() || s.Time.Before(sel.To))
}

// held is a step that waits for the end of its impersonation, or behind one that does.
type held struct {
	Step
	under *impersonation
}

// Select gives each run of like steps to visit, in order of time, and returns their summary. It can be called once.
func (all *Steps) Select(sel Selection, visit func(Step) error) (*Summary, error) {
	const mostHeld = 50_000
	for i := range all.edges {
		all.edges[i].instance = cmp.Or(all.edges[i].instance, all.onlyInstance())
	}
	c := newCrediting(all.edges)
	summary, folder := newSummary(), folder{visit: visit}
	var queue []held
	release := func(now time.Time) error {
		for len(queue) > 0 && (queue[0].under == nil || queue[0].under.to.Before(now) || len(queue) > mostHeld) {
			s := queue[0].Step
			if under := queue[0].under; under != nil {
				s.Doubt = under.doubt
			}
			if queue = queue[1:]; sel.wants(s) {
				summary.add(s)
				if err := folder.add(s); err != nil {
					return err
				}
			}
		}
		return nil
	}
	err := all.ranking.Each(func(text []byte) error {
		s := decode(text)
		s.Instance = cmp.Or(s.Instance, all.onlyInstance())
		under := c.credit(&s)
		maybe := s
		if under != nil {
			maybe.Doubt = "perhaps"
		}
		if sel.wants(maybe) {
			queue = append(queue, held{s, under})
		}
		return release(s.Time)
	})
	return summary, cmp.Or(err, release(time.Unix(1<<40, 0)), folder.flush())
}

// folder makes one step of a run of like ones.
type folder struct {
	visit func(Step) error
	run   Step
}

func (f *folder) add(s Step) error {
	const longestPause, mostRecords = 30 * time.Minute, 1000
	r := &f.run
	isLike := r.What == s.What && r.Kind == s.Kind && r.Actor == s.Actor && r.As == s.As && r.Instance == s.Instance && r.Address == s.Address && r.Doubt == s.Doubt
	if !isLike || s.Time.Sub(cmp.Or(r.Until, r.Time)) > longestPause || len(r.Records) >= mostRecords {
		err := f.flush()
		f.run = s
		return err
	}
	r.Count, r.Bytes, r.Until = r.Count+1, r.Bytes+s.Bytes, s.Time
	if len(s.Records) > 0 && !slices.Contains(r.Records, s.Records[0]) {
		r.Records = append(r.Records, strings.Clone(s.Records[0]))
	}
	return nil
}

func (f *folder) flush() error {
	if f.run.Count == 0 {
		return nil
	}
	return f.visit(f.run)
}
