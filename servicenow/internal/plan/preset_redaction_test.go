package plan

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"go.yaml.in/yaml/v4"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// redactorOf returns that of a feed of preset=security_full, which may not reduce URLs.
func redactorOf(t testing.TB, name string) *transform.Redactor {
	t.Helper()
	type feed struct {
		Name   string
		Redact []struct {
			Field, Pattern string
			IfField        string `yaml:"if_field"`
			IfPattern      string `yaml:"if_pattern"`
		}
	}
	var preset struct{ Feeds []feed }
	expect.NoError(t, yaml.Unmarshal(catalog.Presets, &preset))
	var rules []transform.Rule
	for _, r := range preset.Feeds[slices.IndexFunc(preset.Feeds, func(f feed) bool { return f.Name == name })].Redact {
		rules = append(rules, transform.Rule{Field: r.Field, Pattern: r.Pattern, IfField: r.IfField, IfPattern: r.IfPattern})
	}
	redactor, err := transform.NewRedactor(rules)
	expect.NoError(t, err)
	return redactor
}

var marked = regexp.MustCompile(`(?s)«(.*?)»`)

// expectRedacted wants just the parts of a column's text that are marked «so» to be taken out.
func expectRedacted(t *testing.T, redactor *transform.Redactor, row map[string]string, column, text string) {
	t.Helper()
	row[column] = marked.ReplaceAllString(text, "$1")
	got, _, err := msgp.ReadMapStrIntfBytes(redactor.Redact(msgp.AppendMapStrStr(nil, row)), nil)
	expect.NoError(t, err)
	expect.Equal(t, column, got[column], any(marked.ReplaceAllString(text, transform.Redacted)))
}

func TestCodeLosesItsCredentialsAndNothingElse(t *testing.T) {
	scripts := []string{
		`var password = '«a(x9»', pwd = "«two words»", apiKey = '«it\'s; "so"»';`,
		"const token = `«a b»`, secret = `${run()}`;",
		`isUp({token: '«a»', "client_secret": "«b c»"}); o['x.password'] = '«d»'; if (pwd === '«e f»') go();`,
		`r.setRequestHeader('X-API-Key','«a»'); r.setRequestHeader("Authorization", "«Token b»");`,
		`r.setRequestHeader('Authorization', 'Bearer ' + '«a»'); h = 'Bearer «abcd.1234»'; h = 'Token «abcd1234»';`,
		`h = 'Basic '+gs.base64Encode('«svc:a b»'); GlideStringUtil.base64Encode(user + ':' + '«c»');`,
		`r.setBasicAuth('svc', '«a (b)»'); r.setBasicAuth(gs.getProperty('user'), "«c»"); c.setPassword('«d»');`,
		`r.setEndpoint('https://h/v1?api_key=«a-1»&page=2&sig=«b%2F»'); get('https://svc:«c»@h/');`,
		`r.setRequestBody('client_secret=«a»&password=«b»');`,
		`r.setRequestBody('{"password":"«a»"}'); r.setRequestBody("{\"token\":\"«b==»\"}");`,
		"// password = '«two words»'\n/* don't: token = '«a»' */ secret = '«b c»';",
		`u.setDisplayValue('user_password','«x»'); u.user_password.setDisplayValue('«y»'); u.update();`,

		`u.setDisplayValue('title','Engineer'); u.setValue('user_password', chosen); password = '';`,
		`url = '?token=' + getToken('chat') + '&password='+pwd+'&a=1';`,
		`a = 'password=';u.locked_out=false;b = ''; c = "token='"; run(); d = "'";`,
		"/* password=' */ run(); /* ' */ // token='\nrun(); // '",
		`a?token=eval(b):0;`,
	}
	for feed, columns := range map[string][]string{
		"business_rules": {"script", "condition"}, "script_includes": {"script"}, "rest_endpoints": {"operation_script"},
	} {
		redactor := redactorOf(t, feed)
		for _, column := range columns {
			for _, script := range scripts {
				expectRedacted(t, redactor, map[string]string{}, column, script)
			}
		}
	}
}

func TestAMIDCommandKeepsOnlyItsProgram(t *testing.T) {
	redactor := redactorOf(t, "mid_commands")
	for _, command := range []string{
		`whoami`, `C:\bin\net.exe« user a b»`, `/bin/echo«|a»`, `svc«:a@host»`, "sh«\na»",
		`PGPASSWORD=«a» psql« -h db»`, `A=«a» B«=b psql»`, `A«='two words' psql»`, `A«=two\ words psql»`, `«$env:A='a';psql»`,
	} {
		for _, topic := range []string{"Command", "SSHCommand"} {
			expectRedacted(t, redactor, map[string]string{"topic": topic}, "name", command)
		}
	}
}

func TestTheAuditTrailLosesTheValuesOfSecretColumnsAndCode(t *testing.T) {
	redactor := redactorOf(t, "sys_audit")
	for value, columns := range map[string][]string{
		"«a»": {"u_pwd", "u_db_pass", "u_pw", "u_api_key", "script", "operation_script", "script_plain", "condition", "advanced_condition"},
		"a":   {"description", "state", "u_bypass"},
	} {
		for _, column := range columns {
			for _, side := range []string{"oldvalue", "newvalue"} {
				expectRedacted(t, redactor, map[string]string{"tablename": "u_table", "fieldname": column}, side, value)
			}
		}
	}
}

func BenchmarkRedactingAScript(b *testing.B) {
	line := "var task = new GlideRecord('task'); task.addQuery('active', true); // Find the open ones.\n"
	row := msgp.AppendMapStrStr(nil, map[string]string{"script": strings.Repeat(line, 100)})
	redactor := redactorOf(b, "script_includes")
	b.SetBytes(int64(len(row)))
	for b.Loop() {
		redactor.Redact(row)
	}
}
