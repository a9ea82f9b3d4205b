package assess

import (
	"slices"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func newSubjects(a Assessment) []string {
	return subjectsOf(slices.DeleteFunc(slices.Clone(a.Findings), func(f Finding) bool { return !f.IsNew }))
}

func TestSinceTellsWhatIsNewAndWhatWasFixed(t *testing.T) {
	about := func(subject, id string, status Status, cause Cause) Finding {
		return Finding{
			Instance: "one",
			Check:    "c",
			Kind:     Exposure,
			Subject:  subject,
			ID:       id,
			Status:   status,
			Cause:    cause,
		}
	}
	changed := func(f Finding, change func(*Finding)) Finding {
		change(&f)
		return f
	}
	var (
		fails       = about("Ping", "1", Fail, "")
		passes      = about("Ping", "1", Pass, "")
		accepted    = about("Ping", "1", Accepted, "")
		unknown     = about("Ping", "1", Unknown, Unread)
		renamed     = about("Pong", "1", Fail, "")
		namesake    = about("Ping", "2", Fail, "")
		oneRole     = about("itil", "", Fail, "")
		otherRole   = about("asset", "", Fail, "")
		unreadRow   = about("Other", "2", Unknown, Unread)
		unreadTable = about("pages (sp_page)", "", Unknown, Unread)
		absentTable = about("pages (sp_page)", "", Unknown, NoTable)
		noneFound   = about("pages", "", Pass, "")

		unreadByAnother = changed(unreadTable, func(f *Finding) { f.Check = "d" })
		elsewhere       = changed(fails, func(f *Finding) { f.Instance = "two" })
		setting         = changed(fails, func(f *Finding) { f.Kind = Setting })
		absentSetting   = changed(setting, func(f *Finding) { f.ID = "" })
		logging         = changed(fails, func(f *Finding) { f.Kind = Logging })
		absentLogging   = changed(logging, func(f *Finding) { f.ID = "" })
	)
	type list = []Finding
	cases := []struct {
		name           string
		before, now    list
		isNew, isFixed bool
	}{
		{name: "still fails", before: list{fails}, now: list{fails}},
		{name: "appears", now: list{fails}, isNew: true},
		{name: "passed before", before: list{passes}, now: list{fails}, isNew: true},
		{name: "its exception has ended", before: list{accepted}, now: list{fails}, isNew: true},
		{name: "is gone", before: list{fails}, now: list{noneFound}, isFixed: true},
		{name: "was accepted, and is gone", before: list{accepted}, now: list{noneFound}},
		{name: "passes", before: list{fails}, now: list{passes, unreadTable}, isFixed: true},
		{name: "is accepted", before: list{fails}, now: list{accepted}},
		{name: "is unknown", before: list{fails}, now: list{unknown}},
		{name: "is renamed", before: list{fails}, now: list{renamed}},
		{name: "gives way to a namesake", before: list{fails}, now: list{namesake}, isNew: true, isFixed: true},
		{name: "has no row, and another appears", before: list{oneRole}, now: list{oneRole, otherRole}, isNew: true},
		{name: "a setting gets a row", before: list{absentSetting}, now: list{setting}},
		{name: "an audit setting gets a row", before: list{absentLogging}, now: list{logging}},
		{name: "its table is unread", before: list{fails, unreadTable}, now: list{unreadTable}},
		{name: "its table has vanished", before: list{fails}, now: list{absentTable}},
		{name: "a table is absent both times", before: list{fails, absentTable}, now: list{absentTable}, isFixed: true},
		{name: "another row is unread", before: list{fails}, now: list{unreadRow}, isFixed: true},
		{name: "another check is in doubt", before: list{fails}, now: list{unreadByAnother}, isFixed: true},
		{name: "failed on an instance that was left out", before: list{elsewhere}, now: list{fails}, isNew: true},
	}
	for _, c := range cases {
		a := Assessment{Instances: []string{"one"}, Findings: c.now}
		a.Since(Assessment{Time: today, Findings: c.before})
		expect.Equal(t, c.name+": new", len(newSubjects(a)) > 0, c.isNew)
		expect.Equal(t, c.name+": fixed", len(a.Fixed) > 0, c.isFixed)
		expect.Equal(t, c.name+": since", a.Earlier, today)
	}
}

func TestAnAccountIsNewIfItHadNoPathOrHasBecomeAnAdministrator(t *testing.T) {
	isNew := func(before Admin, reach string) bool {
		a := Assessment{Admins: []Admin{{Link: "ann", Reach: reach}}}
		a.Since(Assessment{Admins: []Admin{before}})
		return a.Admins[0].IsNew
	}
	expect.Equal(t, "had no path", isNew(Admin{Link: "bob", Reach: "likely"}, "likely"), true)
	expect.Equal(t, "raised", isNew(Admin{Link: "ann", Reach: "equivalent"}, "admin"), true)
	expect.Equal(t, "still an administrator", isNew(Admin{Link: "ann", Reach: "admin"}, "admin"), false)
	expect.Equal(t, "still has a path", isNew(Admin{Link: "ann", Reach: "likely"}, "likely"), false)
	expect.Equal(t, "lowered", isNew(Admin{Link: "ann", Reach: "admin"}, "likely"), false)
}

func TestAnAdministratorsTokenThroughASecondClientIsNew(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		annWithTokens("admin", nil, validFor(9*when.Day))(b)
		ann := userID(b, "ann")
		client := add(b, clientTable, with(mobileClient, sim.Row{"name": "Sync", "user": ann}))
		before := assess(b)

		add(b, tokenTable, with(validFor(9*when.Day), sim.Row{"user": ann, "peer": client}))
		b.Instance.EditSilently(clientTable, client, sim.Row{"name": "Renamed"})
		after := assess(b)
		after.Since(before)
		expect.Equal(b, "new", newSubjects(after), []string{"ann through Renamed"})
	})
}

func TestARenamedAccountIsNotNew(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		user := addHolder(b, "ann", "import_admin", nil)
		before := assess(b)
		b.Instance.EditSilently(userTable, user, sim.Row{"user_name": "anna"})
		after := assess(b)
		after.Since(before)
		expect.Equal(b, "its finding", verdictOn(after, "path-to-admin", "anna"), "fail medium")
		expect.Equal(b, "new", newSubjects(after), nil)
	})
}
