package assess

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
)

// judge runs every check on the facts. root is the instance's address.
func judge(f *facts, root string) Assessment {
	a := Assessment{
		Instances: []string{root},
		Time:      f.now.UTC().Truncate(time.Second),
	}
	for _, h := range f.holders {
		a.Admins = append(a.Admins, f.describeHolder(h, root))
	}
	for _, c := range checks() {
		for _, one := range c.run(f) {
			a.Findings = append(a.Findings, c.complete(one, root))
		}
	}
	return a
}

// run returns what the check finds, and what kept it from seeing everything. If there is neither, it passes.
func (c check) run(f *facts) []result {
	results := append(c.find(f), c.unmetNeeds(f)...)
	if len(results) > 0 {
		return results
	}
	evidence := "None was found."
	if c.limits != nil {
		evidence = strings.TrimSpace(evidence + " " + c.limits(f))
	}
	return []result{{
		subject:  c.about,
		evidence: evidence,
		status:   Pass,
	}}
}

// unmetNeeds returns an unknown result for each need that is in doubt.
func (c check) unmetNeeds(f *facts) []result {
	if len(c.needs) == 0 {
		return nil
	}
	var results []result
	for _, n := range slices.Concat(c.needs, []need{{topic: countsTopic}}) {
		if d, hasDoubt := f.doubtAbout(n); hasDoubt {
			results = append(results, d.unknown(c.about+" ("+d.table+")"))
		}
	}
	return results
}

// complete makes a finding of a result, by filling in what that leaves to its check.
func (c check) complete(one result, root string) Finding {
	finding := Finding{
		Check:    c.id,
		Kind:     c.kind,
		Status:   cmp.Or(one.status, Fail),
		Severity: cmp.Or(one.severity, c.severity),
		Subject:  strings.TrimSpace(one.subject),
		Evidence: one.evidence,
		Instance: root,
		Table:    one.table,
		ID:       one.id,
	}
	if one.id != "" {
		finding.Link = catalog.Link(root, one.table, one.id)
	}
	switch finding.Status {
	case Fail:
		finding.Fix = cmp.Or(one.fix, c.fix)
		finding.Strength = c.strength
	case Unknown:
		finding.Fix = cmp.Or(one.fix, c.fix)
		finding.Cause = cmp.Or(one.cause, Unread)
	}
	return finding
}

// describeHolder returns an account's entry in the list of those that have a path to admin.
func (f *facts) describeHolder(h *holder, root string) Admin {
	admin := Admin{
		User:            h.name,
		Instance:        root,
		Link:            catalog.Link(root, userTable, h.id),
		Reach:           h.reach().String(),
		IsMachine:       h.isMachine,
		IsDormant:       f.isDormant(h.user),
		LastLogin:       h.lastLogin,
		IsExemptFromMFA: f.holds(h, access.Group, mfaExemptGroup),
		MayWriteScripts: f.holds(h, access.Role, scriptWriterRole),
	}
	if answer := f.canSignIn(h.user); answer != maybe {
		admin.CanSignIn = new(answer == yes)
	}
	for _, w := range h.ways {
		admin.Paths = append(admin.Paths, describeWay(w))
	}
	return admin
}

func describeWay(w way) Path {
	path := Path{
		How:           w.How,
		Until:         w.until,
		State:         w.state,
		IsUnexplained: w.isInherited,
	}
	for _, step := range w.Steps {
		path.Steps = append(path.Steps, Step{Kind: string(step.Kind), Name: step.Name})
	}
	return path
}

// day spells a date, in UTC.
func day(at time.Time) string { return at.UTC().Format(time.DateOnly) }
