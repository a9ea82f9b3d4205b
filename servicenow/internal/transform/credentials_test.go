package transform

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
)

type values = map[string]any

func packed(tb testing.TB, row values) []byte {
	tb.Helper()
	payload, err := record.Pack(row)
	expect.NoError(tb, err)
	return payload
}

// In these rows, «…» marks what must become [redacted]. All else must stay.
var marks = regexp.MustCompile(`«[^»]*»`)

func TestKnownCredentialsAreMaskedAndAllElseStays(t *testing.T) {
	audit := func(table, field, value string) map[string]string {
		return map[string]string{"tablename": table, "fieldname": field, "oldvalue": "", "newvalue": value, "documentkey": "abc"}
	}
	one := func(column, value string) map[string]string { return map[string]string{column: value} }
	for _, tt := range []struct {
		table string
		row   map[string]string
	}{
		{"sys_user", map[string]string{"user_password": "«$s$x=»", "password_needs_reset": "true", "last_password_change": "2026-01-01", "user.user_password": "«h»"}},
		{"oauth_entity", map[string]string{"client_secret": "«s»", "client_id": "id", "token_url": "https://a/b", "access_token_lifespan": "1800"}},
		{"u_custom", map[string]string{"u_api_key": "«k»", "u_use_password": "false", "ssh_private_key": "«k»", "message_key": "m", "password": ""}},
		{"sys_audit", audit("oauth_entity", "client_secret", "«new»")},
		{"sys_audit", audit("sys_user", "password_needs_reset", "true")},
		{"sys_audit", audit("incident", "description", "my password is weak")},
		{"sys_audit", audit("sys_properties", "value", "«anything»")},
		{"sys_audit", audit("sys_properties", "value", "false")},
		{"sys_audit", audit("sys_properties", "description", "text")},
		{"sys_audit", audit("sys_rest_message", "rest_endpoint", "https://jo:«pw»@host/a?api_key=«k»&b=c")},
		{"sys_properties", map[string]string{"name": "x_acme.apiKey.production", "type": "string", "value": "«k»"}},
		{"sys_properties", map[string]string{"name": "x_acme.thing", "type": "password2", "value": "«k»"}},
		{"sys_properties", map[string]string{"name": "glide.password.min_length", "value": "12"}},
		{"sys_properties", map[string]string{"name": "glide.sm.default_mode", "value": "deny"}},
		{"syslog_transaction", one("url", "/login.do?user_name=ann&user_password=«a b'c%26d^»&sysparm_ck=«1f»&ni.nolog.user_password=true&sys_action=x")},
		{"syslog_transaction", one("url", "/a.do;jsessionid=«1F»?user%5Fpassword=«x»&sys_original.sys_user.user_password=«y»&f=user_password")},
		{"syslog_transaction", one("url", "/nav_to.do?uri=login.do%3Fuser_password%3D«x%2526y»%26a%3Db&c=d")},
		{"syslog_transaction", one("url", "/u_list.do?sysparm_query=active%3Dtrue%5Eu_token%3D«x»%5Ename%3Dy&a=100%")},
		{"sysevent", one("uri", "user_password=«x»&a=b")},
		{"syslog", one("message", "GET https://h/p?access_token=«abc» failed; password=unknown")},
		{"sys_script", one("script", "if (a&&password==b) { var token = c; get('?token=' + token); }")},
		{"sys_audit_delete", one("payload", `<?xml version="1.0"?><sys_user><user_name>jo</user_name><user_password>«$s&lt;»</user_password><password_needs_reset>true</password_needs_reset><last_password/></sys_user>`)},
		{"sys_update_xml", one("payload", `<r><client_secret display_value="«s»"><![CDATA[«a<b»]]></client_secret><name>n</name></r>`)},
		{"sys_update_xml", one("payload", `<sys_properties><value><![CDATA[«v»]]></value><name>smtp.password</name></sys_properties><sys_properties><name>a</name><value>w</value></sys_properties>`)},
		{"sys_update_xml", one("payload", `<sys_properties><name>a</name><type>password2</type><value>«v»</value></sys_properties>`)},
		{"sys_audit_delete", one("payload", `<payload>&lt;password&gt;«x»&lt;/password&gt;&lt;a&gt;b&lt;/a&gt;</payload>`)},
		{"sys_audit_delete", one("payload", `<a>b</a><password>«cut sho»`)},
		{"ecc_queue", one("payload", `<parameters><parameter value="«x»" name="jdbc_password"/><parameter name="host" value="h"/></parameters>`)},
		{"u_queue", one("payload", `{"user":"jo","apiKey": "«a\"b»","inner":"{\"password\":\"«c»\"}"}`)},
		{"u_queue", one("payload", `{"user_password":{"value":"«a»","display_value":"«b»"},"pin_token":«1234»,"api_key":["«c»"],"n":1}`)},
		{"u_queue", one("payload", `[{"value":"«a»","name":"smtp.password"},{"name":"b","type":"password2","value":"«c»"},{"name":"d","value":"e"}]`)},
		{"u_queue", one("payload", `<wsse:Password Type="t">«a»</wsse:Password><h><name>Authorization</name><value>«b»</value></h>`)},
		{"u_queue", one("payload", `<sys_audit><fieldname>user_password</fieldname><newvalue>«a»</newvalue><oldvalue>«b»</oldvalue></sys_audit>`)},
		{"sys_update_xml", one("payload", `<r><text><![CDATA[send <token> to me]]></text><note>or &lt;password&gt;</note><token>«t»</token><a>b</a></r>`)},
		{"syslog_transaction", one("url", "/oauth_redirect.do?code=«SplxlOBeZQ»&state=7")},
		{"syslog_transaction", one("url", "/regions.do?code=US&state=CA")},
		{"syslog_transaction", one("session", "«5F0C2B9E1B7C4410A8E2F3A4»C1D2E3F4")},
		{"sysevent", one("parm2", "«5F0C2B9E1B7C4410A8E2F3A4»C1D2E3F4")},
		{"sys_user_session", one("id", "«5F0C2B9E1B7C4410A8E2F3A4»C1D2E3F4")},
		{"u_chat", one("session", "46d44a23a9fe19810012d100cca80666")},
		{"sys_audit", audit("sys_rest_message_fn_headers", "value", "«an-opaque-key»")},
		{"sys_audit", audit("sys_rest_message_fn_headers", "value", "application/json; charset=utf-8")},
		{"sys_rest_message_headers", map[string]string{"name": "X-Acme", "value": "«an-opaque-key»"}},
		{"sys_audit", audit("incident", "work_notes", "New password: «Autumn-77»")},
		{"sys_outbound_http_log", one("request_body", `client_secret=«a»&code_verifier=«b»&scope=c`)},
		{"sysevent", one("parm1", `user_password=«a»&g_ck=«b»`)},
		{"sys_properties", map[string]string{"name": "google.maps.key", "value": "«k»"}},
		{"sys_properties", map[string]string{"name": "x_acme.token.allowed_users", "value": "jo"}},
		{"u_custom", map[string]string{"u_use_password": "TRUE", "u_has_token": "1", "password1": "«a»", "private_key_pem": "«b»"}},
		{"sys_outbound_http_log", one("request_headers", `[{"name":"Authorization","value":"«a»"},{"name":"Accept","value":"b"}]`)},
		{"sys_outbound_http_log", one("request_headers", "Authorization: «Digest username=\"a\", response=\"b\"»\nAccept: c")},
		{"sys_outbound_http_log", one("request_headers", `{Accept=text/xml, Authorization=«Basic YTpi==», x-sn-apikey=«k»}`)},
	} {
		row, want := values{}, map[string]string{}
		for name, text := range tt.row {
			row[name] = strings.NewReplacer("«", "", "»", "").Replace(text)
			want[name] = marks.ReplaceAllLiteralString(text, Redacted)
		}
		masked := NewCredentials(tt.table, nil).Mask(packed(t, row))
		columns := record.Texts(masked)
		delete(columns, activity.SecretsKey)
		expect.Equal(t, tt.table, columns, want)
		expect.Equal(t, "masked twice", asJSON(t, NewCredentials(tt.table, nil).Mask(masked)), asJSON(t, masked))
	}
}

func TestDisplayValuesAreMaskedToo(t *testing.T) {
	both := func(text string) values { return values{"value": text, "display_value": text} }
	masked := NewCredentials("sys_audit", nil).Mask(packed(t, values{"fieldname": both("password"), "newvalue": both("x")}))
	expect.Equal(t, "record", masked, packed(t, values{"fieldname": both("password"), "newvalue": both(Redacted)}))
}

func FuzzMaskingOnlyTakesOut(f *testing.F) {
	f.Add(`<a password="x"><password><![CDATA[y]]></password>?token=%3D&{"secret":"z"}://a:b@c`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, holds := range []content{plainText, urlText, payloadText, headerText} {
			rest := text
			masked, _ := holds.mask([]byte(text))
			for kept := range strings.SplitSeq(string(masked), Redacted) {
				_, after, isThere := strings.Cut(rest, kept)
				if !isThere {
					t.Fatalf("%q is not from %q", kept, text)
				}
				rest = after
			}
		}
	})
}

func TestASecretWordIsFoundAnywhereInALongPayload(t *testing.T) {
	for length := range 2100 {
		filler := strings.Repeat("x", length)
		for _, word := range secretWords {
			if length%100 == 0 || word == "password" {
				expect.Equal(t, fmt.Sprint(word, " after ", length), hasSecretWord([]byte(filler+strings.ToUpper(word[:2])+"%5F"+word[2:]+filler)), true)
			}
		}
		expect.Equal(t, "filler", hasSecretWord([]byte(filler+"broken")), false)
	}
}

func BenchmarkCredentials(b *testing.B) {
	for table, row := range map[string]values{
		"ecc_queue": {"payload": strings.Repeat("lorem ipsum ", 8000)},
		"sys_audit": {"tablename": "incident", "fieldname": "assigned_to", "oldvalue": "46d44a23a9fe19810012d100cca80666", "newvalue": "", "user": "beth.anglin", "reason": ""},
		"syslog_transaction": {
			"url": "/incident_list.do?sysparm_query=active%3Dtrue%5Eshort_descriptionLIKEprinter&sysparm_view=default", "type": "list",
			"user_agent": "Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/126.0.0.0 Safari/537.36", "remote_ip": "192.0.2.1",
			"session": "5F0C2B9E1B7C4410A8E2F3A4C1D2E3F4",
		},
	} {
		row["sys_id"], row["sys_created_on"], row["sys_created_by"] = "3bf98798cae979500a8c6d7f8d485abc", "2026-06-11 09:14:33", "beth.anglin"
		payload, c := packed(b, row), NewCredentials(table, nil)
		b.Run(table, func(b *testing.B) {
			for b.Loop() {
				c.Mask(payload)
			}
		})
	}
}
