package network_test

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
)

func TestMain(m *testing.M) {
	memnet.Install()
	m.Run()
}

func TestABadProxyURLIsRefusedWithoutBeingQuoted(t *testing.T) {
	for text, valid := range map[string]bool{
		"": true, "http://proxy:3128": true, "https://jane:hunter2@proxy": true, "socks5://proxy:1080": true,
		"proxy:3128": false, "ftp://jane:hunter2@proxy": false, "http://jane:hunter2#@proxy": false, "http://:3128": false,
	} {
		_, err := network.ParseProxy(text)
		if (err == nil) != valid || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

// fetch asks for an address that only the proxy is ever told of.
func fetch(transport *http.Transport, scheme string) error {
	defer transport.CloseIdleConnections()
	response, err := network.Client(transport).Get(scheme + "://127.0.0.1:1/")
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func TestOnlyA407IsARefusedLogin(t *testing.T) {
	for status, want := range map[int]bool{http.StatusProxyAuthRequired: true, http.StatusForbidden: false} {
		proxy, _ := network.ParseProxy(memnet.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })))
		failures := map[string]error{"plain": fetch(network.Transport(proxy), "http"), "CONNECT": fetch(network.Transport(proxy), "https")}
		if want { // A tunnel repeats other failures, and waits between them.
			failures["tunnel"] = fetch(network.Tunnel{Proxy: proxy, DialTimeout: time.Minute, AnswerTimeout: time.Minute}.Transport(), "http")
		}
		for path, err := range failures {
			if errors.Is(err, network.ErrProxyLogin) != want {
				t.Errorf("%d by %s gives %v", status, path, err)
			}
		}
	}
}

func TestASOCKSProxyCanRefuseTheLoginToo(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = conn.Write([]byte{5, 2, 1, 1}) // It asks for a password, and refuses it.
		_, _ = io.Copy(io.Discard, conn)
	}()
	proxy := &url.URL{Scheme: "socks5", Host: listener.Addr().String(), User: url.UserPassword("jane", "wrong")}
	if err := fetch(network.Transport(proxy), "http"); !errors.Is(err, network.ErrProxyLogin) {
		t.Errorf("got %v", err)
	}
}
