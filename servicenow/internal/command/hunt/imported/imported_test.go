package imported

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
)

// importAll returns a line for each event, and all that a user would be told.
func importAll(t *testing.T, options Options, files ...string) (events []string, said string) {
	t.Helper()
	batch, err := NewBatch(options)
	expect.NoError(t, err)
	for _, text := range files {
		file := batch.Open()
		reader := &export.Reader{Skip: func(_ int, cause error) { said += cause.Error() }}
		reader.Visit = func(e detect.Event) error { return file.Add(e, reader.Clock()) }
		expect.NoError(t, reader.Read(strings.NewReader(text)))
		notes, err := file.Close()
		if err != nil {
			said += "stopped: " + err.Error()
		}
		said += strings.Join(notes, "; ")
	}
	keep := func(e *Event) error {
		events = append(events, fmt.Sprintf("%s %s %s", e.Shipped.Type, e.Shipped.Time.Format("15:04 Jan 2"), e.Shipped.Record))
		return nil
	}
	expect.NoError(t, batch.Each(Visitor{Event: keep, Warn: func(cause error) { t.Error(cause) }}))
	return events, said
}

func TestRowsComeOutAsThePresetWouldShipThem(t *testing.T) {
	const at = `"sys_created_on":"2026-03-02 09:12:40",`
	for _, tt := range []struct{ table, columns, want string }{
		{"", at + `"name":"impersonation.start","parm1":"a","uri":"hunter2"`, `^privilege_events 09:12 .*"parm1":"a"`},
		{"sysevent", at + `"name":"login.failed"`, `^login_events `},
		{"sysevent", at + `"name":"glide.heartbeat"`, `^sysevent `},
		{"", at + `"user":{"display_value":"Sam","value":"u1"},"role":{"display_value":"admin","value":"r1"}`, `^role_grants .*"user":"u1".*"gives":"admin"`},
		{"", at + `"user":"Sam","role":"import_admin"`, `^role_grants .*"gives":"path"`},
		{"", at + `"url":"/a.do?x=javascript:hunter2","remote_ip":"192.0.2.1","sys_created_by":"guest"`, `^transactions .*"script_in":"x"`},
		{"sys_script", at + `"sys_updated_on":"2026-03-02 10:00:00","script":"u.user_password = 'hunter2'"`, `^business_rules 10:00 .*changes_accounts`},
		{"", at + `"tablename":"sys_user","fieldname":"user_password","newvalue":"hunter2"`, `^secret_changes `},
		{"", at + `"queue":"input","agent":"mid.server.a","topic":"Command"`, `^ecc_queue `},
		{"", at + `"url":"/incident.do","remote_ip":"192.0.2.1","sys_created_by":"eve"`, `^transactions `},
		{"", at + `"name":"login.failed","parm1":"bob","sys_created_by":"guest"`, `"actor":"bob"`},
		{"", at + `"user":"Sam","role":"admin","sys_created_by":"eve","sys_updated_by":"carl","sys_updated_on":"2026-03-05 10:00:00"`, `^role_grants 09:12 .*"actor":"eve"`},
		{"sys_audit", at + `"name":"login","parm1":"bob"`, `those of sysevent, not of sys_audit`},
		{"", at + `"user":"u1","role":"0123456789abcdef0123456789abcdef","dv_role":"import_admin"`, `^role_grants .*"gives":"path"`},
		{"", at + `"url":"/a.do","remote_ip":"192.0.2.1","output_length":"52,000,000"`, `"output_length":"52000000"`},
		{"incident", at + `"sys_updated_on":"2026-03-05 10:00:00"`, `^incident 10:00`},
		{"", at + `"a":"b"`, `--table`},
		{"sysevent", `"name":"login","sys_created_on":"2026-03-02"`, `export it as 2026-03-01`},
		{"", at + `"url":"/a.do","remote_ip":"192.0.2.1","output_length":"5,2E+07"`, `"output_length":"52000000"`},
		{"", at + `"url":"/a.do","remote_ip":"192.0.2.1","output_length":"9000.0"`, `"output_length":"9000"`},
	} {
		events, said := importAll(t, Options{Table: tt.table}, "{"+tt.columns+"}")
		got := strings.Join(events, "") + said
		expect.Text(t, tt.columns, got, tt.want)
		expect.Equal(t, "a secret shows", strings.Contains(got, "hunter2"), false)
	}
}

func TestRowsThatAnotherAdapterShippedAreMaskedToo(t *testing.T) {
	for eventType, columns := range map[string]string{
		"sys_audit":    `{"tablename":"sys_user","fieldname":"user_password","newvalue":"hunter2"}`,
		"transactions": `{"url":"/login.do?user_password=hunter2"}`,
	} {
		line := fmt.Sprintf(`{"event_type":%q,"time":%q,"record":%s}`, eventType, noon.Format(time.RFC3339), columns)
		events, _ := importAll(t, Options{}, line)
		expect.Equal(t, "events", len(events), 1)
		expect.Equal(t, "a secret shows in "+events[0], strings.Contains(events[0], "hunter2"), false)
	}
}

func TestARowThatEnrichmentTakesPastTheLimitIsStillJudged(t *testing.T) {
	huge := strings.Repeat("<", export.MaxItem*3/4) // _context repeats it.
	events, _ := importAll(t, Options{}, "sys_created_on,name,parm1,parm2\n2026-03-02 09:00:00,impersonation.start,eve,"+huge)
	expect.Equal(t, "its actor shows", strings.Contains(events[0], `"actor":"eve"`), true)
	expect.Equal(t, "it is within the limit", len(events[0]) < export.MaxItem, true)
}

func TestAFaultOnOneRowHidesNoOther(t *testing.T) {
	batch, err := NewBatch(Options{Table: "incident"})
	expect.NoError(t, err)
	file := batch.Open()
	reader := &export.Reader{}
	reader.Visit = func(e detect.Event) error { return file.Add(e, reader.Clock()) }
	expect.NoError(t, reader.Read(strings.NewReader("sys_created_on,number\n2026-03-02 09:00:00,bad\n2026-03-02 10:00:00,good\n")))
	_, err = file.Close()
	expect.NoError(t, err)

	var told []string
	visit := func(e *Event) error {
		number := e.Shipped.Object().Text("number")
		if number == "bad" {
			panic("a fault")
		}
		told = append(told, number)
		return nil
	}
	expect.NoError(t, batch.Each(Visitor{Event: visit, Warn: func(cause error) { told = append(told, cause.Error()) }}))
	expect.Text(t, "all that was told", strings.Join(told, "; "), `^the row of incident at 2026-03-02T09:00:00Z was not fully judged: .*; good$`)
}
