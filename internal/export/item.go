package export

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

// listNames are the members under which an export lists its records.
var listNames = []string{"result", "results", "records", "events"}

// item takes one line or record.
func (r *Reader) item(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	root, err := r.parser.Parse(text)
	if err != nil {
		r.Skip(r.number, err)
		return nil
	}
	return r.unwrap(root, detect.Event{})
}

// unwrap takes a record out of whatever has been put around it. The event has what the outer layers have told.
func (r *Reader) unwrap(o detect.Object, e detect.Event) error {
	for _, name := range listNames {
		if items, isList := o.Objects(name); isList && !o.Has("sys_id") {
			var err error
			for _, item := range items {
				err = cmp.Or(err, r.unwrap(item, e))
			}
			return err
		}
	}
	if table, isOfSplunk := strings.CutPrefix(o.Text("sourcetype"), "snow:"); isOfSplunk {
		e.Type = table
	}
	if o.Has("_raw") || o.Has("sourcetype") { // Splunk's add-on gives the instance's address as the first column, and as the source.
		first, _, _ := strings.Cut(strings.TrimPrefix(o.Text("_raw"), `endpoint="`), `"`)
		e.Adapter = cmp.Or(hostOf(first), hostOf(o.Text("endpoint")), hostOf(o.Text("source")), e.Adapter)
	}
	switch record, event, result, raw := o.Object("record"), o.Object("event"), o.Object("result"), o.Text("_raw"); {
	case o.Has("event_type") && !o.Has("sys_id") && o.Has("record"):
		at, err := time.Parse(time.RFC3339, o.Text("time"))
		if err != nil || record.IsZero() {
			r.Skip(r.number, errors.New("it lacks the record, or the time such as 2026-03-01T09:30:00Z, that output=stdout writes"))
			return nil //nolint:nilerr // It costs only its line.
		}
		e.Type, e.Time, e.Adapter, o = o.Text("event_type"), at, o.Text("adapter"), record
	case !event.IsZero() && !o.Has("sys_id"): // LimaCharlie's, or one for Splunk's collector
		if millis, err := strconv.ParseInt(o.Text("routing", "event_time"), 10, 64); err == nil {
			e.Time = time.UnixMilli(millis).UTC()
		}
		e.Type, e.Adapter = cmp.Or(o.Text("routing", "event_type"), e.Type), cmp.Or(event.Text("_instance"), event.Text("adapter"), o.Text("routing", "hostname"), e.Adapter)
		return r.unwrap(event, e)
	case !result.IsZero() && !o.Has("sys_id"):
		return r.unwrap(result, e)
	case strings.HasPrefix(raw, "{") || pair.MatchString(raw):
		inner, err := new(detect.Parser).Parse(rawAsJSON(raw))
		if err != nil {
			r.Skip(r.number, err)
			return nil
		}
		return r.unwrap(inner, e)
	case o.Has("error") && !o.Has("sys_id") && e.Type == "":
		r.Skip(r.number, errors.New("it is an error that the instance gave in place of records"))
		return nil
	}
	e.Adapter = cmp.Or(e.Adapter, o.Text("_instance"))
	err := r.Visit(e.With(o))
	if unusable, isOnlyOne := errors.AsType[Unusable](err); isOnlyOne {
		r.Skip(r.number, unusable.error)
		return nil
	}
	return err
}

// pair is a column as Splunk's add-on for ServiceNow writes it.
var pair = regexp.MustCompile(`([\w.]+)="((?:[^"\\]|\\.)*)"`)

var unescaper = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

func rawAsJSON(raw string) []byte {
	if strings.HasPrefix(raw, "{") {
		return []byte(raw)
	}
	columns := map[string]string{}
	for _, match := range pair.FindAllStringSubmatch(raw, -1) {
		columns[match[1]] = unescaper.Replace(match[2])
	}
	return asJSON(columns)
}

func asJSON(columns map[string]string) []byte {
	text, _ := json.Marshal(columns, jsontext.AllowInvalidUTF8(true), json.Deterministic(true)) // A map of texts always has a JSON form.
	return text
}

func hostOf(text string) string {
	if address, err := url.Parse(text); err == nil && address.Scheme == "https" {
		return address.Host
	}
	return ""
}
