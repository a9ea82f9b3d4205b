package assess

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/servicenow/internal/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// check is one question about an instance.
type check struct {
	id, kind string
	severity adapter.Severity
	about    string // the subject of its finding, if it passes or is unknown
	// tables are those that it needs. A doubt about any of them makes it unknown.
	tables   []string
	strength string // of a sign of intrusion
	fix      string
	find     func(*facts) []found
}

// found is a finding as a check gives it. What it leaves empty is the check's, and its status is then fail.
type found struct {
	subject, evidence string
	table, id         string
	status            adapter.Answer
	severity          adapter.Severity
	fix               string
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

func judge(f *facts, root string) adapter.Assessment {
	a := adapter.Assessment{Instances: []string{root}, Time: f.now.UTC().Truncate(time.Second), Admins: adminsOf(f, root)}
	for _, c := range checks() {
		all := c.find(f)
		for _, table := range c.tables {
			if why := f.doubts[table]; why != "" {
				all = append(all, unknown(c.about+" ("+table+")", table, why))
			}
		}
		if len(all) == 0 {
			all = []found{{subject: c.about, evidence: "None was found.", status: adapter.Passes}}
		}
		for _, one := range all {
			finding := adapter.Weakness{
				Check: c.id, Kind: c.kind, Status: cmp.Or(one.status, adapter.Fails), Severity: cmp.Or(one.severity, c.severity),
				Subject: strings.TrimSpace(one.subject), Evidence: one.evidence, Instance: root, Table: one.table, ID: one.id, Link: linkTo(root, one.table, one.id),
			}
			if finding.Status != adapter.Passes {
				finding.Fix = cmp.Or(one.fix, c.fix)
			}
			if finding.Status == adapter.Fails {
				finding.Strength = c.strength
			}
			a.Findings = append(a.Findings, finding)
		}
	}
	return a
}

func unknown(subject, table, why string) found {
	fix := "Grant this account read access to all rows of " + table + ". lc_adapter setup lists the columns."
	if role := catalog.ReadRole(table); role != "" {
		fix += " The role " + role + " does that on some releases."
	}
	return found{subject: subject, evidence: fmt.Sprintf("%s: %s.", table, why), table: table, status: adapter.IsUnknown, fix: fix}
}

func linkTo(root, table, id string) string {
	if id == "" {
		return ""
	}
	return catalog.Link(root, table, id)
}

func adminsOf(f *facts, root string) (admins []adapter.Admin) {
	for _, h := range f.holders() {
		admin := adapter.Admin{
			User: h.name, Instance: root, Link: linkTo(root, userTable, h.id), Reach: h.reach().String(), CanSignIn: f.canSignIn(h.user),
			IsMachine: h.isMachine, IsDormant: f.isDormant(h.user), LastLogin: h.lastLogin,
			IsExemptFromMFA: f.gets(h, access.Group, mfaExemptGroup), MayWriteScripts: f.gets(h, access.Role, scriptWriterRole),
		}
		for _, w := range h.ways {
			path := adapter.Path{How: w.How, Until: w.until, IsUnexplained: w.isUnexplained}
			for _, step := range w.Steps {
				path.Steps = append(path.Steps, adapter.Step{Kind: string(step.Kind), Name: step.Name})
			}
			admin.Paths = append(admin.Paths, path)
		}
		admins = append(admins, admin)
	}
	return admins
}

func day(at time.Time) string { return at.UTC().Format(time.DateOnly) }
