package assess

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
)

// check is one question about an instance.
type check struct {
	id, kind string
	// severity is that of its worst possible finding, and so that of not being able to make the check.
	severity Severity
	strength string // of a sign of intrusion
	about    string // the subject of its finding, if it passes or is unknown
	// needs is all that could hide one of its findings, or make one look less severe.
	needs []need
	fix   string
	find  func(*facts) []found
	// limits, if set, says what a pass leaves out.
	limits func(*facts) string
}

// found is a finding as a check gives it. What it leaves empty is the check's, and its status is then fail.
type found struct {
	subject, evidence string
	table, id         string
	status            Answer
	cause             Cause // of an unknown status
	severity          Severity
	fix               string
}

func ofKind(kind string, checks []check) []check {
	for i := range checks {
		checks[i].kind = kind
	}
	return checks
}

func checks() []check {
	return slices.Concat(intrusionChecks(), accessChecks, exposureChecks, settingChecks, loggingChecks)
}

// CheckIDs returns the ids that exceptions may name.
func CheckIDs() (ids []string) {
	for _, c := range checks() {
		ids = append(ids, c.id)
	}
	return ids
}

func judge(f *facts, root string) Assessment {
	a := Assessment{Instances: []string{root}, Time: f.now.UTC().Truncate(time.Second), Admins: adminsOf(f, root)}
	for _, c := range checks() {
		for _, one := range c.run(f) {
			a.Findings = append(a.Findings, c.complete(one, root))
		}
	}
	return a
}

// run returns what the check finds, and an unknown finding for each need that is in doubt. Otherwise it passes.
func (c check) run(f *facts) []found {
	all := c.find(f)
	needs := c.needs
	if len(needs) > 0 {
		needs = append(slices.Clone(needs), need{topic: countsTopic})
	}
	for _, n := range needs {
		if d, hasDoubt := f.doubtAbout(n); hasDoubt {
			all = append(all, d.unknown(c.about+" ("+d.table+")"))
		}
	}
	if len(all) > 0 {
		return all
	}
	evidence := "None was found."
	if c.limits != nil {
		evidence = strings.TrimSpace(evidence + " " + c.limits(f))
	}
	return []found{{subject: c.about, evidence: evidence, status: Passes}}
}

// complete fills in what a finding leaves to its check.
func (c check) complete(one found, root string) Weakness {
	finding := Weakness{
		Check:    c.id,
		Kind:     c.kind,
		Status:   cmp.Or(one.status, Fails),
		Severity: cmp.Or(one.severity, c.severity),
		Subject:  strings.TrimSpace(one.subject),
		Evidence: one.evidence,
		Instance: root,
		Table:    one.table,
		ID:       one.id,
		Link:     linkTo(root, one.table, one.id),
	}
	if finding.Status != Passes {
		finding.Fix = cmp.Or(one.fix, c.fix)
	}
	switch finding.Status {
	case Fails:
		finding.Strength = c.strength
	case IsUnknown:
		finding.Cause = cmp.Or(one.cause, Unread)
	}
	return finding
}

func linkTo(root, table, id string) string {
	if id == "" {
		return ""
	}
	return catalog.Link(root, table, id)
}

func adminsOf(f *facts, root string) (admins []Admin) {
	for _, h := range f.holders {
		admin := Admin{
			User:            h.name,
			Instance:        root,
			Link:            linkTo(root, userTable, h.id),
			Reach:           h.reach().String(),
			IsMachine:       h.isMachine,
			IsDormant:       f.isDormant(h.user),
			LastLogin:       h.lastLogin,
			IsExemptFromMFA: f.gets(h, access.Group, mfaExemptGroup),
			MayWriteScripts: f.gets(h, access.Role, scriptWriterRole),
		}
		if answer := f.canSignIn(h.user); answer != maybe {
			admin.CanSignIn = new(answer == yes)
		}
		for _, w := range h.ways {
			path := Path{How: w.How, Until: w.until, State: w.state, IsUnexplained: w.isInherited}
			for _, step := range w.Steps {
				path.Steps = append(path.Steps, Step{Kind: string(step.Kind), Name: step.Name})
			}
			admin.Paths = append(admin.Paths, path)
		}
		admins = append(admins, admin)
	}
	return admins
}

func day(at time.Time) string { return at.UTC().Format(time.DateOnly) }
