package timeline

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
)

// Selection is the steps that are wanted. A step must match one item of each list that is not empty.
type Selection struct {
	Users, Records []string
	Addresses      []netip.Prefix
	when.Span
	// Trail, unless it is nil, is that of the case whose steps are wanted. Instance is then the case's.
	Trail    *cases.Trail
	Instance string
}

// withNames returns the selection with the names of the ids in it, as most steps have only a name.
func (sel Selection) withNames(known *Known) Selection {
	add := func(texts []string) []string {
		all := slices.Clone(texts)
		for _, id := range texts {
			if name := known.parties[strings.ToLower(id)].name; name != "" {
				all = append(all, name)
			}
		}
		return all
	}
	sel.Users, sel.Records = add(sel.Users), add(sel.Records)
	return sel
}

// wants takes a step that may be the real user's, if isInDoubt.
func (sel Selection) wants(s *Step, isInDoubt bool) bool {
	isOf := func(user string) bool {
		mayBeOwn := isInDoubt && username.MayBeSame(s.As, user)
		return mayBeOwn || username.MayBeSame(s.Actor, user) || strings.EqualFold(s.ActorID, user)
	}
	return sel.Has(s.Time) && matchesAny(sel.Users, isOf) && matchesAny(sel.Records, s.isOn) && matchesAny(sel.Addresses, s.isFrom)
}

// matchesAny is true of an empty list.
func matchesAny[T any](wanted []T, matches func(T) bool) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, matches)
}

func (s *Step) isOn(record string) bool {
	isRecord := func(id string) bool { return strings.EqualFold(id, record) }
	return slices.ContainsFunc(s.Records, isRecord) ||
		username.MayBeSame(s.Target, record) ||
		(s.Table == APIKeys && strings.EqualFold(s.Subject, record)) ||
		(s.Kind == Grant && (strings.EqualFold(s.Role, record) || strings.EqualFold(s.Group, record)))
}

func (s *Step) isFrom(network netip.Prefix) bool {
	address, err := netip.ParseAddr(s.Address)
	return err == nil && network.Contains(address.Unmap())
}

// follow reports whether a step is on the trail, if there is one. If it only may be, it says why it may not.
func (sel Selection) follow(s *Step) (belongs bool, doubt string) {
	if sel.Trail == nil {
		return true, ""
	}
	if sel.Instance != "" && s.Instance != sel.Instance {
		return false, ""
	}
	act := cases.Act{
		Time:      s.Time.Unix(),
		Actor:     s.Actor,
		As:        s.As,
		Place:     s.place(),
		Rival:     s.rival,
		Signals:   s.signals,
		IsChange:  s.IsChange(),
		IsRemoval: s.IsRemoval(),
		RunsCode:  s.RunsCode,
	}
	if s.Verb.IsFailure() {
		act.Actor = catalog.Guest
	}
	if act.Handover = s.Handover(); act.Handover != "" {
		act.Account = s.Target
	}
	return sel.Trail.Follow(act)
}
