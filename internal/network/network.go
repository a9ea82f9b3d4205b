// Package network is the one place where the program opens connections. It
// takes a proxy's URL, and gives HTTP transports and clients that treat proxies,
// redirects and a refused proxy login alike.
package network

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// Dial opens every outgoing connection. Tests replace it, before they start
// anything, with one that reaches only their own servers.
var Dial = (&net.Dialer{Timeout: 30 * time.Second}).DialContext

// Transport returns a new HTTP/1.1 transport that goes through proxy or, if that
// is nil, obeys the proxy variables. Use it through Client.
func Transport(proxy *url.URL) *http.Transport {
	chooseProxy := http.ProxyFromEnvironment
	if proxy != nil {
		chooseProxy = http.ProxyURL(proxy)
	}
	return &http.Transport{
		Proxy: chooseProxy,
		OnProxyConnectResponse: func(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
			return checkConnect(response)
		},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			return Dial(ctx, network, address)
		},
		TLSHandshakeTimeout: 30 * time.Second,
		IdleConnTimeout:     90 * time.Second,
	}
}

// Client returns an HTTP client that never follows a redirect, so credentials
// go only to the address that was configured. A proxy's refusal of a login, in
// whatever form, comes back as ErrProxyLogin.
func Client(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport:     loginChecker{transport},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// IsLoopback reports whether host, which has no port, names this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// Cause strips the URL from an HTTP client's error. A URL can be thousands of
// characters long, and can hold a secret.
func Cause(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
