package setup

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/reads"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

// instance is the model in testdata, in a JavaScript engine.
type instance struct {
	*testing.T
	engine *goja.Runtime
}

func newInstance(t *testing.T, furnishing string) instance {
	model, err := os.ReadFile("testdata/model.js")
	expect.NoError(t, err)
	in := instance{T: t, engine: goja.New()}
	in.do(string(model))
	in.do(furnishing)
	return in
}

func (in instance) do(code string) goja.Value {
	in.Helper()
	value, err := in.engine.RunString(code)
	expect.NoError(in, err)
	return value
}

func (in instance) lines(expression string) (lines []string) {
	in.Helper()
	expect.NoError(in, in.engine.ExportTo(in.do(expression), &lines))
	return lines
}

// run returns what a script prints, with the given flags set.
func (in instance) run(script string, flags ...string) string {
	in.Helper()
	for _, flag := range flags {
		script = strings.Replace(script, "var "+flag+" = false;", "var "+flag+" = true;", 1)
	}
	in.do("(function () {\n" + script + "\n})()")
	return strings.Join(in.lines("printed.splice(0)"), "\n")
}

func (in instance) collectorMay(operation, path, rowName string) bool {
	return in.do(fmt.Sprintf("collectorMay(%q, %q, %q)", operation, path, rowName)).ToBoolean()
}

func compile(t *testing.T, c settings.Config) *plan.Plan {
	p, err := plan.Compile(c, plan.Options{Purpose: plan.ToDescribe})
	expect.NoError(t, err)
	return p
}

func scriptOf(t *testing.T, feeds ...settings.Feed) string {
	return Script([]*plan.Plan{compile(t, settings.Config{Feeds: feeds})}, false)
}

var jobFeed = settings.Feed{Table: "job", Fields: "sys_id,sys_created_on,name"}

const jobTables = `
	table('base', 'sys_id sys_created_on name');
	table('job', 'script note', {super_class: 'base'});
	table('child', 'extra', {super_class: 'job'});
	table('grandchild', '', {super_class: 'child'});
	table('sibling', 'note', {super_class: 'base'});
	acl('*', 'admin');
	acl('*.*', 'public');`

const withPassword = "table('job', 'script note user_password', {super_class: 'base'});"

// randomACLs puts some on the names that can decide for jobTables. Only a hard instance has those that need a person.
func randomACLs(random *rand.Rand, isHard bool) (code string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 4 + random.IntN(20) {
		name := pick("*", "base", "job", "child", "grandchild") + pick("", "", ".*", ".name", ".sys_id", ".note")
		operation := pick("read", "read", "read", "query_range", "query_match", "conditional_table_query_range")
		more := []string{
			"", "", "active: false", "admin_overrides: true", "script: 'agent customer'", "condition: 'recruiter'",
			"security_attribute: 'attribute NetworkCriteria'", "security_attribute: 'attribute UserIsAuthenticated'",
		}
		if isHard {
			more = append(more, "decision_type: 'deny'", "sys_scope: 'x_app'", "u_later: 'agent admin'", "applies_to: 'a=1'")
			if random.IntN(10) == 0 {
				name = "*.[text]"
			}
		}
		roles := pick("", "itil", "hr", "itil hr", "admin", "nobody", "snc_internal", "public")
		code += fmt.Sprintf("acl(%q, %q, {operation: %q, %s});\n", name, roles, operation, pick(more...))
	}
	return code
}

// seedsOfACLs is how many random instances are tried. The variable SEEDS asks for more.
func seedsOfACLs() int {
	seeds, _ := strconv.Atoi(os.Getenv("SEEDS"))
	return max(seeds, 60)
}

func TestTheScriptChangesNobodyElsesAccessAndItsTwinUndoesIt(t *testing.T) {
	t.Parallel()
	for seed := range uint64(seedsOfACLs()) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			isHard := seed%2 == 1
			in := newInstance(t, jobTables+strings.Repeat(withPassword, random.IntN(2))+randomACLs(random, isHard)+fmt.Sprint("model.explicitRoles = ", seed%5 > 0))
			feeds := [][]settings.Feed{
				{jobFeed},
				{{Table: "job"}},
				{{Table: "base", Fields: jobFeed.Fields}, {Table: "child"}},
			}[seed%3]
			script := scriptOf(t, feeds...)
			rows, others := in.lines("contents()"), in.lines("accessOfOthers()")

			expect.Text(t, "the plan", in.run(script), "NOTHING WAS CHANGED")
			expect.Equal(t, "writes for a plan", in.do("model.writes").ToInteger(), 0)

			expect.Text(t, "the first run", in.run(script, "APPLY"), "Done.$")
			expect.Equal(t, "the access of others", in.lines("accessOfOthers()"), others)
			if !isHard {
				for _, table := range []string{"job", "child", "grandchild"} {
					expectGranted(in, table, "sys_id", "sys_created_on", "name")
				}
			}

			expect.Text(t, "the second run", in.run(script, "APPLY"), "nothing to change")
			expect.Text(t, "the twin's plan", in.run(UndoScript()), "NOTHING WAS CHANGED")
			expect.Text(t, "the twin", in.run(UndoScript(), "APPLY"), "Done.$")
			expect.Equal(t, "the rows after the twin", in.lines("contents()"), rows)
		})
	}
}

func expectGranted(in instance, table string, columns ...string) {
	in.Helper()
	for _, operation := range []string{"read", "query_range", "query_match", "conditional_table_query_range"} {
		expect.Equal(in, operation+" on "+table, in.collectorMay(operation, table, ""), true)
	}
	for _, column := range columns {
		expect.Equal(in, "read on "+table+"."+column, in.collectorMay("read", table+"."+column, ""), true)
	}
	expect.Equal(in, "ranges on its id", in.collectorMay("query_range", table+".sys_id", ""), true)
}

func TestTheRoleGetsNoOtherTableOrGuardedColumn(t *testing.T) {
	in := newInstance(t, jobTables+withPassword+"acl('job.*', 'itil'); acl('job.user_password', 'admin'); acl('base', 'itil')")
	in.run(scriptOf(t, jobFeed), "APPLY")
	expectGranted(in, "job", "name")
	for _, path := range []string{"base", "sibling", "job.note", "job.user_password", "child.extra"} {
		expect.Equal(t, path, in.collectorMay("read", path, ""), false)
	}

	in.run(scriptOf(t, settings.Feed{Table: "job"}), "APPLY")
	expect.Equal(t, "a column, if all are read", in.collectorMay("read", "job.note", ""), true)
	expect.Equal(t, "a password, if all are read", in.collectorMay("read", "job.user_password", ""), false)

	expect.Text(t, "the first config again", in.run(scriptOf(t, jobFeed), "APPLY"), `Remove read on job\.\*`)
	expect.Equal(t, "a column that is no longer read", in.collectorMay("read", "job.note", ""), false)
}

func TestThePresetGetsAllItsColumnsAndOnlyItsProperties(t *testing.T) {
	t.Parallel()
	p := compile(t, settings.Config{Preset: catalog.SecurityFull})
	furnishing := "acl('*', 'admin'); acl('*.*', 'public'); acl('sys_user.*', 'itil'); model.explicitRoles = true;"
	needs := slices.DeleteFunc(reads.Of(p).Sorted(), func(need *reads.Table) bool { return need.Name == "sn_aia_tool" })
	for _, need := range needs {
		furnishing += fmt.Sprintf("table(%q, %q);", need.Name, strings.Join(need.Columns(), " ")+" u_other")
	}
	in := newInstance(t, furnishing)

	expect.Text(t, "the run", in.run(Script([]*plan.Plan{p}, false), "APPLY"), "(?s)lacks these tables.*sn_aia_tool.*Done.$")
	for _, need := range needs {
		expect.Equal(t, need.Name, in.collectorMay("read", need.Name, "glide.security.use_csrf_token"), true)
	}
	expectGranted(in, "sys_user", reads.Of(p)["sys_user"].Columns()...)
	expect.Equal(t, "another column", in.collectorMay("read", "sys_user.u_other", ""), false)
	for _, name := range []string{"x_billing.api_token", "glide.jquery.legacy", "sn_hr.impersonateCheck"} {
		expect.Equal(t, name, in.collectorMay("read", catalog.PropertyTable, name), false)
	}

	in.run(Script([]*plan.Plan{p}, true), "APPLY")
	for name, want := range map[string]bool{
		"x_billing.api_token": false, "glide.jquery.legacy": true, "sn_hr.impersonateCheck": true,
	} {
		expect.Equal(t, name+", with assess", in.collectorMay("read", catalog.PropertyTable, name), want)
	}
}

func TestAFailureAtAnyWriteHarmsNobodyAndASecondRunFinishes(t *testing.T) {
	t.Parallel()
	const furnishing = jobTables + "acl('*', 'itil'); acl('base.*', 'hr'); acl('base.*', '', {script: 'customer'});"
	script := scriptOf(t, settings.Feed{Table: "job", Fields: "sys_id,sys_created_on"})
	whole := newInstance(t, furnishing)
	rows, others := whole.lines("contents()"), whole.lines("accessOfOthers()")
	whole.run(script, "APPLY")

	for write := range whole.do("model.writes").ToInteger() {
		in := newInstance(t, fmt.Sprint(furnishing, "model.failAtWrite = ", write+1))
		expect.Text(t, "the first run", in.run(script, "APPLY"), "STOPPED: the database")
		expect.Equal(t, "the access of others", in.lines("accessOfOthers()"), others)
		expect.Text(t, "the second run", in.run(script, "APPLY"), "Done.$")
		expectGranted(in, "job", "sys_id")
		in.run(UndoScript(), "APPLY")
		expect.Equal(t, "the rows after the twin", in.lines("contents()"), rows)
	}
}

func TestAWriteThatIsRefusedInSilenceStopsTheScript(t *testing.T) {
	for _, table := range []string{"sys_user_role", "sys_security_acl", "sys_security_acl_role"} {
		in := newInstance(t, fmt.Sprintf("%s model.refusedTable = %q", jobTables, table))
		others := in.lines("accessOfOthers()")
		expect.Text(t, table, in.run(scriptOf(t, jobFeed), "APPLY"), "STOPPED: .*security_admin")
		expect.Equal(t, "the access of others", in.lines("accessOfOthers()"), others)
	}
}

func TestDroppedConditionsMakeTheTwinRemoveNothingElse(t *testing.T) {
	in := newInstance(t, jobTables+"put('sys_user_has_role', {user: 'ann', role: 'itil'}); model.dropsConditions = true")
	rows := in.lines("contents()")
	in.run(scriptOf(t, jobFeed), "APPLY")
	in.do("for (const t of ['sys_user_has_role', 'sys_group_has_role']) put(t, {role: all('sys_user_role').pop().sys_id})")
	expect.Text(t, "the twin", in.run(UndoScript(), "APPLY"), "(?s)the 2 grant.*Done.$")
	expect.Equal(t, "the rows", in.lines("contents()"), rows)
	expect.Equal(t, "resets of the cache", in.do("model.cacheResets").ToInteger(), 2)
}

func TestACopyFollowsItsOriginalAtTheNextRun(t *testing.T) {
	const furnishing = jobTables + "var general = acl('*', 'itil hr');"
	const tighten = "rowsOf('sys_security_acl_role').delete(all('sys_security_acl_role').find((r) => r.sys_user_role === 'hr').sys_id)"
	in, untouched := newInstance(t, furnishing), newInstance(t, furnishing+tighten)
	in.run(scriptOf(t, jobFeed), "APPLY")
	in.do(tighten)
	expect.Text(t, "the second run", in.run(scriptOf(t, jobFeed), "APPLY"), `1 to add \(1 of them copies\), 1 to remove`)
	expect.Equal(t, "the access of others", in.lines("accessOfOthers()"), untouched.lines("accessOfOthers()"))
}

func TestTheTwinLeavesWhatOthersHaveComeToRelyOn(t *testing.T) {
	in := newInstance(t, jobTables+"acl('*', 'itil')")
	in.run(scriptOf(t, jobFeed), "APPLY")
	in.do("acl('job', 'hr'); acl('sibling', all('sys_user_role').pop().sys_id)")
	others := in.lines("accessOfOthers()")
	expect.Text(t, "the twin", in.run(UndoScript(), "APPLY"), "(?s)BY HAND: another ACL.*BY HAND: the role .* stays.*sibling")
	expect.Equal(t, "the access of others", in.lines("accessOfOthers()"), others)
	expect.Equal(t, "the collector", in.collectorMay("read", "job", ""), false)
}

func TestTheScriptSaysWhatItLeavesToAPerson(t *testing.T) {
	for furnishing, want := range map[string]string{
		"put('sys_user_role', {name: 'u_lc_adapter'})":                     "^STOPPED: a role named u_lc_adapter exists",
		"acl('job', 'itil'); acl('job', 'hr', {decision_type: 'deny'})":    "BY HAND: a Deny-Unless or Applies-To ACL on job",
		"table('job', '', {super_class: 'base', sys_scope: 'x_app'})":      "BY HAND: grant read on job yourself",
		"table('job', '', {super_class: 'base', ws_access: false})":        "BY HAND: job does not allow access by web services",
		"acl('job.*', 'itil'); acl('child.*', 'hr', {sys_scope: 'x_app'})": "would change a table that extends it",
	} {
		expect.Text(t, furnishing, newInstance(t, jobTables+furnishing).run(scriptOf(t, jobFeed)), want)
	}
	walked := settings.Feed{Table: "job", Fields: "sys_id,sys_created_on,u_site.city"}
	expect.Text(t, "a reference", newInstance(t, jobTables).run(scriptOf(t, walked)), `BY HAND: .*job\.u_site \(city\)`)
}

func TestRangeACLsComeOnlyOnRequestAndThenStay(t *testing.T) {
	const stock = "acl('*.*', 'public', {operation: 'query_range', security_attribute: 'attribute UserIsAuthenticatedAndHasRightsToRead'})"
	in := newInstance(t, jobTables+stock)
	rows, script := in.lines("contents()"), scriptOf(t, jobFeed)
	expect.Equal(t, "by default", strings.Contains(in.run(script, "APPLY"), "query_range"), false)
	expect.Text(t, "on request", in.run(script, "APPLY", "ADD_RANGE_ACLS"),
		`(?s)Add query_range on job, for whoever may read.*Add query_range on job\.\*.*2 to add.*Done`)
	expect.Text(t, "without the flag again", in.run(script, "APPLY"), "nothing to change")
	in.run(UndoScript(), "APPLY")
	expect.Equal(t, "the rows after the twin", in.lines("contents()"), rows)
}

func TestARowThatIsNotStoredAsMeantNeverBecomesActive(t *testing.T) {
	for _, fault := range []string{"model.droppedColumn = 'script'", "model.droppedColumn = 'u_later'", "model.choosesIDs = true"} {
		in := newInstance(t, jobTables+"acl('*', 'public', {script: 'agent customer', u_later: 'agent admin'});"+fault)
		rows, others := in.lines("contents()"), in.lines("accessOfOthers()")
		expect.Text(t, fault, in.run(scriptOf(t, jobFeed), "APPLY"), "STOPPED: the instance did not")
		expect.Equal(t, "the access of others", in.lines("accessOfOthers()"), others)
		in.run(UndoScript(), "APPLY")
		expect.Equal(t, "the rows after the twin", in.lines("contents()"), rows)
	}
}

func TestATableWithAPasswordNeverGetsAGrantOnAllColumnsThatItDoesNotRead(t *testing.T) {
	const guardAll = "all('sys_security_acl').pop().script = 'agent';" // That is the ACL on *.*.
	in := newInstance(t, jobTables+guardAll+withPassword)
	in.run(scriptOf(t, jobFeed), "APPLY")
	expectGranted(in, "job", "name")
	expect.Equal(t, "the password", in.collectorMay("read", "job.user_password", ""), false)
}

func TestTheScriptsWarnAtTheirTopAndHoldNoSecretOrLaterSyntax(t *testing.T) {
	config := settings.Config{
		Password: "hunter2",
		Feeds:    []settings.Feed{{Table: catalog.PropertyTable, Query: "value=hunter2"}},
	}
	laterSyntax := regexp.MustCompile("(?m)=>|`|^\\s*(let|const|class) |\\.\\.\\.|\\.(includes|find|startsWith)\\(|\\$[A-Z]")
	for _, script := range []string{Script([]*plan.Plan{compile(t, config)}, true), UndoScript()} {
		expect.Text(t, "its top", script[:400], "(?s)ONLY AGAINST A MODEL.*SUB-PRODUCTION INSTANCE FIRST")
		expect.Equal(t, "a secret", strings.Contains(script, "hunter2"), false)
		expect.Equal(t, "what older releases cannot run", laterSyntax.FindString(script), "")
	}
}

func TestANewACLNeverHidesOneBehindANameThatOnlyDenies(t *testing.T) {
	in := newInstance(t, jobTables+"acl('job.*', 'itil'); acl('child.*', 'hr'); acl('child.name', 'public', {decision_type: 'deny'})")
	others := in.lines("accessOfOthers()")
	expect.Text(t, "the run", in.run(scriptOf(t, jobFeed), "APPLY"), "would change a table that extends it")
	expect.Equal(t, "the access of others", in.lines("accessOfOthers()"), others)
}

// severalGeneralACLs need several copies at one name, and one of those has no role.
const severalGeneralACLs = jobTables + "acl('*', 'itil'); acl('*', 'hr'); acl('*', '', {script: 'customer'});"

func TestAFailureAtAnyWriteOfTheTwinHarmsNobody(t *testing.T) {
	t.Parallel()
	for write := 1; ; write++ {
		in := newInstance(t, severalGeneralACLs)
		rows, others := in.lines("contents()"), in.lines("accessOfOthers()")
		in.run(scriptOf(t, jobFeed), "APPLY")
		in.do(fmt.Sprint("model.failAtWrite = model.writes + ", write))
		if strings.HasSuffix(in.run(UndoScript(), "APPLY"), "Done.") {
			expect.Equal(t, "some run has failed", write > 1, true)
			return
		}
		expect.Equal(t, "the access of others", in.lines("accessOfOthers()"), others)
		in.run(UndoScript(), "APPLY")
		expect.Equal(t, "the rows after a second run", in.lines("contents()"), rows)
	}
}

func TestASecondRunMendsWhatACutOffRunHasLeft(t *testing.T) {
	t.Parallel()
	for write := 1; ; write++ {
		in := newInstance(t, fmt.Sprint(severalGeneralACLs, "model.cutOffAtWrite = ", write))
		others := in.lines("accessOfOthers()")
		said := in.run(scriptOf(t, jobFeed), "APPLY")
		if strings.HasSuffix(said, "Done.") {
			expect.Equal(t, "some run was cut off", write > 1, true)
			return
		}
		if !slices.Equal(in.lines("accessOfOthers()"), others) {
			expect.Text(t, "a run that has changed their access", said, "URGENT")
		}
		in.do("model.cutOffAtWrite = Infinity")
		in.run(scriptOf(t, jobFeed), "APPLY")
		expect.Equal(t, "the access of others", in.lines("accessOfOthers()"), others)
	}
}

func TestBothScriptsLeaveAnACLThatTheSiteHasEditedAndSaySo(t *testing.T) {
	const addRole = "put('sys_security_acl_role', {sys_security_acl: ours.sys_id, sys_user_role: 'hr'})"
	const findOurs = "var ours = all('sys_security_acl').find((a) => a.name === 'job' && /^1cada97e....%s/.test(a.sys_id));"
	const grant, copied = "1", "2"
	for _, edit := range []string{
		fmt.Sprintf(findOurs, copied) + addRole,
		fmt.Sprintf(findOurs, grant) + addRole,
		fmt.Sprintf(findOurs, copied) + "ours.script = 'nobody'",
	} {
		in := newInstance(t, jobTables+"acl('*', 'itil')")
		in.run(scriptOf(t, jobFeed), "APPLY")
		in.do(edit)
		others := in.lines("accessOfOthers()")
		for _, script := range []string{scriptOf(t, jobFeed), UndoScript()} {
			expect.Text(t, edit, in.run(script, "APPLY"), "BY HAND: this ACL has been edited")
			expect.Equal(t, "the access of others", in.lines("accessOfOthers()"), others)
		}
	}
}

func TestTheTwinNamesARoleThatWasMadeUnderAnotherName(t *testing.T) {
	in := newInstance(t, jobTables)
	in.run(strings.Replace(scriptOf(t, jobFeed), `ROLE = "u_lc_adapter"`, `ROLE = "u_other"`, 1), "APPLY")
	expect.Text(t, "the twin", in.run(UndoScript(), "APPLY"), "BY HAND: the script has also made the role u_other")
}
