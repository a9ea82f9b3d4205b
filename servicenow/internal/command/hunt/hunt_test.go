package hunt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases/judge"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/imported"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// bench is a hunt in a folder of its own, with what it has said.
type bench struct {
	*Hunt
	t    *testing.T
	said string
}

func newBench(t *testing.T, options Options, files map[string]string) *bench {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		expect.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		expect.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	b := &bench{t: t}
	options.HasCustomRules = options.Rules != nil
	if options.Rules == nil {
		options.Rules = rules.BuiltIn()
	}
	options.Say = func(text string) { b.said += text + "\n" }
	var err error
	b.Hunt, err = New(options)
	expect.NoError(t, err)
	t.Cleanup(b.Close)
	return b
}

// titles ranks the findings in some files, and returns their titles.
func (b *bench) titles(names ...string) string {
	b.t.Helper()
	var out strings.Builder
	counts, err := b.Rank(b.t.Context(), names, when.Span{}, &out, true)
	expect.NoError(b.t, err)
	var titles []string
	for text := range strings.Lines(out.String()) {
		var finding detect.Finding
		expect.NoError(b.t, json.Unmarshal([]byte(text), &finding))
		titles = append(titles, finding.Name)
	}
	expect.Equal(b.t, "the count of findings", counts.Findings, len(titles))
	return strings.Join(titles, " ")
}

func parseRule(t *testing.T, name, text string) *detect.Rule {
	t.Helper()
	rules, err := detect.Parse(name+".yaml", strings.NewReader(text))
	expect.NoError(t, err)
	return rules[0]
}

// ruleOn returns a rule that reports the events of a type that have a column, with its value as the title.
func ruleOn(t *testing.T, eventType, column string, priority int) *detect.Rule {
	t.Helper()
	const text = "detect: {event: %s, op: exists, path: event/%s}\n" +
		"respond: [{action: report, name: '{{ .detect.event.%[2]s }}', priority: %d}]"
	return parseRule(t, "on-"+eventType, fmt.Sprintf(text, eventType, column, priority))
}

func onNotes(t *testing.T) Options {
	t.Helper()
	return Options{Rules: []*detect.Rule{ruleOn(t, "notes", "text", 3)}}
}

// line is an event as output=stdout writes it.
func line(eventType string, minute int, text string) string {
	const format = `{"event_type":%q,"time":"2026-03-02T09:%02d:00Z","record":{"text":%q}}` + "\n"
	return fmt.Sprintf(format, eventType, minute, text)
}

func onInstance(instance, line string) string {
	return `{"adapter":"` + instance + `",` + line[1:]
}

func TestFindingsComeByPriorityAndThenByTime(t *testing.T) {
	rules := []*detect.Rule{ruleOn(t, "notes", "text", 3), ruleOn(t, "alarms", "text", 8)}
	b := newBench(t, Options{Rules: rules}, map[string]string{
		"a.jsonl": line("notes", 3, "fourth") + line("alarms", 9, "second"),
		"b.jsonl": line("alarms", 5, "first") + line("notes", 1, "third"),
	})
	expect.Equal(t, "the findings", b.titles("a.jsonl", "b.jsonl"), "first second third fourth")
	expect.Equal(t, "events judged", b.Evaluated(), 4)
	expect.Equal(t, "what was said", b.said, "")
	expect.Equal(t, "is complete", b.IsComplete(), true)
}

func TestAFolderIsReadWithoutItsHiddenAndLockFiles(t *testing.T) {
	b := newBench(t, onNotes(t), map[string]string{
		"in/deep/a.jsonl":     line("notes", 1, "kept"),
		"in/.b.jsonl":         line("notes", 2, "hidden"),
		"in/~$c.jsonl":        line("notes", 3, "lock"),
		"in/__MACOSX/d.jsonl": line("notes", 4, "litter"),
	})
	expect.Equal(t, "the findings", b.titles("in"), "kept")
	expect.Equal(t, "has read a.jsonl", b.HasRead("in/deep/../deep/a.jsonl"), true)
	expect.Equal(t, "has read .b.jsonl", b.HasRead("in/.b.jsonl"), false)
}

func TestStandardInputIsReadIfNoFileIsNamed(t *testing.T) {
	reader, writer, err := os.Pipe()
	expect.NoError(t, err)
	defer reader.Close()
	_, err = writer.WriteString(line("notes", 1, "piped"))
	expect.NoError(t, errors.Join(err, writer.Close()))

	options := onNotes(t)
	options.Stdin = reader
	expect.Equal(t, "the findings", newBench(t, options, nil).titles(), "piped")
}

func TestWhatCannotBeReadIsNamedAndTheRestIsJudged(t *testing.T) {
	b := newBench(t, onNotes(t), map[string]string{"b.jsonl": line("notes", 1, "found")})
	expect.Equal(t, "the findings", b.titles("absent.jsonl", "b.jsonl"), "found")
	expect.Text(t, "what was said", b.said, "absent.jsonl")
	expect.Equal(t, "is complete", b.IsComplete(), false)
}

func TestAnEmptyInputIsNoCleanResult(t *testing.T) {
	b := newBench(t, onNotes(t), map[string]string{"a.jsonl": ""})
	b.titles("a.jsonl")
	expect.Equal(t, "what was said", b.said, "no event was read, because the input is empty\n")
	expect.Equal(t, "is complete", b.IsComplete(), false)
}

func TestTheUserIsToldWhenErrorsOfRowsAreLeftOut(t *testing.T) {
	b := newBench(t, onNotes(t), nil)
	for range maxErrorsShown + 20 {
		b.reportRowError(errors.New("too deep"))
	}
	const leftOut = "further rows were not fully judged, and are not named\n"
	expect.Equal(t, "what was said", b.said, strings.Repeat("too deep\n", maxErrorsShown)+leftOut)
	expect.Equal(t, "is complete", b.IsComplete(), false)
}

func TestEverySkippedLineIsCountedButOnlySoManyAreNamed(t *testing.T) {
	const badLines = maxErrorsShown + 20
	text := line("notes", 1, "first") + strings.Repeat("noise\n", badLines) + line("notes", 2, "last")
	b := newBench(t, onNotes(t), map[string]string{"a.jsonl": text})
	expect.Equal(t, "the findings", b.titles("a.jsonl"), "first last")
	expect.Equal(t, "lines skipped", b.Skipped(), badLines)
	expect.Equal(t, "lines named", strings.Count(b.said, "skipped, because"), maxErrorsShown)
	expect.Text(t, "what was said", b.said, `(?s)^a.jsonl:2: .*further skipped lines are only counted\n$`)
}

const unclearGrant = "user,role,sys_created_on,sys_created_by\nJo,admin,03/02/2026 09:14,eve\n"

func TestTimesThatCouldBeMisreadGiveNoAnswer(t *testing.T) {
	b := newBench(t, onNotes(t), map[string]string{"a.csv": unclearGrant, "b.jsonl": line("notes", 1, "found")})
	var out strings.Builder
	_, err := b.Rank(t.Context(), []string{"a.csv", "b.jsonl"}, when.Span{}, &out, false)
	expect.Equal(t, "the times are unclear", errors.Is(err, ErrUnclearTimes), true)
	expect.Equal(t, "the output", out.String(), "")
	expect.Text(t, "what was said", b.said, "a.csv: .*--date-order")
}

func TestTheUsersOwnRulesReadATableUnderItsOwnName(t *testing.T) {
	options := Options{Import: imported.Options{Table: "sys_user_has_role", DateOrder: imported.DayFirst}}
	files := map[string]string{"a.csv": unclearGrant}
	expect.Text(t, "the built-in ones", newBench(t, options, files).titles("a.csv"), "eve granted admin to Jo")
	options.Rules = []*detect.Rule{ruleOn(t, "sys_user_has_role", "sys_created_by", 3)}
	expect.Equal(t, "the user's", newBench(t, options, files).titles("a.csv"), "eve")
}

func TestEachInstanceCountsTowardAThresholdApart(t *testing.T) {
	const text = "detect: {event: notes, op: exists, path: event/text}\n" +
		"respond: [{action: report, name: '{{ .detect.event.text }}', priority: 3, " +
		"suppression: {min_count: 2, max_count: 2, period: 1h, is_global: true, keys: [notes]}}]"
	events := onInstance("a", line("notes", 1, "first-on-a")) +
		onInstance("b", line("notes", 2, "first-on-b")) +
		onInstance("a", line("notes", 3, "second-on-a"))
	options := Options{Rules: []*detect.Rule{parseRule(t, "twice", text)}}
	b := newBench(t, options, map[string]string{"a.jsonl": events})
	expect.Equal(t, "the findings", b.titles("a.jsonl"), "second-on-a")
}

func TestEachReasonForAnAbsentFindingIsTold(t *testing.T) {
	rules := []*detect.Rule{
		ruleOn(t, "notes", "text", 3),
		ruleOn(t, "alarms", "text", 8),
		ruleOn(t, "transactions", "remote_ip", 5),
		parseRule(t, "mute", "detect: {event: notes, op: exists, path: event/text}"),
	}
	b := newBench(t, Options{Rules: rules}, map[string]string{
		"a.jsonl": line("notes", 1, "a") + onInstance("b", line("other", 2, "b")) + line("transactions", 3, "c"),
	})
	b.titles("a.jsonl")
	expect.Equal(t, "what was said", strings.Split(strings.TrimSpace(b.said), "\n"), []string{
		"no event of transactions has these columns, which rules test, so export them too: remote_ip",
		"some events name no instance, and count toward thresholds apart from the others",
		"no rule reads these event types: other (1)",
		"1 of 4 rules had no input: on-alarms",
		`rule "mute" has no report action, so it finds nothing`,
	})
	expect.Equal(t, "is complete", b.IsComplete(), true)
}

func TestAnEventInTwoFilesCountsOnce(t *testing.T) {
	event := strings.Replace(line("notes", 1, "once"), `"text"`, `"sys_id":"1","text"`, 1)
	b := newBench(t, onNotes(t), map[string]string{"a.jsonl": event, "b.jsonl": event})
	expect.Equal(t, "the findings", b.titles("a.jsonl", "b.jsonl"), "once")
	expect.Equal(t, "what was said", b.said, "1 events came more than once, and count once\n")
}

func TestATableThatNoRuleReadsIsNoCleanResult(t *testing.T) {
	options := onNotes(t)
	options.Import.Table = "ntoes"
	b := newBench(t, options, map[string]string{"a.csv": "text,sys_created_on\nlost,2026-03-02 09:14:07\n"})
	b.titles("a.csv")
	expect.Text(t, "what was said", b.said, "see whether --table ntoes is spelt right")
	expect.Equal(t, "is complete", b.IsComplete(), false)
}

func TestAnInterruptKeepsWhatWasJudgedAndSaysHowMuchThatIs(t *testing.T) {
	b := newBench(t, onNotes(t), map[string]string{"a.jsonl": line("notes", 2, "late") + line("notes", 1, "early")})
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var titles []string
	err := b.Run(ctx, []string{"a.jsonl"}, func(e judge.Judged) error {
		titles = append(titles, e.Found[0].Name)
		interrupt()
		return nil
	})
	expect.NoError(t, err)
	expect.Equal(t, "the findings", titles, []string{"early"})
	expect.Equal(t, "what was said", b.said, "interrupted: only the earliest 1 of 2 events were judged\n")
	expect.Equal(t, "is complete", b.IsComplete(), false)
}

func TestALineOfTextNamesTheInstanceOnceAndCannotDriveTheTerminal(t *testing.T) {
	for title, want := range map[string]string{
		"a\x1b[2J":   `a\u001b[2J (on prod)`,
		"b, on prod": "b, on prod",
	} {
		got := textLine(detect.Finding{Rule: "r", Name: title, Priority: 5, Adapter: "prod"})
		expect.Equal(t, "the line", string(got), " 5  0001-01-01T00:00:00Z  "+want+"  [r]\n")
	}
}

func TestIdleEventsCountOnceAndHideNoFinding(t *testing.T) {
	const idle = 1500 // more than are kept whole
	request := func(number int, url string) string {
		return fmt.Sprintf(`{"event_type":"transactions","time":"2026-03-02T09:00:00Z","adapter":"a","record":`+
			`{"_instance":"a","sys_id":"%032x","sys_created_by":"jo","remote_ip":"192.0.2.1","url":%q}}`+"\n", number, url)
	}
	var lines strings.Builder
	for range 2 {
		for number := range idle {
			lines.WriteString(request(number, "/incident_list.do"))
		}
		lines.WriteString(request(idle, "/sys.scripts.do"))
	}
	b := newBench(t, Options{}, map[string]string{"a.jsonl": lines.String()})
	expect.Text(t, "the findings", b.titles("a.jsonl"), `^ServiceNow: jo at 192.0.2.1 opened or ran a background script \(on a\)$`)
	expect.Equal(t, "events", b.Evaluated(), idle+1)
	expect.Text(t, "what was said", b.said, "1501 events came more than once")
}

func TestARangeHidesFindingsButNotTheEventsThatLeadToThem(t *testing.T) {
	b := newBench(t, onNotes(t), map[string]string{"a.jsonl": line("notes", 1, "early") + line("notes", 2, "late")})
	var late struct {
		Time time.Time `json:"time"`
	}
	expect.NoError(t, json.Unmarshal([]byte(line("notes", 2, "")), &late))
	var out strings.Builder
	counts, err := b.Rank(t.Context(), []string{"a.jsonl"}, when.Span{From: late.Time}, &out, true)
	expect.NoError(t, err)
	expect.Equal(t, "findings and events", []int{counts.Findings, b.Evaluated()}, []int{1, 2})
	expect.Text(t, "the output", out.String(), `"name":"late"`)
}

func TestOthersReadingIsLeftOutUnlessItMayBeTheWantedAccounts(t *testing.T) {
	const shipped = `{"event_type":%q,"time":"2026-03-02T09:00:00Z","record":{"_instance":"a","sys_id":%q,%s}}` + "\n"
	var lines strings.Builder
	for _, name := range []string{"eve", "jo", "kim", "sam"} {
		fmt.Fprintf(&lines, shipped, "transactions", name, `"url":"/a_list.do","sys_created_by":"`+name+`"`)
	}
	fmt.Fprintf(&lines, shipped, "privilege_events", "1", `"name":"impersonation.start","parm1":"eve","parm2":"jo"`)

	for wanted, want := range map[string][]string{"EVE": {"eve", "jo"}, "jo": {"eve", "jo"}, "kim": {"kim"}} {
		b := newBench(t, Options{Import: imported.Options{Accounts: []string{wanted}}}, map[string]string{"a.jsonl": lines.String()})
		var got []string
		expect.NoError(t, b.Run(t.Context(), []string{"a.jsonl"}, func(e judge.Judged) error {
			if e.Type == "transactions" {
				got = append(got, e.Object().Text("sys_created_by"))
			}
			return nil
		}))
		slices.Sort(got)
		expect.Equal(t, "the requests for "+wanted, got, want)
		expect.Equal(t, "events for "+wanted, b.Evaluated(), 5)
	}
}
