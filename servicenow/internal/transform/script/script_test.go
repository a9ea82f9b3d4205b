package script

import (
	"fmt"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

var (
	reader  = Reader{Key: []byte("a key"), Account: "lc.reader"}
	digests = regexp.MustCompile(`\[redacted:[0-9a-f]{6}\]`)
)

func textOf(source string, earlier Summary) string {
	_, text := reader.Read([]byte(source), earlier)
	return digests.ReplaceAllString(text, "#")
}

var maskings = map[string]string{
	`tokenRequest.setBasicAuth('svc', 'hunter2');`:                       `tokenRequest.setBasicAuth('#', '#');`,
	`m.setEndpoint("https://hooks.example.com/T0/hunter2");`:             `m.setEndpoint("https://hooks.example.com#");`,
	`get('https://svc:hunter2@h/'); get('https://hunter2/@h');`:          `get('#'); get('#');`,
	`var t = 'incident', g = new GlideRecord(t); g.setValue('state', 2)`: `var t = 'incident', g = new GlideRecord(t); g.setValue('state', 2)`,
	`tokenOwner.setValue('locked_out', false); u['user_password'] = 'x'`: `tokenOwner.setValue('locked_out', false); u['user_password'] = '#'`,
	`g.addQuery('user_password', 'hunter2'); gs.hasRole('itil')`:         `g.addQuery('user_password', '#'); gs.hasRole('itil')`,
	`cache.getValue('hunter2'); keys['hunter2']; o = {'hunter2': 1}`:     `cache.getValue('#'); keys['#']; o = {'#': 1}`,
	`gs.getProperty('glide.servlet.uri', 'hunter2')`:                     `gs.getProperty('glide.servlet.uri', '#')`,
	`gs.getProperty('9f8e7d6c5b4a39281706')`:                             `gs.getProperty('#')`,
	"// hunter2\r\na(); /* hunter2\nhunter2 */ b();":                     "/*#*/\na(); /*#\n*/ b();",
	"a = `hunter2 ${b('hunter2')} hunter2`; c = `hunter2`":               "a = `#${b('#')}#`; c = `#`",
	`a = b / c / d; if (/'hunter2/.test(a)) e('hunter2'); pin = 482913`:  `a = b / c / d; if (/#/.test(a)) e('#'); pin = #`,
	`o = {p: 'hunter2'}; gs.getProperty(c.p); k = [1, 2, 115, 101]`:      `o = {p: '#'}; gs.getProperty(c.p); k = [1, 2, #, #]`,
	`get('https://eo1a2b3c.m.example.net')`:                              `get('https://#.m.example.net')`,
	`a = /=hunter2/; b = 10000; k = [1, -2, -3,` + "\n4]":                "a = /#/; b = #; k = [1, -2, -#,\n#]",
	"a = `${b}hunter2${c}`":                                              "a = `${b}#${c}`",
	`current.getValue('state'); current['state'] = 1`:                    `current.getValue('state'); current['state'] = 1`,
	`current.send('hunter2'); cache['hunter2'] = 1`:                      `current.send('#'); cache['#'] = 1`,
	`cache.where(a).getValue('hunter2')`:                                 `cache.where(a).getValue('#')`,
	`return a ? '' : 1000;`:                                              `return a ? '' : 1000;`,
	`var password = 'hunter2`:                                            NoText,
	`the password is hunter2`:                                            NoText,
}

func TestOnlyNamesShip(t *testing.T) {
	for source, want := range maskings {
		expect.Equal(t, source, textOf(source, Summary{}), want)
	}
}

func TestOnlyTheLinesThatChangedShip(t *testing.T) {
	const before = "a();\nif (b) {\n  c('one');\n}\nd();"
	earlier, _ := reader.Read([]byte(before), Summary{})
	earlier = Decode(earlier.Encode())
	for source, want := range map[string]string{
		before:                                 "[lines 1 to 5 as before]",
		"a();\nif (b) {\n  c('two');\n}\nd();": "[lines 1 to 2 as before]\n  c('#');\n[lines 4 to 5 as before]",
		"e();\na();\nif (b) {\n\tc('one');\n}\nd();": "e();\n[lines 2 to 6 as before]",
		"a();":                   "[lines 1 to 1 as before]\n[4 fewer than before]",
		"d();":                   "[lines 1 to 1 as before]\n[4 fewer than before]",
		"d();\na();\nd();\ne();": "d();\n[lines 2 to 2 as before]\nd();\ne();\n[1 fewer than before]",
		"a();\nd();":             "[lines 1 to 2 as before]\n[3 fewer than before]",
		"d();\na();":             "[lines 1 to 1 as before]\na();\n[3 fewer than before]",
		"":                       "",
	} {
		expect.Equal(t, source, textOf(source, earlier), want)
	}
}

func TestDigestsDependOnTheKey(t *testing.T) {
	_, one := reader.Read([]byte("a('b')"), Summary{})
	_, other := Reader{Key: []byte("another")}.Read([]byte("a('b')"), Summary{})
	if one == other {
		t.Errorf("both are %s", one)
	}
}

var capabilitiesOf = map[string]string{
	`g = new GlideRecord("sys_user_has_role"); g.insert();`:                                                    "grants_roles",
	`function go() { new G(T).insert(); } var T = 'sys_user_' + "grmember", G = GlideRecord;`:                  "grants_roles",
	`this.t = ['sys', 'user', 'has', 'role'].join('_'); g = new global['GlideRecord'](this.t); g['insert']();`: "grants_roles",
	`new GlideQuery(gs.base64Decode('c3lzX3VzZXJfaGFzX3JvbGU=')).where('a', b).update({role: r});`:             "grants_roles",
	`g = GlideRecord('\x73ys_group_has_role'); save(g); function save(r) { r.role = a; r.insert(); }`:          "grants_roles",
	`make('sys_user_has_role'); function make(t) { var r = new GlideRecord(t); r.insert(); }`:                  "grants_roles",
	`t = 'elor_sah_resu_sys'.split('').reverse().join(''); new GlideRecord(t).insert()`:                        "grants_roles",
	`g = new GlideRecord("sys_user_has_role"); g.query(); t = new GlideRecord("task"); t.insert();`:            "",
	`m = new GlideRecord("sys_user_grmember"); m.get(id); current.group = m.group; current.insert();`:          "",

	`g = new GlideRecord('sys_user_has_role'); with (g) { role = r; insert(); }`:                            "grants_roles",
	`g = new GlideRecord('sys_user_has_role'); if (a) g = new GlideRecord('task'); g.role = r; g.insert();`: "grants_roles",
	`g = new GlideRecord('sys_user_has_role'); g.query(); g = new GlideRecord('task'); g.insert();`:         "",
	`new GlideQuery('sys_user').where(a, b).update({locked_out: false})`:                                    "changes_accounts",
	`tokenOwner.setValue('locked_out', false);`:                                                             "changes_accounts",
	`var c = 'locked' + '_out'; u[c] = !1;`:                                                                 "changes_accounts",
	`u.user_password.setDisplayValue(p);`:                                                                   "changes_accounts",
	`u = new GlideRecord('sys_user'); u.active = true;`:                                                     "changes_accounts",
	`u.locked_out = true; if (u.user_password == a) b();`:                                                   "",
	`u.addQuery("locked_out", false); task.active = true;`:                                                  "",
	`// u.locked_out = false; eval(a)` + "\nb('eval(a)');":                                                  "",

	`eval(new sn_ws.RESTMessageV2().execute().getBody());`: "evaluates_text calls_out",
	`var run = this['ev' + 'al']; run.call(null, text);`:   "evaluates_text",
	`JSON.parse(new sn_ws.RESTMessageV2().execute());`:     "calls_out",
	`send(request.getParameter('user_password'));`:         "reads_credentials",
	`gs.getUserName() == 'LC.Reader'`:                      "names_collector",
	`current.addEncodedQuery('sys_created_by!=lc.reader')`: "names_collector",
	`a('lc.reader.two')`:                                   "",
	`gs.getSession().impersonate(id);`:                     "impersonates",
	`g.autoSysFields(false); g.sys_created_on = past;`:     "forges_dates",
	`new GlideRecord('sys_audit').deleteMultiple();`:       "erases_logs",
	`for each (a in b) c();`:                               "does_not_parse",
}

func TestWhatAScriptDoesIsFoundHoweverItIsSpelt(t *testing.T) {
	for source, want := range capabilitiesOf {
		expect.Equal(t, source, strings.Join(reader.Does([]byte(source)).Names(), " "), want)
	}
}

func TestOnlyAnotherPlaceMakesACapabilityNew(t *testing.T) {
	const grant = "g = new GlideRecord('sys_user_has_role'); g.role = 'a'; g.insert();\n"
	before := reader.Does([]byte(grant))
	for source, want := range map[string]string{
		"// A comment.\n" + grant: "",
		grant + grant:             "grants roles",
		strings.Replace(grant, "'a'", "'2831a114c611228501d4ea6c309d626d'", 1): "grants roles",
	} {
		now := reader.Does([]byte(source))
		expect.Equal(t, source, Danger(now.Beyond(before), now), want)
	}
}

func manyVariables(n int) string {
	var source strings.Builder
	for i := range n {
		fmt.Fprintf(&source, "var v%d = v%d;\n", i, i/2)
	}
	return source.String()
}

func TestAScriptPastALimitShipsNoText(t *testing.T) {
	for _, source := range []string{
		manyVariables(maxWords + 1),
		strings.Repeat("(", 100_000),
		strings.Repeat("a+", maxDepth) + "a",
	} {
		expect.Equal(t, source[:20], textOf(source, Summary{}), NoText)
	}
}

func TestAScriptIsTooLargeOnlyPastALimit(t *testing.T) {
	repeated := func(piece string) func(int) string {
		return func(count int) string { return strings.Repeat(piece, count) }
	}
	words := func(format string) func(int) string {
		return func(count int) string {
			var source strings.Builder
			for i := range count {
				fmt.Fprintf(&source, format, i)
			}
			return source.String()
		}
	}
	for what, tt := range map[string]struct {
		limit int
		build func(count int) string
	}{
		"bytes":         {limit: maxBytes, build: repeated("a")},
		"lines":         {limit: maxLines, build: repeated("\r\n")},
		"old Mac lines": {limit: maxLines, build: repeated("\r")},
		"signs":         {limit: maxTokens, build: repeated(";")},
		"tokens":        {limit: maxTokens, build: repeated("ab ")},
		"both":          {limit: maxTokens / 2, build: repeated("a;")},
		"words":         {limit: maxWords, build: words("$%[1]d+%[1]d;")},
	} {
		expect.Equal(t, what+" at the limit", isTooLarge([]byte(tt.build(tt.limit))), false)
		expect.Equal(t, what+" past it", isTooLarge([]byte(tt.build(tt.limit+1))), true)
	}
}

func TestAWordHasTheCharactersOfANameOrANumber(t *testing.T) {
	for _, c := range "azAZ09_$\\é\u0080" {
		expect.Equal(t, string(c), isOfWord(c), true)
	}
	for _, c := range "`{@[/: \x7f" {
		expect.Equal(t, string(c), isOfWord(c), false)
	}
}

func TestALongTextIsCutAtALine(t *testing.T) {
	line := strings.Repeat("a", maxShipped)
	expect.Equal(t, "after the line that fills it", textOf(line+"\nb\nc", Summary{})[maxShipped:], "\n[lines 2 to 3 left out]")
}

func TestNoSummaryIsThatOfNoScript(t *testing.T) {
	expect.Equal(t, "the summary", Decode(nil), Summary{})
}

func TestAScriptWhoseTokensCannotAllBeReadIsNotMasked(t *testing.T) {
	for _, source := range []string{"a = 'hunter2", "a @ b", "a = `hunter2"} {
		_, ok := reader.mask([]byte(source), nil)
		expect.Equal(t, source, ok, false)
	}
}

// liveBytes returns the size of the heap that a value keeps alive.
func liveBytes[T any](build func() T) uint64 {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	built := build()
	runtime.GC()
	runtime.ReadMemStats(&after)
	runtime.KeepAlive(built)
	return after.HeapAlloc - min(before.HeapAlloc, after.HeapAlloc)
}

func TestTheMemoryOfAWalkFollowsTheSizeOfTheScript(t *testing.T) {
	const bytesForEachByte = 200
	start := "var s = '" + strings.Repeat("a", 250) + "', list = [" + strings.Repeat("s,", 250) + "];"
	for _, line := range []string{"s.split('');", "list.reverse();"} {
		source := start + strings.Repeat(line, 5000)
		tree, err := js.Parse(parse.NewInputString(source), js.Options{})
		expect.NoError(t, err)
		if kept := liveBytes(func() *findings { return study(tree, "") }); kept > uint64(bytesForEachByte*len(source)) {
			t.Errorf("%d bytes of %s keep %d MiB", len(source), line, kept>>20)
		}
	}
}

// FuzzRead puts a string before and after any code. If the whole parses, neither may ship.
func FuzzRead(f *testing.F) {
	for source := range maskings {
		f.Add(source)
	}
	for source := range capabilitiesOf {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, code string) {
		if reader.Does([]byte(code)).Has(DoesNotParse) || strings.Contains(code, "q7w") {
			return
		}
		summary, text := reader.Read([]byte("f('q7w q7w');\n"+code+"\n;f('q7w q7w', \"q7w q7w\"); // q7w"), Summary{})
		if strings.Contains(text, "q7w") {
			t.Errorf("a string shipped: %s", text)
		}
		expect.Equal(t, "the summary once it is stored", Decode(summary.Encode()), summary)
	})
}

// BenchmarkRead shows the same speed at each size, if time is linear.
func BenchmarkRead(b *testing.B) {
	for name, line := range map[string]string{
		"ordinary": "var task = new GlideRecord('task'); task.addQuery('active', true); // Find the open ones.\n",
		"comments": "// serves /api/x/*\nroute('a', 'b');\n",
		"joins":    "text += text + 'a';\n",
	} {
		for _, size := range []int{10 << 10, 1 << 20} {
			source := []byte(strings.Repeat(line, size/len(line)))
			b.Run(name+"/"+strconv.Itoa(size), func(b *testing.B) {
				b.SetBytes(int64(len(source)))
				for b.Loop() {
					reader.Read(source, Summary{})
				}
			})
		}
	}
}

func TestCodeThatDoesNotParseIsNewsOnlyAsItGrowsMoreTelling(t *testing.T) {
	const grant, typo = "new GlideRecord('sys_user_has_role').insert();", "\nfor each (a in b) c();"
	var earlier Summary
	for _, step := range [][2]string{
		{grant, "grants roles"}, {grant + typo, "does not parse"}, {grant + typo + "// A comment.", ""}, {grant + grant + typo, "does not parse"}, {grant, ""},
	} {
		now, _ := reader.Read([]byte(step[0]), earlier)
		danger, _, _ := strings.Cut(Danger(now.Does.Beyond(earlier.Does), now.Does), ",")
		expect.Equal(t, step[0], danger, step[1])
		earlier = now
	}
}

func TestAWalkStopsWhereATreeIsTooDeep(t *testing.T) {
	var nested js.IExpr = &js.Var{Data: []byte("a")}
	for range maxDepth {
		nested = &js.GroupExpr{X: nested}
	}
	tree := &js.AST{BlockStmt: js.BlockStmt{List: []js.IStmt{&js.ExprStmt{Value: nested}}}}
	expect.Equal(t, "it is too deep", study(tree, "").isTooDeep, true)
}
