package usp

import (
	"cmp"
	"net/http"
	"time"

	"github.com/uspadapters/usp-adapters/internal/network"
)

// transport returns the transport for both the endpoint lookup and the socket.
func (p Proxy) transport() (*http.Transport, error) {
	proxy, err := network.ParseProxyLogin(p.URL, p.Username, string(p.Password))
	if err != nil {
		return nil, err
	}
	if proxy == nil {
		return network.Transport(nil), nil
	}
	tunnel := network.Tunnel{
		Proxy:         proxy,
		DialTimeout:   cmp.Or(p.ConnectTimeout, 10*time.Second),
		AnswerTimeout: cmp.Or(p.ReadWriteTimeout, 30*time.Second),
	}
	return tunnel.Transport(), nil
}
