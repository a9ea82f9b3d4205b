package script

import (
	"strings"
	"testing"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func namesOf(source string) string { return strings.Join(reader.Does([]byte(source)).Names(), " ") }

func expectEach(t *testing.T, want string, sources ...string) {
	t.Helper()
	for _, source := range sources {
		expect.Equal(t, source, namesOf(source), want)
	}
}

const opensGrants = "g = new GlideRecord('sys_user_has_role'); "

func TestAGrantIsFoundWhereItsSignsAddUp(t *testing.T) {
	expectEach(t, "grants_roles",
		opensGrants+"g = other(); g.insert();",
		opensGrants+"g = new GlideRecord('a'); g = new GlideRecord('b'); g.role = r; g.insert();",
		opensGrants+"r.contains = a; n = 1; r.insert();",
		"t = 'sys_user_has_role'; r = new GlideRecord(u); new GlideRecord('task'); r.insert();",
		"new GlideQuery('sys_user_grmember').withAcls().disableWorkflow().where(a).insert({...columns});",
		"GlideRecord.call(null, 'sys_user_role_contains').insert();",
		"new GlideRecord('sys_user_has_role_time_limited').insert();",
	)
	expectEach(t, "",
		"r.role = a; r.insert();",
		"new GlideRecord(t).insert();",
		"a('2831a114c611228501d4ea6c309d626d');",
		"new GlideRecord('sys_audit_role').insert();",
		opensGrants+"var role = a; r.insert();",
		opensGrants+"state = a; r.insert();",
		opensGrants+"current.role = a; r.insert();",
		opensGrants+"r.role = a; current.insert();",
		opensGrants+"t = new GlideRecord('task'); t.group = a; r.insert();",
		opensGrants+"g.other().insert();",
	)
}

func TestEachWayOfSavingARecordCounts(t *testing.T) {
	for _, save := range []string{
		"insert", "insertWithReferences", "insertOrUpdate", "update", "updateWithReferences", "updateMultiple",
	} {
		expectEach(t, "grants_roles", opensGrants+"g.setValue('role', r); g."+save+"();")
	}
	expectEach(t, "changes_accounts",
		"new GlideQuery('sys_user').where('user_name', 'x').updateMultiple({locked_out: false});",
	)
	expectEach(t, "", opensGrants+"g.setValue('role', r); g.query();")
}

func TestOnlyOpeningAnAccountChangesIt(t *testing.T) {
	const opensUsers = "u = new GlideRecord('sys_user'); "
	expectEach(t, "changes_accounts",
		"u.web_service_access_only = false;",
		"u.locked_out = 0;",
		"u.locked_out = '';",
		"u.locked_out.setValue(false);",
	)
	expectEach(t, "",
		"u.web_service_access_only = true;",
		"u.locked_out = unknown;",
		"u.locked_out = -1;",
		"u.locked_out = !unknown;",
		"u.vip = false;",
		"show({locked_out: false});",
		opensUsers+"u.active = false;",
		opensUsers+"u.active = unknown;",
		opensUsers+"u.vip = true;",
	)
}

func TestOnlyBothHalvesForgeDates(t *testing.T) {
	expectEach(t, "",
		"g.autoSysFields(false); g.state = 1;",
		"g.sys_created_on = past;",
		"g.autoSysFields(true); g.sys_created_on = past;",
		"g.setWorkflow(false); g.sys_created_on = past;",
	)
}

func TestOnlyDeletingFromALogErasesIt(t *testing.T) {
	expectEach(t, "", "new GlideRecord('sys_audit').query();", "new GlideRecord('task').deleteMultiple();")
}

func TestCredentialsAreReadFromTheirTablesInAnyCaseOrFromALogin(t *testing.T) {
	expectEach(t, "reads_credentials",
		"new GlideRecord('discovery_credentials');",
		"new GlideRecord('Discovery_Credentials');",
		"new GlideRecord(a ? 'task' : 'oauth_credential');",
	)
	expectEach(t, "", "request.getParameter('user_name');", "show('user_password');")
}

func TestAnUnrelatedPropertyHidesNoCall(t *testing.T) {
	expectEach(t, "evaluates_text", "o = {eval: 'a'}; this.eval(text);", "eval.apply(null, [text]);")
	expectEach(t, "erases_logs", "o.GlideRecord = 'a'; new global.GlideRecord('sys_audit').del();")
}

func TestNoAccountIsNamedIfTheCollectorHasNone(t *testing.T) {
	expect.Equal(t, "without one", Reader{}.Does([]byte("a('', 'b=')")), Capabilities{})
	expect.Equal(t, "in another case", Reader{Account: "LC"}.Does([]byte("a('lc')")).Has(NamesCollector), true)
}

// valueOfT returns the text that a script leaves in its variable t, or "?" if that is not known.
func valueOfT(t *testing.T, source string) string {
	tree, err := js.Parse(parse.NewInputString(source), js.Options{})
	expect.NoError(t, err)
	for variable, v := range study(tree, "").variables {
		if string(variable.Data) == "t" && v.isText {
			return v.text
		}
	}
	return "?"
}

func TestATextIsWorkedOutOnlyFromConstants(t *testing.T) {
	half := strings.Repeat("a", longestText/2)
	halves := "var h = '" + half + "'; "
	for source, want := range map[string]string{
		`t = 'a\_\u0062\143'`:                     "a_bc",
		`t = 'a'; t += 'b'`:                       "ab",
		"t = `a${'b'}c`":                          "abc",
		`t = 'a'.concat('b', 'c')`:                "abc",
		`t = String.fromCharCode(97, 0x62)`:       "ab",
		`t = 'axb'.replace('x', '_')`:             "a_b",
		`t = ' A '.trim()`:                        "a",
		`t = 'A'.toLowerCase().toString()`:        "a",
		`t = ['a', 'b'].join()`:                   "a,b",
		`l = ['a', 'b']; t = l[0]`:                "a",
		`t = 'a b'.split(' ').reverse()[0]`:       "b",
		`t = u || 'a'`:                            "a",
		`t = u ?? 'a'`:                            "a",
		`t = u ? 'a' : 'b'`:                       "a",
		`t = u ? 'a' : 'sys_user_grmember'`:       "sys_user_grmember",
		`o = {p: 'a'}; o.p = u; t = o.p`:          "a",
		`o[0] = 'a'; t = o[0]`:                    "a",
		`var [u] = ['b'], t = 'a'; var t`:         "a",
		`o = {...u, p: 'a'}; t = o.p`:             "a",
		halves + `t = h + h`:                      half + half,
		halves + `t = [h, h].join('')`:            half + half,
		halves + `t = h + h + 'a'`:                "?",
		halves + `t = [h, h].join()`:              "?",
		`t = 'a'; t = u`:                          "?",
		`t = 'a' - 'b'`:                           "?",
		`t = 'a' + u`:                             "?",
		`t = u + 'a'`:                             "?",
		"t = `a${u}`":                             "?",
		`t = ['a', u].join()`:                     "?",
		`t = [].join()`:                           "?",
		`t = u.join()`:                            "?",
		`t = u.reverse()[0]`:                      "?",
		`t = u.trim()`:                            "?",
		`t = ['a'][1]`:                            "?",
		`t = ['a']['-1']`:                         "?",
		`t = ['a'].length`:                        "?",
		`t = gs.base64Decode(u)`:                  "?",
		`t = 'a'.replace(/a/, 'b')`:               "?",
		`t = 'a'.replace('a')`:                    "?",
		`t = 'a'.other('a', 'b')`:                 "?",
		`o[u] = 'a'; t = o[v]`:                    "?",
		`o.role = 'a'; t = other.role`:            "?",
		`o.p = 'a'; t = new GlideRecord('b').p`:   "?",
		`new GlideRecord('b').p = 'a'; t = any.p`: "?",
	} {
		expect.Equal(t, source, valueOfT(t, source), want)
	}
	expectEach(t, "changes_accounts", "columns = {locked_out: false}; query.update(columns);")
}

func TestACountOfPlacesStopsAtItsLimit(t *testing.T) {
	does := reader.Does([]byte(strings.Repeat("eval(a);", maxPlaces+1)))
	expect.Equal(t, "the places", does[EvaluatesText], maxPlaces)
}

func TestCapabilitiesAreComparedAndJoinedByTheirCounts(t *testing.T) {
	now := Capabilities{GrantsRoles: 3, CallsOut: 1}
	earlier := Capabilities{GrantsRoles: 1, CallsOut: 2, ErasesLogs: 1}
	expect.Equal(t, "beyond", now.Beyond(earlier), Capabilities{GrantsRoles: 2})
	expect.Equal(t, "with", now.With(earlier), Capabilities{GrantsRoles: 3, CallsOut: 2, ErasesLogs: 1})
}

func TestOnlyWhatIsNewAndLikeABackdoorIsADanger(t *testing.T) {
	for newly, want := range map[Capabilities]string{
		{ChangesAccounts: 1}:  "unlocks accounts or sets passwords",
		{NamesCollector: 1}:   "names the collector's account",
		{ErasesLogs: 1}:       "erases logs",
		{ForgesDates: 1}:      "forges dates or authors",
		{EvaluatesText: 1}:    "",
		{CallsOut: 1}:         "",
		{ReadsCredentials: 1}: "",
		{Impersonates: 1}:     "",
	} {
		expect.Equal(t, newly.Names()[0], Danger(newly, newly), want)
		expect.Equal(t, "when it is not new", Danger(Capabilities{}, newly), "")
	}

	both := Capabilities{EvaluatesText: 1, CallsOut: 1}
	expect.Equal(t, "a new eval", Danger(Capabilities{EvaluatesText: 1}, both), "fetches text and runs it")
	expect.Equal(t, "a new call", Danger(Capabilities{CallsOut: 1}, both), "fetches text and runs it")
	expect.Equal(t, "neither new", Danger(Capabilities{}, both), "")
}
