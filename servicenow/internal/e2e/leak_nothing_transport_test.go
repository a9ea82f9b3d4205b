package e2e

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

// selfSigned writes a certificate for 127.0.0.1, good for a server or a client, and its key.
func selfSigned(t *testing.T) (certFile, keyFile string, pair tls.Certificate) {
	t.Helper()
	public, private, errKey := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, errCert := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, errMarshal := x509.MarshalPKCS8PrivateKey(private)
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	err := errors.Join(errKey, errCert, errMarshal,
		os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600),
		os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	pair, errPair := tls.LoadX509KeyPair(certFile, keyFile)
	if err := errors.Join(err, errPair); err != nil {
		t.Fatal(err)
	}
	return certFile, keyFile, pair
}

// connectProxy tunnels to one address for the user "proxy" with the password "p@ss",
// and counts the tunnels, and the requests for anything else.
func connectProxy(t *testing.T, target string) (address string, tunnels, strays *atomic.Int32) {
	tunnels, strays = new(atomic.Int32), new(atomic.Int32)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != target {
			strays.Add(1)
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("proxy:p@ss")) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		server, err := net.Dial("tcp", target)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		client, _, _ := http.NewResponseController(w).Hijack()
		tunnels.Add(1)
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		relay := func(to, from net.Conn) {
			_, _ = io.Copy(to, from)
			_ = to.Close()
		}
		go relay(server, client)
		relay(client, server)
	}))
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String(), tunnels, strays
}

// Real sockets need real time, so each case is a past range, which ends by itself.
func TestTLSAndProxySettingsWorkOverRealSockets(t *testing.T) {
	t.Parallel()
	serverCert, _, serverPair := selfSigned(t)
	clientCert, clientKey, clientPair := selfSigned(t)
	clients := x509.NewCertPool()
	clients.AddCert(clientPair.Leaf)
	for _, tt := range []struct {
		name, proxyUser, failure, warning string
		mutual                            bool
		tls                               TLS
	}{
		{name: "private CA", tls: TLS{CAFile: serverCert}},
		{name: "unknown CA", failure: "certificate.*set tls.ca_file"},
		{name: "wrong CA", tls: TLS{CAFile: clientCert}, failure: "certificate.*set tls.ca_file"},
		{name: "unverified", tls: TLS{InsecureSkipVerify: true}, warning: "WARN.*insecure_skip_verify"},
		{name: "mutual", mutual: true, tls: TLS{CAFile: serverCert, CertFile: clientCert, KeyFile: clientKey}},
		{name: "mutual, with no certificate", mutual: true, tls: TLS{CAFile: serverCert}, failure: "no answer from the instance"},
		{name: "proxy", proxyUser: "proxy:p%40ss", mutual: true, tls: TLS{CAFile: serverCert, CertFile: clientCert, KeyFile: clientKey}},
		{name: "proxy refuses", proxyUser: "proxy:mistaken", tls: TLS{CAFile: serverCert}, failure: "the proxy refused the login 3 times"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w := newWorld(t)
			rows := w.audit(3, 10*time.Minute, time.Second)
			server := httptest.NewUnstartedServer(w.now)
			server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
			if server.TLS = (&tls.Config{Certificates: []tls.Certificate{serverPair}}); tt.mutual {
				server.TLS.ClientAuth, server.TLS.ClientCAs = tls.RequireAndVerifyClientCert, clients
			}
			server.StartTLS()
			t.Cleanup(server.Close)
			proxy, tunnels, strays := connectProxy(t, server.Listener.Addr().String())
			if tt.proxyUser != "" {
				w.config.Proxy = usp.Secret("http://" + tt.proxyUser + "@" + proxy)
			}
			w.config.BaseURL, w.config.TLS, w.config.Latest, w.config.RetryBaseDelay = server.URL, tt.tls, "-5m", time.Millisecond
			w.config.ClientID, w.config.ClientSecret = sim.ClientID, sim.ClientSecret

			if err := w.start().Wait(); tt.failure != "" {
				expectFailure(t, err, tt.failure)
				expect.Equal(t, "requests that got through", w.now.Stats(), sim.Stats{})
			} else {
				expect.Equal(t, "error", err, nil)
				w.expect("sys_audit", rows)
				expect.Equal(t, "went by the proxy", tunnels.Load() > 0, tt.proxyUser != "")
			}
			w.expectLog(cmp.Or(tt.warning, "collecting"))
			expect.Equal(t, "other traffic at the proxy", strays.Load(), 0)
			expect.Equal(t, "lines with the proxy's password", w.said("mistaken|p%40ss|p@ss"), 0)
		})
	}
}

func TestUnusableTLSFilesAreRefusedAtTheStart(t *testing.T) {
	t.Parallel()
	cert, key, _ := selfSigned(t)
	_, otherKey, _ := selfSigned(t)
	for want, files := range map[string]TLS{
		"^tls.ca_file: ":                       {CAFile: cert + ".absent"},
		"^tls.ca_file: .*no PEM certificate":   {CAFile: key},
		"^tls.cert_file: .*key does not match": {CertFile: cert, KeyFile: otherKey},
	} {
		inWorld(t, func(w *world) {
			w.config.TLS = files
			_, err := Start(w.Context(), w.config)
			expectFailure(w, err, want)
			expect.Equal(w, "is servicenow.ErrConfig", errors.Is(err, servicenow.ErrConfig), true)
		})
	}
}

func TestRequestTimeoutEndsAStalledRequestUnlessItIsZero(t *testing.T) {
	t.Parallel()
	for want, limit := range map[string]*time.Duration{"2m": nil, "10s": new(10 * time.Second), "": new(time.Duration(0))} {
		inWorld(t, func(w *world) {
			w.config.RequestTimeout = limit
			rows := w.audit(3, time.Minute, time.Second)
			w.spoil(func(r sim.Request) sim.Fault {
				if r.N == 1 {
					time.Sleep(10 * time.Minute)
				}
				return nil
			})
			w.start()
			if w.pass(9 * time.Minute); want == "" {
				w.expect("sys_audit")
				expect.Equal(w, "failures", w.said("failed"), 0)
			} else {
				w.expect("sys_audit", rows)
				w.expectLog("request_timeout of " + want)
			}
			w.pass(2 * time.Minute)
			w.expect("sys_audit", rows)
		})
	}
}

func TestPollTimeoutKeepsProgressAndEndsASingleRun(t *testing.T) {
	t.Parallel()
	for _, once := range []bool{false, true} {
		inWorld(t, func(w *world) {
			w.config.PollTimeout, w.config.PageSize, w.config.Earliest, w.config.Once = 30*time.Second, 5, "-4h", once
			w.now.Configure(func(o *sim.Options) { o.Latency = func(int) time.Duration { return 4 * time.Second } })
			rows := w.audit(100, 3*time.Hour, time.Second)
			a := w.start()
			if once {
				expectFailure(w, a.Wait(), "incomplete.*poll_timeout.*resume with earliest=")
				return
			}
			w.pass(30 * time.Minute)
			w.expectLog("poll_timeout")
			w.expect("sys_audit", rows)
		})
	}
}

func TestTLSSettingsMayReferToPEMAndNeverQuoteIt(t *testing.T) {
	t.Parallel()
	cert, key, _ := selfSigned(t)
	inWorld(t, func(w *world) {
		w.config.TLS = TLS{CertFile: cert, KeyFile: "file://" + key}
		w.stop(w.start())

		w.config.TLS.KeyFile = "a2V5IHdpdGhvdXQgYXJtb3Vy"
		_, err := Start(w.Context(), w.config)
		expectFailure(w, err, "^tls.key_file: cannot read the file: [a-z ]+$")
	})
}
