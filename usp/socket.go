package usp

import (
	"context"
	"io"
	"net/http"
	"sync"
)

// socket stands between the WebSocket library and the network, and makes
// writes asynchronous. That keeps the library's pong, which gives up after five
// seconds and then closes the connection, from waiting behind data while a
// throttling cloud is not reading.
type socket struct {
	io.ReadWriteCloser
	filled, emptied signal

	mu      sync.Mutex
	pending []byte
	held    bool
}

// Write never blocks.
func (s *socket) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, p...)
	if !s.held {
		s.filled.raise()
	}
	return len(p), nil
}

// hold gathers what is written until release, for one system call.
func (s *socket) hold() { s.setHeld(true) }

// release returns once what was gathered is the piece being written.
func (s *socket) release(ctx context.Context) error {
	s.setHeld(false)
	s.filled.raise()
	for s.hasPending() {
		select {
		case <-s.emptied:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return context.Cause(ctx)
}

func (s *socket) setHeld(held bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held = held
}

func (s *socket) hasPending() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.pending) > 0
}

// flush does the writing until ctx ends or the network fails. It sets no
// deadline, because the cloud throttles by not reading.
func (s *socket) flush(ctx context.Context) error {
	var piece []byte
	for {
		select {
		case <-s.filled:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		s.mu.Lock()
		piece, s.pending = s.pending, reusable(piece)
		s.mu.Unlock()
		s.emptied.raise()
		if _, err := s.ReadWriteCloser.Write(piece); err != nil {
			return err
		}
	}
}

// reusable empties a buffer, or lets it go if one huge event has stretched it.
func reusable(b []byte) []byte {
	if cap(b) > 8*chunkBytes {
		return nil
	}
	return b[:0]
}

// upgrader is an HTTP transport that puts its socket around an upgraded connection.
type upgrader struct {
	http.RoundTripper
	socket *socket
}

func (u upgrader) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := u.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if conn, ok := response.Body.(io.ReadWriteCloser); ok {
		u.socket.ReadWriteCloser, response.Body = conn, u.socket
	}
	return response, nil
}
