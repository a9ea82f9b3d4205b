package timeline

import (
	"strings"
	"time"

	"github.com/tinylib/msgp/msgp"
)

// A step waits to be sorted in this form, which nothing else reads.

// texts returns the fields that are text, in the order in which they are encoded.
func (s *Step) texts() [11]*string {
	return [...]*string{
		&s.Instance, &s.Kind, &s.Actor, &s.ActorID, &s.As, &s.What, &s.Table, &s.Target, &s.Address, &s.Client, &s.Link,
	}
}

// shorten cuts texts that are far longer than any honest one, as many steps are held in memory.
func (s *Step) shorten() {
	const (
		longestText    = 1000
		longestName    = 255
		longestAddress = 64
		longestID      = 64
		maxRecords     = 10
	)
	cut := func(text *string, most int) {
		if len(*text) > most {
			*text = strings.ToValidUTF8((*text)[:most], "")
		}
	}
	for _, text := range s.texts() {
		cut(text, longestText)
	}
	cut(&s.Actor, longestName)
	cut(&s.Address, longestAddress)
	s.Records = s.Records[:min(len(s.Records), maxRecords)]
	for i := range s.Records {
		cut(&s.Records[i], longestID)
	}
}

func (s Step) encode() []byte {
	b := make([]byte, 0, s.Size())
	b = msgp.AppendInt64(b, s.Time.Unix())
	b = msgp.AppendInt64(b, s.Bytes)
	b = msgp.AppendInt(b, s.Priority)
	b = msgp.AppendBool(b, s.isCertain)
	for _, text := range s.texts() {
		b = msgp.AppendString(b, *text)
	}
	return msgp.AppendString(b, strings.Join(s.Records, " "))
}

// decode takes only what encode has written, so it checks nothing.
func decode(b []byte) Step {
	s := Step{Count: 1}
	second, b, _ := msgp.ReadInt64Bytes(b)
	s.Time = time.Unix(second, 0).UTC()
	s.Bytes, b, _ = msgp.ReadInt64Bytes(b)
	s.Priority, b, _ = msgp.ReadIntBytes(b)
	s.isCertain, b, _ = msgp.ReadBoolBytes(b)
	for _, text := range s.texts() {
		*text, b, _ = msgp.ReadStringBytes(b)
	}
	records, _, _ := msgp.ReadStringBytes(b)
	s.Records = ids(records)
	return s
}
