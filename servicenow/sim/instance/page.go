package instance

import (
	"fmt"
	"maps"
	"net/http"
	"time"
)

const pageStart = `{"result":[`

// page is what a request selected, ready to be rendered without the lock.
type page struct {
	records []record
	columns []column
	display string // sysparm_display_value
	zone    *time.Location
	header  http.Header

	linkRoot   string // of the links in references; empty to leave them out
	omitBroken bool   // Options.OmitBrokenDotWalks
	overQuota  bool
}

func (p *page) render() *reply {
	answer := newReply(http.StatusOK, jsonType, "")
	maps.Copy(answer.header, p.header)
	b := append(make([]byte, 0, 64+40*len(p.records)*len(p.columns)), pageStart...)
	for i, r := range p.records {
		if i > 0 {
			b = append(b, ',')
		}
		b = p.appendRecord(b, r)
		if i == (len(p.records)-1)/2 {
			answer.middle = len(b)
		}
	}
	answer.body = append(b, "]}"...)
	return answer
}

func (p *page) appendRecord(b []byte, r record) []byte {
	b = append(b, '{')
	start := len(b)
	for _, c := range p.columns {
		if c.walked && p.omitBroken {
			if _, reached := r.fields[c.name]; !reached {
				continue
			}
		}
		if len(b) > start {
			b = append(b, ',')
		}
		b = append(appendString(b, c.name), ':')
		b = p.appendValue(b, r, c)
	}
	return append(b, '}')
}

// appendValue writes a string, or an object if there is a link or both forms are wanted.
func (p *page) appendValue(b []byte, r record, c column) []byte {
	value := r.value(c.name)
	wantsValue := p.display != "true"
	wantsLabel := p.display == "true" || p.display == "all"
	linked := c.target != "" && value != "" && p.linkRoot != ""

	var label string
	switch {
	case c.target != "":
		label = r.fields[c.name+labelSuffix]
	case wantsLabel:
		label = p.displayed(value)
	}
	if c.journal {
		value = ""
	}
	switch {
	case !linked && !wantsLabel:
		return appendString(b, value)
	case !linked && !wantsValue:
		return appendString(b, label)
	}

	b = append(b, '{')
	if wantsLabel {
		b = appendMember(b, "display_value", label)
	}
	if linked {
		b = appendMember(b, "link", p.linkRoot+c.target+"/"+value)
	}
	if wantsValue {
		b = appendMember(b, "value", value)
	}
	return append(b[:len(b)-1], '}') // In place of the last comma.
}

// appendMember writes one member of an object, and a comma.
func appendMember(b []byte, name, value string) []byte {
	b = append(appendString(b, name), ':')
	return append(appendString(b, value), ',')
}

func (p *page) displayed(value string) string {
	if t, err := time.Parse(time.DateTime, value); err == nil {
		return t.In(p.zone).Format(time.DateTime)
	}
	return value
}

// appendString writes a JSON string. Unlike encoding/json it does not repair
// invalid UTF-8, which a real instance is not known to do.
func appendString(b []byte, s string) []byte {
	b = append(b, '"')
	plain := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		b, plain = append(b, s[plain:i]...), i+1
		switch {
		case c == '\n':
			b = append(b, `\n`...)
		case c < ' ':
			b = fmt.Appendf(b, `\u%04x`, c)
		default:
			b = append(b, '\\', c)
		}
	}
	return append(append(b, s[plain:]...), '"')
}
