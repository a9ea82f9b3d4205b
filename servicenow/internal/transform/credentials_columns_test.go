package transform

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
)

// texts is a row in which «…» marks what must be masked.
type texts = map[string]string

var withoutMarks = strings.NewReplacer("«", "", "»", "").Replace

func expectMasked(t *testing.T, c *Credentials, marked texts) {
	t.Helper()
	row, want := values{}, texts{}
	for name, text := range marked {
		row[name] = withoutMarks(text)
		want[name] = marks.ReplaceAllLiteralString(text, Redacted)
	}
	got := record.Texts(c.Mask(packed(t, row)))
	delete(got, activity.SecretsKey)
	expect.Equal(t, c.table, got, want)
}

// expectEachMasked tries texts in one column of a table that the catalog does not know.
func expectEachMasked(t *testing.T, column string, marked ...string) {
	t.Helper()
	for _, text := range marked {
		expectMasked(t, NewCredentials("u_custom", nil), texts{column: text})
	}
}

const (
	aSession       = "5F0C2B9E1B7C4410A8E2F3A4C1D2E3F4"
	aMaskedSession = "«5F0C2B9E1B7C4410A8E2F3A4»C1D2E3F4"
	aSysID         = "46d44a23a9fe19810012d100cca80666"
)

func TestAColumnHasASpecialMeaningOnlyInItsOwnTable(t *testing.T) {
	for table, rows := range map[string][]texts{
		"u_custom": {
			{"name": "smtp.password", "value": "some long text"},
			{"id": aSession, "parm1": aSession},
			{"session": "the morning session"},
			{"session": aMaskedSession},
			{"session_id": "«abcdefghi»jklmnopq"},
			{"session_id": "abcdefghijklmnop"},
			{"session_id": "no id, but some words"},
			{"sys_id": "password=hunter2"},
		},
		"sys_user_session":         {{"name": aSession}},
		"sys_rest_message_headers": {{"name": "X-Acme-Version"}},
		"syslog":                   {{"session": "«46d44a23a9fe19810012d100»cca80666"}},
		"sysevent": {
			{"parm1": aMaskedSession, "instance": aSession},
			{"parm1": strings.Repeat("1", 32), "parm2": aSession + "A"},
			{"parm2": "Password: «hunter2»"},
		},
		"sys_properties": {
			{"name": "x_acme.token.tries", "type": "integer", "value": "12"},
			{"name": "x_acme.note", "value": "Password: «hunter2»"},
		},
		"sys_audit": {
			{"tablename": "sys_rest_message_headers", "fieldname": "name", "newvalue": "X-Acme-Version"},
			{"tablename": "u_custom", "fieldname": "value", "newvalue": "some long text"},
		},
	} {
		c := NewCredentials(table, nil) // Each row meets what the last has left in it.
		for _, row := range rows {
			expectMasked(t, c, row)
		}
	}
}

func TestAFeedsOwnRuleTakesOverOnlyCodeAndASessionThatItAlwaysRedacts(t *testing.T) {
	for _, tt := range []struct {
		rule Rule
		text string
	}{
		{rule: Rule{Field: "code", Script: true}, text: "?password=hunter2"},
		{rule: Rule{Field: "code"}, text: "?password=«hunter2»"},
		{rule: Rule{Field: "password", Script: true}, text: "«hunter2»"},
		{rule: Rule{Field: "session_id"}, text: aSession},
		{rule: Rule{Field: "session_id", IfField: "type"}, text: aMaskedSession},
	} {
		expectMasked(t, NewCredentials("u_custom", nil, tt.rule), texts{tt.rule.Field: tt.text})
	}
}

func TestTheColumnsThatDecideAreReadOnceAndDoNotShip(t *testing.T) {
	audits := NewCredentials("sys_audit", []string{"oldvalue", "newvalue", "fieldname"})
	expect.Equal(t, "of audits", audits.Extra(), []string{"field_name", "field", "tablename", "table_name"})
	expect.Equal(t, "without masking", (*Credentials)(nil).Extra(), nil)

	properties := NewCredentials("sys_properties", []string{"value"})
	for name, want := range map[string]string{"a.password": `{"value":"[redacted]"}`, "a.colour": `{"value":"red"}`} {
		expect.Equal(t, name, asJSON(t, properties.Mask(packed(t, values{"name": name, "value": "red"}))), want)
	}
}

func TestASecretColumnIsMaskedWithItsDisplayValue(t *testing.T) {
	masked := NewCredentials("u_custom", nil).Mask(packed(t, values{"password": values{"display_value": "a", "value": "b"}}))
	expect.Equal(t, "the record", asJSON(t, masked), `{"password":{"display_value":"[redacted]","value":"[redacted]"}}`)
}

func TestARecordThatListsItsSecretsGetsNoSecondList(t *testing.T) {
	masked := NewCredentials("u_custom", nil).Mask(packed(t, values{activity.SecretsKey: []any{"token"}, "note": "pwd=x1y2z3"}))
	expect.Equal(t, "the record", asJSON(t, masked), `{"_secrets":["token"],"note":"pwd=[redacted]"}`)
}

func TestAnOrdinaryRecordIsNotCopied(t *testing.T) {
	for table, row := range map[string]values{
		"u_custom":       {"note": "Mail jo@example.com that a=b, 100%", "url": "/a?b=c", "payload": "<a>b</a>"},
		"sysevent":       {"parm1": "jo.smith"},
		"sys_audit":      {"fieldname": "state", "newvalue": "closed"},
		"sys_properties": {"name": "a.colour", "value": "red"},
	} {
		payload := packed(t, row)
		expect.Equal(t, table, &NewCredentials(table, nil).Mask(payload)[0] == &payload[0], true)
	}
}

func TestATextOutsideAnyColumnIsMaskedToo(t *testing.T) {
	expect.Equal(t, "with a secret", MaskText("Password: hunter2"), "Password: [redacted]")
	expect.Equal(t, "without one", MaskText("Hello"), "Hello")
}

func TestASecretParameterIsFoundHoweverItsURLIsWritten(t *testing.T) {
	expectEachMasked(t, "url",
		"/a?sysparm_ck=«a»",
		"/a?sysparm_c%6B=«a»",
		"/a?passwo%72d=«a»",
		"/a?p_w-d=«a»",
		"/a?pw.d=«a»",
		"/a;password=«a»?b=c",
		"/a?password=«=a»",
		"/a?password:b&token=«c»",
		"password=«a b»",
		"https://host/a@b?token=«c»",
		"https://«"+made("", 20)+"»@host/",
		"https://a-long-name-of-some-user@host/",
		"/a///jo:name@host?token=«c»",
	)
	expectEachMasked(t, "note",
		"See /a;jsessionid=«1F» now",
		"See /a?b=c&amp;sysparm_ck=«1F» now",
		"See /a?sysparm_ck=«a%20b»\" now",
		"&g_ck=«b»",
		"a();sig=b; c('?sig=«d»')",
		"See amp sig=b and ?sig=«c»",
	)
}

func TestACredentialIsFoundInAnyPartOfAPayload(t *testing.T) {
	expectEachMasked(t, "payload",
		"Use «"+made("ghp_", 36)+"»",
		`<a sig="«a»" b='2' jsessionid='«3»'/>`,
		`&lt;a sig=&quot;«a»&quot;&gt;`,
		`<a display_value="Jo">1</a><sig>«2»</sig>`,
		`<sig/>stays`,
		`<sig></sig><a>stays</a>`,
		`<sig><![CDATA[«a</b>»]]></sig>`,
		`<sig>«<![CDATA[a</b> cut sho»`,
		`<sig>«a<![CDATA[b]]>»</sig>`,
		`<sig>«<a>b</a>»</sig>`,
		`<a>send <sig> to me</a>`,
		`<a>send &lt;sig&gt; to me</a><b>and &lt;/sig&gt;</b>`,
		`<name>maps.key</name><value>«a»</value>`,
		`<name>maps.key</name><value>«cut sho»`,
		`<name>maps.key</name><value>«<![CDATA[a<b cut sho»`,
		`{"a":true,"sig":[null,«12»],"b":"c"}`,
		`{"sig":[«12»,"cut sho`,
		`{"sig":[«12»[`,
	)
}

func TestAPayloadThatWouldTakeTooLongIsMaskedToItsEnd(t *testing.T) {
	prose := func(times int) string { return strings.Repeat("<a><sig></a>", times) }
	closed := strings.Repeat("<sig>«a»</sig>", maxUnclosed+1)
	expectEachMasked(t, "payload", prose(maxUnclosed)+"<b>", prose(maxUnclosed)+"<sig>«</a><b>»", closed+"<b>")

	const piece = "&sig=a"
	for times, end := range map[int]string{maxSpans - 1: "&b=c", maxSpans: Redacted} {
		masked, _ := urlText.mask([]byte(strings.Repeat(piece, times) + "&b=c"))
		expect.Equal(t, fmt.Sprint("the end after ", times), strings.HasSuffix(string(masked), end), true)
	}
}

func TestASwitchInAURLIsNoNews(t *testing.T) {
	_, secrets := maskFreeText(t, "See ?password=1 or <password>1</password>")
	expect.Equal(t, "the kinds", secrets, "")
}

func TestSpansThatTouchOrOverlapAreAllTakenOut(t *testing.T) {
	text := []byte("abcdefg")
	expect.Equal(t, "overlapping", string(replaceSpans(text, []span{{2, 5}, {1, 3}, {3, 4}})), "a[redacted]fg")
	expect.Equal(t, "touching", string(replaceSpans(text, []span{{1, 3}, {3, 5}})), "a[redacted][redacted]fg")
	expect.Equal(t, "none", replaceSpans(text, nil), nil)
}

func TestOneValueIsMaskedByItsColumnAndTheNameOfItsRow(t *testing.T) {
	const value = "correct horse"
	for _, tt := range []struct {
		table, column, row string
		isShown            bool
	}{
		{"sys_properties", "value", "glide.ui.session_timeout", true},
		{"sys_properties", "value", "vendor.api.password", false},
		{"sys_properties", "value", "", false},
		{"oauth_entity", "client_secret", "Backup", false},
		{"incident", "state", "", true},
	} {
		expect.Equal(t, tt.table+" "+tt.row, MaskValue(tt.table, tt.column, tt.row, value) == value, tt.isShown)
	}
}
