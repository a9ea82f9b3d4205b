package network

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
)

// ErrProxyLogin means that a proxy has refused its credentials, or wants some.
var ErrProxyLogin = errors.New("the proxy refused the login")

// maxProxyRefusals is below the five failures at which directories commonly lock an account.
const maxProxyRefusals = 3

// ParseProxy reads the URL of a proxy. Empty text gives nil, which Transport
// takes to mean the proxy variables. The error never quotes the text, which
// may hold a password.
func ParseProxy(text string) (*url.URL, error) {
	if text == "" {
		return nil, nil
	}
	proxy, err := url.Parse(text)
	if err != nil || proxy.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks5"}, proxy.Scheme) {
		return nil, errors.New("must be a URL such as http://proxy.example.com:3128, with any password percent-encoded")
	}
	return proxy, nil
}

// ParseProxyLogin is ParseProxy for a proxy whose credentials, if it has any,
// are given beside its URL, as in client_options.
func ParseProxyLogin(text, username, password string) (*url.URL, error) {
	proxy, err := ParseProxy(text)
	if proxy != nil && username != "" {
		proxy.User = url.UserPassword(username, password)
	}
	return proxy, err
}

// ProxyLogins counts the logins that a proxy has refused in a row, so that its
// owner can stop before the account is locked. The zero value is ready, and it
// is safe for concurrent use.
type ProxyLogins struct {
	refused atomic.Int32
}

// Record takes the error of one request, which is nil if any answer came. Only
// an answer resets the count: a timeout says nothing about the password.
func (l *ProxyLogins) Record(err error) {
	switch {
	case err == nil:
		l.refused.Store(0)
	case errors.Is(err, ErrProxyLogin):
		l.refused.Add(1)
	}
}

// Err returns nil while another try is safe, and after three refusals in a row
// an ErrProxyLogin with which to stop for good.
func (l *ProxyLogins) Err() error {
	if l.refused.Load() < maxProxyRefusals {
		return nil
	}
	return fmt.Errorf("%w %d times in a row, and more tries could lock its account: correct the proxy's username and password", ErrProxyLogin, maxProxyRefusals)
}

// checkConnect judges a proxy's answer to CONNECT.
func checkConnect(response *http.Response) error {
	switch response.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusProxyAuthRequired:
		return fmt.Errorf("%w: CONNECT was answered with HTTP %s", ErrProxyLogin, statusText(response))
	}
	return fmt.Errorf("CONNECT was answered with HTTP %s", statusText(response))
}

// statusText gives the standard words for a status, since the sender's own could be anything.
func statusText(response *http.Response) string {
	return fmt.Sprintf("%d %s", response.StatusCode, http.StatusText(response.StatusCode))
}

// loginChecker yields ErrProxyLogin for the refusals that involve no CONNECT:
// a 407 to a plain http request, and a failed SOCKS login.
type loginChecker struct{ http.RoundTripper }

func (c loginChecker) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.RoundTripper.RoundTrip(request)
	switch {
	case isSOCKSRefusal(err):
		return nil, fmt.Errorf("%w: %w", ErrProxyLogin, err)
	case err == nil && response.StatusCode == http.StatusProxyAuthRequired:
		_ = response.Body.Close()
		return nil, fmt.Errorf("%w: HTTP %s", ErrProxyLogin, statusText(response))
	}
	return response, err
}

// isSOCKSRefusal goes by the text, because net/http has no type for this error.
func isSOCKSRefusal(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "socks connect" && strings.Contains(failure.Err.Error(), "authentication")
}
