package memnet

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

// bufferSize is how much a writer can send before its peer has to read.
const bufferSize = 256 << 10

type addr string

func (addr) Network() string  { return "tcp" }
func (a addr) String() string { return string(a) }

// conn is one end of a connection.
type conn struct {
	in, out       *pipe
	local, remote addr
}

func newPair(to addr) (client, server *conn) {
	const from addr = "client.test:49152"
	up, down := newPipe(), newPipe()
	return &conn{in: down, out: up, local: from, remote: to}, &conn{in: up, out: down, local: to, remote: from}
}

func (c *conn) Read(b []byte) (int, error) {
	n, err := c.in.read(b)
	return n, c.wrap("read", err)
}

func (c *conn) Write(b []byte) (int, error) {
	n, err := c.out.write(b)
	return n, c.wrap("write", err)
}

func (c *conn) wrap(op string, err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return &net.OpError{Op: op, Net: c.remote.Network(), Source: c.local, Addr: c.remote, Err: err}
}

// Close lets the peer read what was already written.
func (c *conn) Close() error {
	c.in.close(&c.in.reader)
	c.out.close(&c.out.writer)
	return nil
}

func (c *conn) LocalAddr() net.Addr  { return c.local }
func (c *conn) RemoteAddr() net.Addr { return c.remote }

func (c *conn) SetDeadline(t time.Time) error {
	_ = c.SetReadDeadline(t)
	return c.SetWriteDeadline(t)
}

func (c *conn) SetReadDeadline(t time.Time) error {
	c.in.setDeadline(&c.in.reader, t)
	return nil
}

func (c *conn) SetWriteDeadline(t time.Time) error {
	c.out.setDeadline(&c.out.writer, t)
	return nil
}

// pipe is one direction of a connection. It waits only on a sync.Cond, which
// synctest counts as durably blocked.
type pipe struct {
	mu             sync.Mutex
	changed        sync.Cond
	buffer         bytes.Buffer
	reader, writer end
}

type end struct {
	closed   bool
	deadline time.Time
	alarm    *time.Timer
}

func (e *end) err() error {
	switch {
	case e.closed:
		return net.ErrClosed
	case !e.deadline.IsZero() && !time.Now().Before(e.deadline):
		return os.ErrDeadlineExceeded
	}
	return nil
}

func newPipe() *pipe {
	p := new(pipe)
	p.changed.L = &p.mu
	return p
}

func (p *pipe) read(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		if err := p.reader.err(); err != nil {
			return 0, err
		}
		if p.buffer.Len() > 0 || len(b) == 0 {
			p.changed.Broadcast()
			return p.buffer.Read(b)
		}
		if p.writer.closed {
			return 0, io.EOF
		}
		p.changed.Wait()
	}
}

func (p *pipe) write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	written := 0
	for {
		if err := p.writer.err(); err != nil {
			return written, err
		}
		if p.reader.closed {
			return written, syscall.EPIPE
		}
		if n := min(len(b)-written, bufferSize-p.buffer.Len()); n > 0 {
			p.buffer.Write(b[written : written+n])
			written += n
			p.changed.Broadcast()
		}
		if written == len(b) {
			return written, nil
		}
		p.changed.Wait()
	}
}

func (p *pipe) close(e *end) {
	p.setDeadline(e, time.Time{})
	p.mu.Lock()
	defer p.mu.Unlock()
	e.closed = true
	p.changed.Broadcast()
}

func (p *pipe) setDeadline(e *end, t time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e.alarm != nil {
		e.alarm.Stop()
	}
	e.deadline, e.alarm = t, nil
	if wait := time.Until(t); wait > 0 {
		e.alarm = time.AfterFunc(wait, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.changed.Broadcast()
		})
	}
	p.changed.Broadcast()
}
