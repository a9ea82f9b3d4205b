package memnet

import (
	"context"
	"net"
)

// listener differs from a TCP one in that closing it cuts its connections.
type listener struct {
	addr     addr
	arrivals chan *conn
	closed   context.Context
	close    context.CancelFunc
}

func newListener(a addr) *listener {
	l := &listener{addr: a, arrivals: make(chan *conn)}
	l.closed, l.close = context.WithCancel(context.Background())
	return l
}

func (l *listener) dial(ctx context.Context) (net.Conn, error) {
	client, server := newPair(l.addr)
	select {
	case l.arrivals <- server:
		return client, nil
	case <-l.closed.Done():
		return nil, refused(l.addr)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case c := <-l.arrivals:
		return &accepted{conn: c, forget: context.AfterFunc(l.closed, func() { _ = c.Close() })}, nil
	case <-l.closed.Done():
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	l.close()
	return nil
}

func (l *listener) Addr() net.Addr { return l.addr }

// accepted is a connection that its listener holds on to until it is closed.
type accepted struct {
	*conn
	forget func() bool
}

func (a *accepted) Close() error {
	a.forget()
	return a.conn.Close()
}
