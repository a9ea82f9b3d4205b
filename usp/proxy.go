package usp

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// transport returns the transport for both the endpoint lookup and the socket.
// It makes the tunnel itself, because net/http tunnels only TLS.
func (p Proxy) transport() *http.Transport {
	t := network.Transport()
	t.DisableKeepAlives = true
	if p.URL != "" {
		t.Proxy, t.DialContext = nil, p.dial
	}
	return t
}

func (p Proxy) dial(ctx context.Context, _, target string) (net.Conn, error) {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		conn, err := p.tunnel(ctx, target)
		if err == nil {
			return conn, nil
		}
		if attempt == attempts || when.Sleep(ctx, time.Duration(attempt)*time.Second) != nil {
			return nil, fmt.Errorf("proxy %s: %w", p.URL, err)
		}
	}
}

func (p Proxy) tunnel(ctx context.Context, target string) (net.Conn, error) {
	u, err := url.Parse(p.URL)
	if err != nil {
		return nil, err
	}
	dialing, cancel := context.WithTimeout(ctx, cmp.Or(p.ConnectTimeout, 10*time.Second))
	defer cancel()
	conn, err := network.Dial(dialing, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme)))
	if err != nil {
		return nil, err
	}
	if u.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: u.Hostname()})
	}

	asking, cancel := context.WithTimeout(ctx, cmp.Or(p.ReadWriteTimeout, 30*time.Second))
	defer cancel()
	keep := context.AfterFunc(asking, func() { _ = conn.Close() })
	err = p.connect(conn, target)
	if !keep() {
		err = fmt.Errorf("no answer to CONNECT: %w", asking.Err())
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func (p Proxy) connect(conn net.Conn, target string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{}}
	if p.Username != "" {
		credentials := base64.StdEncoding.EncodeToString([]byte(p.Username + ":" + string(p.Password)))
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
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("CONNECT was answered with HTTP %s", response.Status)
	}
	return nil
}
