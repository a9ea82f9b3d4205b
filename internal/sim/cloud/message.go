package cloud

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"time"

	"github.com/coder/websocket"
	"github.com/vmihailenco/msgpack/v5"
)

// Event is one data message.
type Event struct {
	Seq          uint64
	AckRequested bool
	Type         string
	Time         time.Time // in UTC; zero if the message had none
	Arrived      time.Time
	Record       map[string]any // nil for a text payload or a bundle
}

type message struct {
	Event
	size     int    // decoded
	checksum uint32 // of the payload
}

// decoder reads the messages of one connection, reusing its buffers.
type decoder struct {
	compressed bool
	gzip       gzip.Reader
	inflated   bytes.Buffer
	rest       bytes.Reader
	msgpack    msgpack.Decoder
}

func (d *decoder) decode(kind websocket.MessageType, frame []byte, skipRecord bool) (message, error) {
	if kind != websocket.MessageBinary {
		return message{}, errors.New("not a binary frame")
	}
	if d.compressed {
		var err error
		frame, err = d.inflate(frame)
		if err != nil {
			return message{}, fmt.Errorf("not the gzip that was declared: %w", err)
		}
	}
	m := message{Event: Event{Arrived: time.Now()}, size: len(frame)}
	d.rest.Reset(frame)
	d.msgpack.Reset(&d.rest)
	fields, err := d.msgpack.DecodeMapLen()
	if err != nil {
		return m, err
	}
	payloads := 0
	for range fields {
		key, err := d.msgpack.DecodeString()
		if err != nil {
			return m, err
		}
		value := frame[len(frame)-d.rest.Len():]
		if err := d.decodeField(&m.Event, key, skipRecord); err != nil {
			return m, fmt.Errorf("key %q: %w", key, err)
		}
		switch key {
		case "j", "t", "b", "o", "p":
			payloads++
			m.checksum = crc32.ChecksumIEEE(value[:len(value)-d.rest.Len()])
		}
	}
	switch {
	case d.rest.Len() > 0:
		return m, fmt.Errorf("%d bytes after the map", d.rest.Len())
	case m.Seq == 0:
		return m, errors.New("no sequence number")
	case payloads != 1:
		return m, fmt.Errorf("%d payloads", payloads)
	}
	return m, nil
}

func (d *decoder) decodeField(e *Event, key string, skipRecord bool) (err error) {
	switch key {
	case "x":
		e.Seq, err = d.msgpack.DecodeUint64()
	case "a":
		e.AckRequested, err = d.msgpack.DecodeBool()
	case "e":
		e.Type, err = d.msgpack.DecodeString()
	case "s":
		var milliseconds uint64
		milliseconds, err = d.msgpack.DecodeUint64()
		e.Time = time.UnixMilli(int64(milliseconds)).UTC()
	case "j":
		if skipRecord {
			return d.msgpack.Skip()
		}
		e.Record, err = d.msgpack.DecodeMap()
	case "t", "b", "o", "p", "this", "parent", "target", "inv":
		err = d.msgpack.Skip()
	default:
		err = errors.New("unknown")
	}
	return err
}

func (d *decoder) inflate(frame []byte) ([]byte, error) {
	d.rest.Reset(frame)
	if err := d.gzip.Reset(&d.rest); err != nil {
		return nil, err
	}
	d.inflated.Reset()
	_, err := io.Copy(&d.inflated, &d.gzip)
	return d.inflated.Bytes(), err
}
