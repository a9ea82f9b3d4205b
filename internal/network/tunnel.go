package network

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// Tunnel reaches every address by CONNECT through an HTTP proxy. A WebSocket
// needs that, and net/http tunnels only TLS, with no limit on each step.
type Tunnel struct {
	Proxy         *url.URL
	DialTimeout   time.Duration // to reach the proxy
	AnswerTimeout time.Duration // for its answer to CONNECT
}

// Transport is the package's Transport, with every connection in a tunnel.
func (t Tunnel) Transport() *http.Transport {
	transport := Transport(nil)
	transport.Proxy = nil
	transport.DialContext = t.dial
	return transport
}

// dial makes up to three attempts, but never repeats a refused login.
func (t Tunnel) dial(ctx context.Context, _, target string) (net.Conn, error) {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		conn, err := t.open(ctx, target)
		if err == nil {
			return conn, nil
		}
		final := attempt == attempts || errors.Is(err, ErrProxyLogin)
		if final || when.Sleep(ctx, time.Duration(attempt)*time.Second) != nil {
			return nil, fmt.Errorf("proxy %s://%s: %w", t.Proxy.Scheme, t.Proxy.Host, err)
		}
	}
}

func (t Tunnel) open(ctx context.Context, target string) (net.Conn, error) {
	dialing, cancel := context.WithTimeout(ctx, t.DialTimeout)
	defer cancel()
	port := cmp.Or(t.Proxy.Port(), t.Proxy.Scheme)
	conn, err := Dial(dialing, "tcp", net.JoinHostPort(t.Proxy.Hostname(), port))
	if err != nil {
		return nil, err
	}
	if t.Proxy.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: t.Proxy.Hostname()})
	}

	asking, cancel := context.WithTimeout(ctx, t.AnswerTimeout)
	defer cancel()
	stopTimer := context.AfterFunc(asking, func() { _ = conn.Close() })
	err = t.connect(conn, target)
	if !stopTimer() {
		err = fmt.Errorf("no answer to CONNECT: %w", asking.Err())
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func (t Tunnel) connect(conn net.Conn, target string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{}}
	if user := t.Proxy.User; user != nil {
		password, _ := user.Password()
		credentials := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		request.Header.Set("Proxy-Authorization", "Basic "+credentials)
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// The client speaks first in the tunnel, so the reader cannot take too much.
	response, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return err
	}
	return checkConnect(response)
}
