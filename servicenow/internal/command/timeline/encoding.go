package timeline

import (
	"encoding/binary"
	"strings"
	"time"
)

// A step waits to be sorted in this form, which nothing else reads.

// texts returns the fields that are text, in the order in which they are encoded.
func (s *Step) texts() [22]*string {
	return [...]*string{
		&s.Instance, &s.Kind, &s.Actor, &s.ActorID, &s.As, &s.Table, &s.Target, &s.Address, &s.Session, &s.Client, &s.Link,
		(*string)(&s.Verb), &s.TargetTable, &s.Role, &s.Group, &s.Subject, &s.Danger, &s.Reset, &s.Sought,
		&s.source, &s.touched, (*string)(&s.standing),
	}
}

func (s *Step) flags() [9]*bool {
	return [...]*bool{
		&s.IsPlanted, &s.IsInherited, &s.RunsCode, &s.ReadsCredentials,
		&s.isRequest, &s.isQuery, &s.isCertain, &s.isUndated, &s.isRepeat,
	}
}

// These are far beyond any honest text or count.
const (
	longestText    = 1000
	longestName    = 255
	longestAddress = 64
	longestID      = 64
	maxRecords     = 10
	maxColumns     = 100
)

func cut(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "")
}

// shorten bounds its size, as many steps are held in memory.
func (s *Step) shorten() {
	for _, text := range s.texts() {
		*text = cut(*text, longestText)
	}
	s.Actor = cut(s.Actor, longestName)
	s.Address = cut(s.Address, longestAddress)
	s.Records = s.Records[:min(len(s.Records), maxRecords)]
	for i := range s.Records {
		s.Records[i] = cut(s.Records[i], longestID)
	}
	s.Columns = s.Columns[:min(len(s.Columns), maxColumns)]
	for i := range s.Columns {
		s.Columns[i].Name = cut(s.Columns[i].Name, longestName)
	}
}

// coder is an encoder or a decoder. Both walk a step with one function, so they cannot disagree.
type coder struct {
	isReading bool
	written   []byte
	// unread is one text, into which all those of the step point.
	unread string
}

func (s *Step) walk(c *coder) {
	second := s.Time.Unix()
	c.number(&second)
	s.Time = time.Unix(second, 0).UTC()
	c.number(&s.Bytes)

	var bits int64
	for i, flag := range s.flags() {
		if *flag {
			bits |= 1 << i
		}
	}
	c.number(&bits)
	for i, flag := range s.flags() {
		*flag = bits&(1<<i) != 0
	}

	for _, text := range s.texts() {
		c.text(text)
	}
	walkList(c, &s.Records, c.text)
	walkList(c, &s.signals, c.text)
	walkList(c, &s.Columns, func(column *Column) {
		c.text(&column.Name)
		c.value(&column.Before)
		c.value(&column.After)
	})
	walkList(c, &s.findings, func(f *finding) {
		for _, text := range []*string{&f.title, &f.rule, &f.signal, &f.series} {
			c.text(text)
		}
		c.number(&f.priority)
		c.number((*int64)(&f.period))
	})
}

func walkList[T any](c *coder, list *[]T, walkItem func(*T)) {
	length := int64(len(*list))
	c.number(&length)
	if c.isReading && length > 0 {
		*list = make([]T, length)
	}
	for i := range *list {
		walkItem(&(*list)[i])
	}
}

func (c *coder) number(n *int64) {
	if !c.isReading {
		c.written = binary.AppendVarint(c.written, *n)
		return
	}
	var length int
	*n, length = binary.Varint([]byte(c.unread[:min(len(c.unread), binary.MaxVarintLen64)]))
	c.unread = c.unread[length:]
}

func (c *coder) text(text *string) {
	length := int64(len(*text))
	c.number(&length)
	if c.isReading {
		*text, c.unread = c.unread[:length], c.unread[length:]
	} else {
		c.written = append(c.written, *text...)
	}
}

func (c *coder) value(v *Value) {
	c.text(&v.Text)
	c.number(&v.Digest)
}

func (s *Step) appendTo(buffer []byte) []byte {
	c := coder{written: buffer}
	s.walk(&c)
	return c.written
}

// decode takes only what appendTo has written, so it checks nothing.
func decode(data []byte) *Step {
	s := &Step{Count: 1}
	s.walk(&coder{isReading: true, unread: string(data)})
	return s
}
