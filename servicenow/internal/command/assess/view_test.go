package assess

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// blocksOf returns a document's blocks of one type.
func blocksOf[T report.Block](d report.Document) []T {
	var all []T
	for _, block := range d.Blocks {
		if one, isOfType := block.(T); isOfType {
			all = append(all, one)
		}
	}
	return all
}

func textOf(t *testing.T, d report.Document) string {
	var text strings.Builder
	expect.NoError(t, report.WriteText(&text, d))
	return text.String()
}

func pathTo(role string) []Path {
	return []Path{{Steps: []Step{{Kind: "role", Name: role}}, How: "does much"}}
}

// sample has one finding of each status, one that was fixed, and an account of each extreme of reach.
func sample() Assessment {
	long := strings.Repeat("x", 120)
	return Assessment{
		Instances: []string{"one"},
		Time:      today,
		Earlier:   today.AddDate(0, 0, -7),
		Findings: []Finding{
			{Check: "public-page", Kind: Exposure, Status: Fail, Severity: Low, Subject: long, IsNew: true},
			{Check: "public-acl", Kind: Exposure, Status: Unknown, Severity: High},
			{Check: "machine-admin", Kind: Access, Status: Accepted, Severity: High},
			{Check: "backdated-row", Kind: Intrusion, Status: Pass, Severity: Critical},
		},
		Fixed: []Finding{{Subject: "Ping"}, {Subject: "Pong"}},
		Admins: []Admin{
			{User: "ann", Reach: "admin", Paths: pathTo("admin")},
			{User: "bob", Reach: "common", Paths: pathTo("sn_cmdb_editor")},
		},
	}
}

func TestTheShortReportGivesWhatToDoFirstAndTheCounts(t *testing.T) {
	d := Text(sample(), false)
	expect.Equal(t, "title", d.Title, "Assessment of one, 2026-06-01")
	expect.Equal(t, "sections", blocksOf[report.Heading](d), nil)
	expect.Equal(t, "the width of a line", utf8.RuneCountInString(blocksOf[report.Lines](d)[0][0].Text), 110)
	expect.Equal(t, "counts", blocksOf[report.Table](d)[0].Rows, [][]string{
		{"intrusion", "0", "0", "0", "1"},
		{"access", "0", "0", "1", "0"},
		{"exposure", "1", "1", "0", "0"},
		{"setting", "0", "0", "0", "0"},
		{"logging", "0", "0", "0", "0"},
	})
	expect.Text(t, "the titles", textOf(t, d), `KIND +FAIL +UNKNOWN +ACCEPTED +PASS`)
	expect.Text(t, "the last words", blocksOf[report.Paragraph](d)[0].Text,
		`^Since 2026-05-25: 1 new failure, 2 fixed, and 0 new paths to admin\. --verbose`)
	expect.Text(t, "without an earlier one", blocksOf[report.Paragraph](Text(Assessment{}, false))[0].Text, "^--verbose")
}

func TestTheVerboseReportGivesEveryFindingAndPath(t *testing.T) {
	d := Text(sample(), true)
	expect.Equal(t, "sections", blocksOf[report.Heading](d), []report.Heading{"Findings", "Fixed", "Paths to admin"})
	expect.Text(t, "the summary", textOf(t, d), "(?s)No sign of intrusion.*KIND.*Since 2026-05-25")
	expect.Equal(t, "findings", len(blocksOf[report.Cards](d)[0].Cards), 4)
	expect.Equal(t, "paths", len(blocksOf[report.Chains](d)[0]), 2)
}

func TestThePageCountsCommonPathsAndAtFirstShowsWhatIsOpen(t *testing.T) {
	a := sample()
	d := Page(a)
	sections := []report.Heading{"What to do first", "Paths to admin", "Fixed", "Findings", "How to read this"}
	expect.Equal(t, "sections", blocksOf[report.Heading](d), sections)
	expect.Equal(t, "paths", len(blocksOf[report.Chains](d)[0]), 1)
	expect.Text(t, "the summary", textOf(t, d), "(?s)No sign of intrusion.*KIND.*Since 2026-05-25")
	expect.Text(t, "the rest", textOf(t, d), `(?s)1 account more .*only read from the instance`)

	var ticked []string
	for _, filter := range blocksOf[report.Cards](d)[1].Filters {
		if filter.IsOn {
			ticked = append(ticked, filter.Tag)
		}
	}
	const want = "fail unknown critical high medium low intrusion access exposure setting logging"
	expect.Equal(t, "ticked", ticked, strings.Fields(want))

	a.Admins = a.Admins[:1]
	expect.Equal(t, "a count without common paths", strings.Contains(textOf(t, Page(a)), "fulfillers"), false)
}

func TestEachCellOfTheSpreadsheetIsUnderItsTitle(t *testing.T) {
	table := Lines(Assessment{Findings: []Finding{{
		Instance: "instance",
		Check:    "check",
		Kind:     "kind",
		Status:   "status",
		Severity: "severity",
		Subject:  "subject",
		Evidence: "evidence",
		Fix:      "fix",
		Strength: "strength",
		Reason:   "reason",
		IsNew:    true,
		Link:     "link",
		Cause:    "cause",
	}}})
	var want []string
	for _, column := range table.Columns {
		want = append(want, strings.Replace(column.Title, "new", "true", 1))
	}
	expect.Equal(t, "cells", table.Rows, [][]string{want})
}

func TestTheVerdictIsGoodOnlyIfAllWasReadAndNothingIsSerious(t *testing.T) {
	sign := Finding{Kind: Intrusion, Status: Fail, Severity: Low}
	unread := Finding{Kind: Intrusion, Status: Unknown, Cause: Unread}
	serious := Finding{Kind: Access, Status: Fail, Severity: High}
	weak := Finding{Kind: Intrusion, Status: Fail, Severity: High, Strength: Weak}
	lesser := []Finding{
		{Kind: Access, Status: Fail, Severity: Medium},
		{Kind: Access, Status: Unknown, Cause: Unread},
		{Kind: Intrusion, Status: Unknown, Cause: NoTable},
		{Kind: Intrusion, Status: Accepted, Severity: Critical},
	}
	for want, findings := range map[string][]Finding{
		"bad: 1 sign of intrusion":                                    {sign, weak, unread, serious},
		"caution: No clear sign of intrusion":                         {weak},
		"caution: No clear sign of intrusion, but serious weaknesses": {weak, serious},
		"caution: No sign of intrusion in what could be read":         {unread, serious},
		"caution: No sign of intrusion, but serious weaknesses":       {serious},
		"good: No sign of intrusion":                                  lesser,
	} {
		verdict := blocksOf[report.Verdict](Text(Assessment{Findings: findings}, false))[0]
		expect.Equal(t, "verdict", string(verdict.Tone)+": "+verdict.Word, want)
	}
}

func TestTheVerdictCountsThoseWhoMaySignInAndSaysIfThereMayBeMore(t *testing.T) {
	a := Assessment{
		Admins: []Admin{
			{Reach: "admin", CanSignIn: new(true)},
			{Reach: "admin"},
			{Reach: "admin", CanSignIn: new(false)},
			{Reach: "likely", CanSignIn: new(true)},
			{Reach: "likely", CanSignIn: new(false)},
		},
		Findings: []Finding{
			{Kind: Setting, Cause: Unread, Table: "sys_properties"},
			{Kind: Logging, Cause: Unread, Table: "sysevent"},
			{Kind: Access, Cause: NoTable, Table: "absent"},
			{Kind: Intrusion, Cause: Unread, Table: "sys_script", ID: "1"},
		},
	}
	const counts = "2 administrators, and 1 other account with a path to admin."
	expect.Equal(t, "with all tables", verdictOf(a).Text, counts)

	for _, table := range []string{"sys_user", "sys_user", "sp_page"} {
		a.Findings = append(a.Findings, Finding{Kind: Access, Cause: Unread, Table: table})
	}
	const gaps = " 2 tables could not be read in full, such as sys_user."
	expect.Equal(t, "without some", verdictOf(a).Text, "At least "+counts+gaps)
}

func TestWhatToDoFirstHasALineForEachCheckWithTheNewOnesOnTop(t *testing.T) {
	var a Assessment
	fail := func(check string, severity Severity, isNew bool, subjects ...string) {
		for _, subject := range subjects {
			f := Finding{Check: check, Status: Fail, Severity: severity, IsNew: isNew, Subject: subject}
			a.Findings = append(a.Findings, f)
		}
	}
	a.Findings = []Finding{{Check: "public-acl", Status: Unknown}}
	fail("dormant-admin", High, false, "a", "b", "c", "d")
	fail("dormant-admin", Medium, false, "e", "f", "g")
	fail("dormant-admin", Medium, true, "h", "i")
	for _, id := range CheckIDs()[:10] {
		fail(id, Low, false, "j")
	}
	lines := firstThings(a)
	expect.Equal(t, "lines", len(lines), 10)
	expect.Equal(t, "the first", lines[:4], report.Lines{
		{Label: "medium", Text: "New: Lock the dormant account that leads to admin (2 of them): h, i"},
		{Label: "high", Text: "Lock the dormant account that leads to admin (4 of them): a, b, c, …"},
		{Label: "medium", Text: "Lock the dormant account that leads to admin (3 of them): e, f, g"},
		{Label: "low", Text: "Find out who back-dated the record: j"},
	})
}

func TestACardShowsHowBadAFindingIsAndWhatComesNext(t *testing.T) {
	f := Finding{
		Check:    "backdated-row",
		Kind:     Intrusion,
		Status:   Fail,
		Severity: High,
		Strength: Strong,
		Subject:  "ann",
		Evidence: "It is young.",
		Fix:      "Ask.",
		IsNew:    true,
		Instance: "two",
		Link:     "two/ann",
	}
	twoInstances := Assessment{Instances: []string{"one", "two"}}
	expect.Equal(t, "a failure", cardsOf(twoInstances, []Finding{f}).Cards, []report.Card{{
		Tone:   report.Bad,
		Label:  "high",
		Title:  "ann (on two)",
		Series: "findings of backdated-row",
		Aside:  "intrusion, backdated-row, a strong sign, new",
		Text:   "It is young.",
		Link:   "two/ann",
		Next:   report.Line{Label: "Fix", Text: "Ask."},
		Tags:   []string{"fail", "high", "intrusion"},
	}})

	for want, f := range map[string]Finding{
		"caution medium [access, c] {Fix Ask.}":       {Status: Fail, Severity: Medium, Fix: "Ask."},
		"neutral unknown [access, c] {Fix Ask.}":      {Status: Unknown, Severity: High, Fix: "Ask."},
		"good accepted [access, c] {Accepted agreed}": {Status: Accepted, Severity: High, Fix: "Ask.", Reason: "agreed"},
		"good pass [access, c] { }":                   {Status: Pass, Severity: High},
	} {
		f.Kind, f.Check = Access, "c"
		card := cardsOf(sample(), []Finding{f}).Cards[0]
		expect.Equal(t, "a card", fmt.Sprintf("%s %s [%s] %v", card.Tone, card.Label, card.Aside, card.Next), want)
	}
}

func TestAPathIsDrawnWithAllThatIsKnownOfItsAccount(t *testing.T) {
	admins := []Admin{
		{User: "ann", Link: "one/ann", CanSignIn: new(true), Paths: pathTo("security_admin")},
		{User: "bob", Paths: pathTo("admin")},
		{
			User:            "eve",
			CanSignIn:       new(false),
			IsNew:           true,
			IsMachine:       true,
			IsDormant:       true,
			IsExemptFromMFA: true,
			MayWriteScripts: true,
			Paths: []Path{{
				Steps:         []Step{{Kind: "group", Name: "admin"}, {Kind: "role", Name: "import_admin"}},
				How:           "does much",
				Until:         today,
				State:         "odd",
				IsUnexplained: true,
			}},
		},
	}
	chains := chainsOf(Assessment{}, admins)
	expect.Equal(t, "a plain one", chains[0], report.Chain{
		Link:  "one/ann",
		Steps: []report.Line{{Label: "account", Text: "ann"}, {Label: "role", Text: "security_admin"}},
		Tone:  report.Bad,
	})
	expect.Equal(t, "an unread account", chains[1].Note, "whether it can sign in is unknown")
	expect.Equal(t, "a lesser role", chains[2].Tone, report.Caution)
	expect.Equal(t, "every note", chains[2].Note,
		"which does much; new; cannot sign in; a machine; dormant; exempt from MFA; may write scripts; "+
			"until 2026-06-01; by a grant in the state odd; inherited from nothing that could be read")
}

func TestEveryCheckHasAnActionAndEverySettingARisk(t *testing.T) {
	for id, action := range actionsByCheck() {
		expect.Text(t, id, action, "^[A-Z].{10,60}[a-zA-Z]$")
	}
	for _, s := range catalog.Hardening() {
		expect.Text(t, s.Name, s.Risk, `^\S.{20,}\.$`)
	}
}

func TestAFixedItemReadsAsFixed(t *testing.T) {
	a := sample()
	a.Fixed = []Finding{{Check: "c", Kind: Setting, Status: Fail, Severity: High, Subject: "x", Evidence: "Bad.", Fix: "Do."}}
	for _, d := range []report.Document{Text(a, true), Page(a)} {
		expect.Text(t, "the card", textOf(t, d),
			`Fixed\n\nfixed +x  \[setting, c\]\n +It has been fixed since 2026-05-25, when its severity was high\.\n\n`)
	}
}

func TestWithSeveralInstancesEachLineNamesItsOwnAndWeakSignsComeLast(t *testing.T) {
	const prod, dev = "https://prod.service-now.com", "https://sn.example.com"
	a := Assessment{
		Instances: []string{prod, dev},
		Findings: []Finding{
			{Check: "login-without-record", Status: Fail, Severity: High, Strength: Weak, Subject: "eve", Instance: prod},
			{Check: "published-report", Status: Fail, Severity: Low, Subject: "Pay", Instance: prod},
			{Check: "published-report", Status: Fail, Severity: Low, Subject: "Pay", Instance: dev},
		},
		Admins: []Admin{{User: "ann", Instance: dev, Paths: pathTo("admin")}},
	}
	expect.Text(t, "the page", textOf(t, Page(a)), "(?s)On prod: Unpublish the report: Pay\nlow +On sn.example.com: Unpublish"+
		`.*On prod: Ask the administrator.*account on sn.example.com ann.*Pay \(on prod\)`)
}
