package plan

import (
	"regexp"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// presetRedactor returns that of a feed of preset=security_full, which may not reduce URLs.
func presetRedactor(t testing.TB, name string) *transform.Redactor {
	t.Helper()
	var rules []transform.Rule
	for _, r := range catalog.FeedNamed(name).Redact {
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

func TestAMIDCommandKeepsOnlyItsProgram(t *testing.T) {
	redactor := presetRedactor(t, "mid_commands")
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
	redactor := presetRedactor(t, "sys_audit")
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
