package assess

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// checkCase is some raw rows, and all that one check must say about them.
type checkCase struct {
	name string
	// given adds the rows to an instance on which nothing else is wrong.
	given func(b *bench)
	// want lists the findings that do not pass, as in "ann: fail high; bob: unknown low".
	// It is empty for a near miss, which the check must let pass.
	want string
	// evidence, if set, is a pattern for the first finding's evidence, which is followed by "Fix: " and its fix.
	evidence string
	// only, if set, leaves out the findings about other subjects. It is for the checks that list every setting.
	only string
}

// caseTable is the cases of one check.
type caseTable struct {
	check string
	cases []checkCase
}

// casesByCheck has all that were declared with casesOf.
var casesByCheck = map[string][]checkCase{}

func casesOf(check string, cases []checkCase) caseTable {
	casesByCheck[check] = append(casesByCheck[check], cases...)
	return caseTable{check: check, cases: cases}
}

// run assesses a fresh instance for each case.
func (table caseTable) run(t *testing.T) {
	for _, c := range table.cases {
		t.Run(c.name, func(t *testing.T) {
			onQuietInstance(t, func(b *bench) {
				c.given(b)
				c.judge(b, table.check, assess(b))
			})
		})
	}
}

func (c checkCase) judge(b *bench, check string, a Assessment) {
	var verdicts, texts []string
	for _, f := range a.Findings {
		if f.Check != check || (c.only != "" && f.Subject != c.only) {
			continue
		}
		expectComplete(b, f)
		texts = append(texts, f.Evidence+" Fix: "+f.Fix)
		if f.Status != Pass {
			verdicts = append(verdicts, fmt.Sprintf("%s: %s %s", f.Subject, f.Status, f.Severity))
		}
	}
	expect.Equal(b, "findings", strings.Join(verdicts, "; "), c.want)
	if c.evidence != "" {
		expect.Text(b, "evidence", cmp.Or(append(texts, notListed)...), c.evidence)
	}
}

// notListed is the evidence of a subject that has no finding at all, not even a pass.
const notListed = "not listed"

// expectComplete wants a finding to have the parts that go with its status, and to link to a row that exists.
func expectComplete(b *bench, f Finding) {
	expect.Equal(b, f.Subject+" has a fix", f.Fix != "", f.Status != Pass)
	expect.Equal(b, f.Subject+" has a cause", f.Cause != "", f.Status == Unknown)
	expect.Equal(b, f.Subject+" has a strength", f.Strength != "", f.Status == Fail && f.Kind == Intrusion)
	expect.Equal(b, f.Subject+" has a link", f.Link != "", f.ID != "")
	if f.ID != "" && f.Subject != f.ID {
		exists := slices.ContainsFunc(b.Instance.Rows(f.Table), func(r sim.Row) bool { return r["sys_id"] == f.ID })
		expect.Equal(b, f.Link+" exists", exists, true)
	}
}

func (c checkCase) fails() bool { return strings.Contains(c.want, ": fail ") }

func TestEachCheckHasACaseThatFailsAndANearMiss(t *testing.T) {
	for _, id := range CheckIDs() {
		fails := checkCase.fails
		if id == "oldest-log-row" { // It only informs, so its worst is to be unknown.
			fails = func(c checkCase) bool { return c.want != "" }
		}
		if !slices.ContainsFunc(casesByCheck[id], fails) {
			t.Errorf("%s has no case that fails", id)
		}
		if !slices.ContainsFunc(casesByCheck[id], func(c checkCase) bool { return c.want == "" }) {
			t.Errorf("%s has no near miss", id)
		}
	}
	expect.Equal(t, "the checks that have cases", slices.Sorted(maps.Keys(casesByCheck)), distinct.Sorted(CheckIDs()))
}

func TestEachCheckIsAsSevereAsItsWorstCase(t *testing.T) {
	for _, c := range checks() {
		var worst Severity
		for _, severity := range slices.Backward(Severities) {
			for _, one := range casesByCheck[c.id] {
				for verdict := range strings.SplitSeq(one.want, "; ") {
					if strings.HasSuffix(verdict, " "+string(severity)) {
						worst = severity
					}
				}
			}
		}
		expect.Equal(t, c.id, c.severity, worst)
	}
}

func TestTheManualNamesEachCheckAndTheStrengthOfEachSign(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/assess.md")
	expect.NoError(t, err)
	for _, c := range checks() {
		text := "`" + c.id + "`"
		if c.kind == Intrusion {
			text += " | " + string(c.strength) + " |"
		}
		expect.Equal(t, "the manual has "+text, strings.Contains(string(manual), text), true)
	}
}

func TestOnlySettingsFailOnAQuietInstance(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		a := assess(b)
		expect.Equal(b, "unchecked", a.Unchecked(Low), nil)
		for _, f := range a.Findings {
			if f.Status != Pass && !strings.HasSuffix(f.Check, "-setting") {
				b.Errorf("%s of %q is %s", f.Check, f.Subject, f.Status)
			}
		}
	})
}

func TestTheStrongestSignsComeFirst(t *testing.T) {
	want := []string{"backdated-row", "script-differs-from-version", "dangerous-script"}
	expect.Equal(t, "the first checks", CheckIDs()[:len(want)], want)
}
