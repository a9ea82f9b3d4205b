package assess

import (
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func subjectsOf(findings []Finding) []string {
	var names []string
	for _, f := range findings {
		names = append(names, f.Subject)
	}
	return names
}

func TestAddJoinsInstancesAndSortsByStatusThenSeverityThenKind(t *testing.T) {
	var a Assessment
	a.Add(Assessment{
		Instances: []string{"one"},
		Admins:    []Admin{{User: "ann"}},
		Findings: []Finding{
			{Subject: "8", Status: Pass, Severity: Critical, Kind: Intrusion},
			{Subject: "7", Status: Accepted, Severity: Critical, Kind: Intrusion},
			{Subject: "5", Status: Fail, Severity: Low, Kind: Intrusion},
			{Subject: "3", Status: Fail, Severity: High, Kind: Logging},
		},
	})
	a.Add(Assessment{
		Instances: []string{"two"},
		Time:      today,
		Admins:    []Admin{{User: "bob"}},
		Findings: []Finding{
			{Subject: "6", Status: Unknown, Severity: Critical, Kind: Intrusion},
			{Subject: "4", Status: Fail, Severity: High, Kind: Logging},
			{Subject: "2", Status: Fail, Severity: High, Kind: Access},
			{Subject: "1", Status: Fail, Severity: Critical, Kind: Logging},
		},
	})
	expect.Equal(t, "order", subjectsOf(a.Findings), strings.Fields("1 2 3 4 5 6 7 8"))
	expect.Equal(t, "instances", a.Instances, []string{"one", "two"})
	expect.Equal(t, "admins", a.Admins, []Admin{{User: "ann"}, {User: "bob"}})
	expect.Equal(t, "time", a.Time, today)
}

func TestOnlyAFailureOfThatSeverityOrWorseIsAFailure(t *testing.T) {
	a := Assessment{Findings: []Finding{
		{Status: Fail, Severity: Medium},
		{Status: Unknown, Severity: Critical},
		{Status: Accepted, Severity: Critical},
		{Status: Pass, Severity: Critical},
	}}
	for least, want := range map[Severity]bool{Low: true, Medium: true, High: false, Critical: false} {
		expect.Equal(t, string(least), a.HasFailure(least), want)
	}
}

func TestOnlyWhatCouldNotBeReadIsUnchecked(t *testing.T) {
	a := Assessment{Findings: []Finding{
		{Subject: "high", Status: Unknown, Cause: Unread, Severity: High},
		{Subject: "low", Status: Unknown, Cause: Unread, Severity: Low},
		{Subject: "absent", Status: Unknown, Cause: NoTable, Severity: High},
		{Subject: "undocumented", Status: Unknown, Cause: Undocumented, Severity: High},
		{Subject: "accepted", Status: Accepted, Cause: Unread, Severity: High},
	}}
	expect.Equal(t, "from low", subjectsOf(a.Unchecked(Low)), []string{"high", "low"})
	expect.Equal(t, "from high", subjectsOf(a.Unchecked(High)), []string{"high"})
}

func TestMovedChangesEveryAddressAndLeavesTheOriginal(t *testing.T) {
	at := func(root string) Assessment {
		return Assessment{
			Instances: []string{root},
			Time:      today,
			Findings:  []Finding{{Subject: "Ping", Instance: root, Link: root + "/page"}},
			Admins:    []Admin{{User: "ann", Instance: root, Link: root + "/ann"}},
		}
	}
	a := at("https://old.example")
	expect.Equal(t, "moved", a.Moved("old.example", "new.example"), at("https://new.example"))
	expect.Equal(t, "the original", a, at("https://old.example"))
}
