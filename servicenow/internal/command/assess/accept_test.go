package assess

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/exception"
)

func TestAnExceptionHoldsToTheEndOfItsLastDay(t *testing.T) {
	path := filepath.Join(t.TempDir(), "exceptions.yaml")
	text := "\uFEFFexceptions:\r\n  - {rule: public-page, subject: Ping, until: 2027-03-31, reason: agreed}\r\n"
	expect.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	exceptions, err := exception.Load(path, exception.IDs{Checks: CheckIDs()})
	expect.NoError(t, err)
	lastDay := time.Date(2027, 3, 31, 23, 0, 0, 0, time.UTC)
	for at, want := range map[time.Time]Status{lastDay: Accepted, lastDay.Add(time.Hour): Fail} {
		a := Assessment{Time: at, Findings: []Finding{
			{Check: "public-page", Subject: "Ping", Status: Fail},
			{Check: "public-page", Subject: "Ping 2", Status: Fail},
		}}
		Accept(&a, exceptions)
		expect.Equal(t, at.String(), []Status{a.Findings[0].Status, a.Findings[1].Status}, []Status{want, Fail})
	}
}

func TestAnExceptionAcceptsOnlyWhatItNames(t *testing.T) {
	const check = "public-page"
	page := Finding{Check: check, Subject: "Ping", Status: Fail, Table: "sp_page", ID: "1"}
	passed := Finding{Check: check, Subject: "public pages", Status: Pass}
	unreadTable := Finding{Check: check, Subject: "pages (sp_page)", Status: Unknown, Cause: Unread, Table: "sp_page"}
	unreadRow := Finding{Check: check, Subject: "Ping", Status: Unknown, Cause: Unread, Table: "sp_page", ID: "1"}
	withoutRow := Finding{Check: check, Subject: "Ping", Status: Fail, Table: "sp_page"}

	cases := []struct {
		name          string
		finding       Finding
		rule, subject string
		want          Status
		isStray       bool
	}{
		{name: "by its subject", finding: page, rule: check, subject: "Ping", want: Accepted},
		{name: "by its row", finding: page, rule: check, subject: "1", want: Accepted},
		{name: "by its check alone", finding: page, rule: check, want: Accepted},
		{name: "another subject", finding: page, rule: check, subject: "Pin", want: Fail, isStray: true},
		{name: "another check", finding: page, rule: "public-widget", subject: "Ping", want: Fail},
		{name: "a pass", finding: passed, rule: check, want: Pass},
		{name: "an unread table", finding: unreadTable, rule: check, subject: "sp_page", want: Accepted},
		{name: "another table", finding: unreadTable, rule: check, subject: "sys_public", want: Unknown, isStray: true},
		{name: "a row's table", finding: unreadRow, rule: check, subject: "sp_page", want: Unknown, isStray: true},
		{name: "a failure's table", finding: withoutRow, rule: check, subject: "sp_page", want: Fail, isStray: true},
	}
	for _, c := range cases {
		a := Assessment{Time: today, Findings: []Finding{c.finding}}
		strays := Accept(&a, []exception.Exception{{Rule: c.rule, Subject: c.subject, Reason: "agreed"}})
		expect.Equal(t, c.name, a.Findings[0].Status, c.want)
		expect.Equal(t, c.name+" has the reason", a.Findings[0].Reason == "agreed", c.want == Accepted)
		expect.Equal(t, c.name+" is a stray", len(strays) == 1, c.isStray)
	}
}

func TestAFindingSaysThatItsExceptionHasEndedUnlessAnotherIsInForce(t *testing.T) {
	const check = "public-page"
	ended := exception.Exception{Rule: check, Until: today}
	renewed := exception.Exception{Rule: check, From: today}
	future := exception.Exception{Rule: check, From: today.Add(time.Second)}

	outcome := func(exceptions ...exception.Exception) string {
		a := Assessment{Time: today, Findings: []Finding{{Check: check, Status: Fail, Evidence: "Open."}}}
		Accept(&a, exceptions)
		return string(a.Findings[0].Status) + ": " + a.Findings[0].Evidence
	}
	expect.Equal(t, "not yet begun", outcome(future), "fail: Open.")
	expect.Equal(t, "ended twice", outcome(ended, ended), "fail: Open. Its exception has ended.")
	expect.Equal(t, "renewed", outcome(ended, renewed), "accepted: Open.")
}
