// Package imported takes rows from any export, and gives them as the feeds of preset=security_full
// would ship them: under a feed's name, with raw values, masked, and with what can be known without the instance.
package imported

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/knowledge"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/settings"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

// ErrNoTable means that nothing tells which table a row is of.
var ErrNoTable = errors.New("nothing says which table it holds: name it with --table")

// Importer takes the events of one instance. One goroutine may use it.
type Importer struct {
	plan      *plan.Plan
	knowledge *knowledge.Knowledge
	parser    detect.Parser
}

// New takes the name of the instance's adapter, or "".
func New(name string) (*Importer, error) {
	config := settings.Config{Name: name, Preset: catalog.SecurityFull, Logger: slog.New(slog.DiscardHandler)}
	p, err := plan.Compile(config, plan.Options{Purpose: plan.ToDescribe})
	if err != nil {
		return nil, err
	}
	for _, f := range p.Feeds {
		if name == "" {
			f.Transforms.Constants = nil
		}
	}
	known, err := knowledge.New(p, nil, nil)
	return &Importer{plan: p, knowledge: known}, err
}

// telltales are columns that only one table has all of. The first that fits counts.
var telltales = [][2]string{
	{"sysevent", "name parm1"}, {"sys_audit", "tablename fieldname"}, {"sys_audit_delete", "tablename documentkey"}, {"syslog_transaction", "url remote_ip"},
	{"ecc_queue", "agent topic"}, {"sys_audit_role", "operation role user"}, {"sys_user_role_contains", "role contains"},
	{"sys_user_has_role_time_limited", "user role end_time"}, {"sys_user_has_role", "user role"}, {"sys_group_has_role", "group role"},
	{"sys_security_acl_role", "sys_security_acl sys_user_role"}, {"sys_script", "collection when script"}, {"sys_script_include", "client_callable script"},
	{"sys_ws_operation", "operation_script"}, {"sys_user", "user_name locked_out"},
}

func tableOf(o detect.Object) string {
	for _, telltale := range telltales {
		if !slices.ContainsFunc(strings.Fields(telltale[1]), func(column string) bool { return !o.Has(column) }) {
			return telltale[0]
		}
	}
	return cmp.Or(o.Text("sys_class_name"), o.Text("sys_class_name", "value"))
}

// Import takes an event whose type is a feed's name, a table's, or empty. What it returns is good until its next call.
func (i *Importer) Import(e detect.Event) (detect.Event, error) {
	o := e.Object()
	isBusyFeed := (e.Type == "transactions" || e.Type == "sys_audit") && !e.Time.IsZero() && o.Object(catalog.ID).IsZero()
	if isAsShipped := e.Type != "" && !e.Time.IsZero() && o.Has(transform.InstanceKey) && o.Object(catalog.ID).IsZero(); isAsShipped || isBusyFeed {
		return e, nil
	}
	if e.Type = cmp.Or(e.Type, tableOf(o)); e.Type == "" {
		return e, ErrNoTable
	}
	isOurs := func(f *plan.Feed) bool { return f.Name == e.Type || f.Table == e.Type }
	if !e.Time.IsZero() && !slices.ContainsFunc(i.plan.Feeds, isOurs) {
		return e, nil
	}

	payload := withRawValues(e.Record)
	columns := record.Texts(payload)
	at := slices.IndexFunc(i.plan.Feeds, func(f *plan.Feed) bool {
		return f.Name == e.Type && f.Name != f.Table || f.Table == e.Type && f.Filter.Admits(columns)
	})
	var err error
	if e.Time.IsZero() {
		if e.Time, err = timeOf(columns, at >= 0 && i.plan.Feeds[at].Settings.Watch); err != nil {
			return e, err
		}
	}
	if at < 0 {
		return e, nil
	}
	e.Type = i.plan.Feeds[at].Name
	var text bytes.Buffer
	if _, err := msgp.UnmarshalAsJSON(&text, i.ship(i.plan.Feeds[at], usp.Event{Type: e.Type, Time: e.Time, Payload: payload}, o)); err != nil {
		return e, err
	}
	if o, err = i.parser.Parse(text.Bytes()); err != nil {
		return e, err
	}
	return e.With(o), nil
}

func (i *Importer) ship(f *plan.Feed, event usp.Event, o detect.Object) []byte {
	events, stage := []usp.Event{event}, f.Transforms
	i.knowledge.Annotate(context.Background(), f, events)
	kept := record.Build(nil)
	for name, value := range record.Columns(events[0].Payload) {
		if len(f.Fields) == 0 || slices.Contains(f.Fields, string(name)) || slices.Contains(addedKeys, string(name)) {
			kept.Add(name, value)
		}
	}
	events[0].Payload = kept.Finish()
	hasNewCode := slices.ContainsFunc(stage.Scripts.Columns, func(column string) bool { return o.Has(transform.ChangeKey, "previous", column) })
	if kind := o.Text(transform.ChangeKey, "kind"); o.Has(transform.ScriptKey) || kind != "" && kind != "added" && !hasNewCode {
		stage.Scripts.Columns = nil
	}
	defer stage.Apply(context.Background(), events)()
	return bytes.Clone(events[0].Payload)
}

var (
	addedKeys = slices.Concat(knowledge.Keys, []string{transform.ChangeKey, transform.ContextKey, transform.ScriptKey, transform.InstanceKey})
	// nameColumns are what a reference column's display value stands for.
	nameColumns = map[string]string{"user": "user_name", "role": "name", "group": "name", "contains": "name", "sys_user_role": "name", "sys_security_acl": "name"}
	isID        = regexp.MustCompile(`^[0-9a-f]{32}$`).MatchString
)

// withRawValues undoes display_value=all and reference links. A reference's name, which a list's export gives in its place, goes beside it.
func withRawValues(text jsontext.Value) []byte {
	var set record.Set
	set.Add(text, &record.Layout{})
	row, plain := set.Record(set.Rows[0]), record.Build(nil)
	for name, value := range record.Columns(row) {
		shown := value
		if msgp.NextType(value) == msgp.MapType && !bytes.HasPrefix(name, []byte("_")) {
			shown = msgp.Locate("display_value", value)
			if raw := msgp.Locate("value", value); len(raw) > 0 {
				value = raw
			} else if len(shown) > 0 {
				value = shown
			}
		}
		plain.Add(name, value)
		walked := string(name) + "." + nameColumns[string(name)]
		if nameColumns[string(name)] != "" && len(shown) > 0 && !isID(string(record.Text(shown))) && len(msgp.Locate(walked, row)) == 0 {
			plain.Add([]byte(walked), shown)
		}
	}
	return plain.Finish()
}

func timeOf(columns map[string]string, isOfUpdate bool) (time.Time, error) {
	text := cmp.Or(columns[catalog.CreatedOn], columns[catalog.UpdatedOn])
	if isOfUpdate {
		text = cmp.Or(columns[catalog.UpdatedOn], text)
	}
	for _, layout := range []string{time.DateTime, time.RFC3339, "2006-01-02 15:04"} {
		if at, err := time.Parse(layout, strings.TrimSpace(text)); err == nil {
			return at, nil
		}
	}
	if text == "" {
		return time.Time{}, errors.New("it has no sys_created_on: export that column too")
	}
	return time.Time{}, fmt.Errorf("its time is %.30q, in which day and month cannot be told: export it as 2026-03-01 09:30:00, in UTC", text)
}
