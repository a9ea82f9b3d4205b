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
	columns []string
	display string // sysparm_display_value
	zone    *time.Location
	header  http.Header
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
	for i, column := range p.columns {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(appendString(b, column), ':')
		switch value := r.value(column); p.display {
		case "all":
			b = appendString(append(b, `{"display_value":`...), p.displayed(value))
			b = append(appendString(append(b, `,"value":`...), value), '}')
		case "true":
			b = appendString(b, p.displayed(value))
		default:
			b = appendString(b, value)
		}
	}
	return append(b, '}')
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
