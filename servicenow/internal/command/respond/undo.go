package respond

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
)

// maxChanged is how many records are followed of the tables that decide security, and how many of all others.
// So no number of edited tickets can push a backdoor off the list.
const maxChanged = 5000

// undoing follows each changed record to the end of the events.
type undoing struct {
	byKey map[changeKey]*changed
	all   []*changed
	// counts are of the records, and leftOut of the changes for which there was no room.
	counts  map[bool]int // by whether they decide security
	leftOut int
}

type changeKey struct{ instance, what, holder string }

// changed is a record, or a grant by whatever row it is made.
type changed struct {
	// step is the first, or the one that has removed the record.
	step  timeline.Step
	times int
	// isSure means that some step on it is not in doubt.
	isSure                       bool
	wasAdded, isGone, isInactive bool
	columns                      []changedColumn
	// last is the last change of it by anyone.
	last touch
}

type touch struct {
	at        time.Time
	by        string
	isByOther bool
}

type changedColumn struct {
	name        string
	before, now timeline.Value
	isOthersNow bool
}

func (c changedColumn) isRestored() bool {
	return c.before.IsKnown() && c.before.Digest == c.now.Digest
}

func newUndoing() undoing { return undoing{byKey: map[changeKey]*changed{}, counts: map[bool]int{}} }

func keyOf(s *timeline.Step) changeKey {
	switch {
	case s.Kind == timeline.Grant:
		return changeKey{instance: s.Instance, what: s.Given(), holder: strings.ToLower(s.Holder())}
	case s.IsChange() && s.Record() != "":
		return changeKey{instance: s.Instance, what: s.Record()}
	case s.Verb == activity.SubmitForm:
		return changeKey{instance: s.Instance, what: s.What, holder: s.Record()}
	}
	return changeKey{instance: s.Instance, what: s.What}
}

// leavesUnknownTraces is true of a step whose changes may be in no event.
func leavesUnknownTraces(s *timeline.Step) bool {
	isUnloggedSave := s.Kind == timeline.Request && s.Verb == activity.SubmitForm && isOfSecurity(s.Table)
	return s.Kind == timeline.Command || (s.Kind == timeline.Script && !s.IsChange()) || isUnloggedSave ||
		(s.Kind == timeline.Change && s.Verb == activity.ApplyRelease)
}

func isOfSecurity(table string) bool {
	return catalog.TableNamed(catalog.BaseTable(table)).Name != "" || catalog.IsOf(table, catalog.Credentials)
}

func decidesSecurity(s *timeline.Step) bool {
	return s.Kind != timeline.Change || isOfSecurity(s.Table)
}

func (u *undoing) add(s *timeline.Step) {
	if !s.IsChange() && !leavesUnknownTraces(s) {
		return
	}
	key := keyOf(s)
	c := u.byKey[key]
	if c == nil {
		if u.counts[decidesSecurity(s)] == maxChanged {
			u.leftOut++
			return
		}
		u.counts[decidesSecurity(s)]++
		c = &changed{step: *s, wasAdded: s.Verb == activity.Add || s.Verb == activity.Grant}
		u.byKey[key], u.all = c, append(u.all, c)
	}
	if tellsMore := !c.wasAdded && (s.IsRemoval() || s.Danger != ""); tellsMore {
		c.step = *s
	}
	c.times++
	c.isSure = c.isSure || s.Doubt == ""
	c.apply(s, false)
}

func (u *undoing) addOther(s *timeline.Step) {
	if c := u.byKey[keyOf(s)]; c != nil {
		c.apply(s, true)
	}
}

func (c *changed) apply(s *timeline.Step, isByOther bool) {
	const maxColumns = 100
	c.last = touch{at: s.Time, by: s.Actor, isByOther: isByOther}
	c.isGone = s.IsRemoval()
	for _, column := range s.Columns {
		if column.Name == "active" {
			c.isInactive = column.After.Is(false)
		}
		i := slices.IndexFunc(c.columns, func(own changedColumn) bool { return own.name == column.Name })
		switch {
		case i >= 0:
			c.columns[i].now, c.columns[i].isOthersNow = column.After, isByOther
		case !isByOther && len(c.columns) < maxColumns:
			c.columns = append(c.columns, changedColumn{name: column.Name, before: column.Before, now: column.After})
		}
	}
}

// standing returns its status, with the reason unless that is plain.
func (c *changed) standing() (Status, string) {
	lately := stamp(c.last.at) + " by " + cmp.Or(c.last.by, "someone")
	isLeftAsItWas := func(column changedColumn) bool { return !column.isRestored() && !column.isOthersNow }
	areAllRestored := len(c.columns) > 0 && len(c.unrestored()) == 0

	switch {
	case c.step.Kind == timeline.Command:
		return ToCheck, "Examine that host: what the command has changed there is in no event."
	case c.step.Verb == activity.ApplyRelease:
		return ToCheck, "Read what it holds. Backing it out can lose data."
	case c.step.Verb == activity.SubmitForm:
		return ToCheck, "Examine the record: no event shows what was saved."
	case leavesUnknownTraces(&c.step):
		return ToCheck, "Read the script: it can change rows and leave no trace."
	case c.wasAdded && c.isGone, c.step.IsRemoval() && !c.isGone:
		return Done, "Undone at " + lately + "."
	case c.step.IsRemoval():
		return ToDo, ""
	case c.isGone:
		return ToCheck, "It was deleted at " + lately + "."
	case !c.wasAdded && areAllRestored:
		return Done, "Undone at " + lately + "."
	case !c.last.isByOther:
		return ToDo, ""
	case c.wasAdded || slices.ContainsFunc(c.columns, isLeftAsItWas):
		return ToDo, "It was changed again at " + lately + "."
	}
	return ToCheck, "It was changed again at " + lately + ", which may have undone it."
}

func (c *changed) unrestored() []changedColumn {
	return slices.DeleteFunc(slices.Clone(c.columns), changedColumn.isRestored)
}

// undoList has what is still to do first, and of that what decides security. Otherwise it is in order of time.
func (r *Response) undoList() []Item {
	type ranked struct {
		Item
		rank int
	}
	var all []ranked
	for _, c := range r.undoing.all {
		item := r.undoItem(c)
		rank := 2 * slices.Index([]Status{ToDo, ToCheck, Done}, item.Status)
		if !decidesSecurity(&c.step) {
			rank++
		}
		all = append(all, ranked{Item: item, rank: rank})
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })

	var items []Item
	if n := r.undoing.leftOut; n > 0 {
		items = append(items, Item{Status: ToCheck, What: "This list has no room for " + report.Count(n, "more change") + ". The steps have them."})
	}
	for _, one := range all {
		items = append(items, one.Item)
	}
	return items
}

func (r *Response) undoItem(c *changed) Item {
	s := &c.step
	item := Item{What: headlineOf(s, r.namesInstances()), Time: s.Time, Table: s.Table, Record: s.Record(), Link: s.Link}
	isInLog := catalog.TableNamed(s.Table).Log != nil
	isSave := s.IsChange() || s.Verb == activity.SubmitForm
	if isSave && !s.IsRemoval() && !isInLog && s.Record() != "" { // The log of deletions can bring a record back.
		item.Link = r.linkTo(s.Instance, s.Table, s.Record())
	}
	note := func(text string) {
		if text != "" {
			item.Notes = append(item.Notes, text)
		}
	}

	var reason string
	item.Status, reason = c.standing()
	note(reason)
	if item.Status == Done {
		return item
	}
	if isRemovalInDoubt := s.IsRemoval() && s.Doubt != ""; isRemovalInDoubt || !c.isSure {
		item.Status = ToCheck
		note("Uncertain: " + s.Doubt + ".")
	}
	if c.times > 1 {
		note(fmt.Sprintf("It stands for %s.", report.Count(c.times, "step")))
	}
	if !c.wasAdded {
		var withheld []string
		item.Earlier, withheld = earlierValues(s, c.unrestored())
		if len(withheld) > 0 {
			note("Not shown here: the earlier " + listed(withheld, len(withheld)) + ". " + adviceOnEarlier(s, withheld))
		}
	}
	return item
}
