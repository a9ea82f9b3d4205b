package usp

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"

	"github.com/google/uuid"

	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
)

func TestHandshakeCarriesTheOptionsAndUnknownMappingKeys(t *testing.T) {
	hostname, _ := os.Hostname()
	const start = `{"version":2,"oid":"` + cloud.OID + `","iid":"` + cloud.InstallationKey + `","host_name":%q,"platform":"json","architecture":"usp_adapter",`
	inWorld(t, func(w *world) {
		expect.Equal(w, "Verify", Verify(w.Context(), w.options), nil)
		w.options.Hostname, w.options.Architecture, w.options.IsCompressed = "myhost", "ignored", true
		w.options.Mapping = Mapping{EventTypePath: "a/b", Extra: map[string]any{"added_later": []any{1, "two"}}}
		w.options.Mappings, w.options.Indexing = []Mapping{{ParsingRE: ".*"}}, []Index{{Path: "user", IndexType: "user"}}
		expect.Equal(w, "Verify", Verify(w.Context(), w.options), nil)

		w.expect("afterwards", 0, 0, 2)
		h := w.cloud.Handshakes()
		expect.Equal(w, "the least", string(h[0].Raw), fmt.Sprintf(start+
			`"mapping":{},"sensor_seed_key":"test","is_compressed":false,"data_format":"msgpack","instance_id":%q}`, hostname, h[0].InstanceID))
		expect.Equal(w, "the most", string(h[1].Raw), fmt.Sprintf(start+
			`"mapping":{"event_type_path":"a/b","added_later":[1,"two"]},"mappings":[{"parsing_re":".*"}],"sensor_seed_key":"test","is_compressed":true,`+
			`"data_format":"msgpack","instance_id":%q,"indexing":[{"path":"user","index_type":"user"}]}`, "myhost", h[1].InstanceID))
		if uuid.Validate(h[0].InstanceID) != nil || h[0].InstanceID == h[1].InstanceID {
			w.Errorf("the instance ids are %q and %q, want a new UUID for each client", h[0].InstanceID, h[1].InstanceID)
		}
	})
}

func TestEndpointIsLookedUpOnceWithoutCredentials(t *testing.T) {
	inWorld(t, func(w *world) {
		var asked []string
		w.cloud.Configure(func(o *cloud.Options) { o.Endpoint = "site.test" })
		w.Setenv("LC_API_URL", memnet.Serve(w, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			w.locked(func() { asked = append(asked, r.URL.Path+r.Header.Get("Authorization")) })
			w.cloud.ServeHTTP(rw, r)
		}))+"/v1/")
		w.options.DestURL = ""
		w.open()
		w.pass(time.Minute)
		w.client.Close()
		expect.Equal(w, "lookups", asked, []string{"/v1/orgs/" + cloud.OID + "/url"})
		expect.Equal(w, "endpoint", w.client.dialer.endpoint, "wss://site.test/usp")
	})
}

func TestFailedLookupIsFinalOnlyForAnUnknownOrganization(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
		final      bool
	}{
		{200, `{"url":{}}`, "site url for org not found", true},
		{200, `<html>Sign in</html>`, "is a proxy in the way?", false},
		{200, `{}`, "is a proxy in the way?", false},
		{500, ``, "HTTP 500", false},
	} {
		inWorld(t, func(w *world) {
			w.Setenv("LC_API_URL", memnet.Serve(w, http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
				rw.WriteHeader(c.status)
				fmt.Fprint(rw, c.body)
			})))
			w.options.DestURL = ""
			err := Verify(w.Context(), w.options)
			expectError(w, err, c.want)
			expect.Equal(w, c.want+" is final", errors.Is(err, ErrIdentity), c.final)
		})
	}
}

func TestOnlyIncurableRefusalsStopTheClient(t *testing.T) {
	for text, want := range map[string]error{
		"lc installation key not authorized: " + cloud.InstallationKey: ErrIdentity,

		"missing sensor seed key":                       ErrOptions,
		"unknown lc platform: jason":                    ErrOptions,
		`invalid timezone "Mars": unknown`:              ErrOptions,
		"only one of regex or grok can be set":          ErrOptions,
		"too many indexing desc: 99":                    ErrOptions,
		"temporary authorization failure, please retry": nil,
		"failed to register":                            nil,
		"never heard of " + cloud.InstallationKey:       nil,
	} {
		t.Run(text, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.cloud.Configure(func(o *cloud.Options) { o.Refusal = text })
				w.open()
				w.pass(12 * time.Second)
				expectError(w, w.client.Status().Away, text[:15])
				w.cloud.Configure(func(o *cloud.Options) { o.Refusal = "" })
				if want == nil {
					w.ship(1, 0)
					w.pass(redialInterval)
					w.expect("once cured", 1, 1, 4)
					w.expectLog("cannot reach LimaCharlie", 1)
				} else {
					w.pass(time.Hour)
					w.expect("an hour later", 0, 0, 1)
					expect.Equal(w, "Ship gives the cause", errors.Is(w.client.Ship(w.Context(), w.events(1, 0), nil), want), true)
				}
				w.client.Close()
				if !errors.Is(w.refused, want) {
					w.Errorf("Refused got %v, want %v", w.refused, want)
				}
				fmt.Fprint(w, w.refused)
				w.expectLog(cloud.InstallationKey, 0)
			})
		})
	}
}

func TestKeyThatIsNoUUIDGetsAWarningAndIsStillSent(t *testing.T) {
	inWorld(t, func(w *world) {
		w.options.Identity.InstallationKey = "AAAABgAAAQsFAAAB"
		w.open()
		w.expectLog("installation_key is not a UUID", 1)
		expect.Equal(w, "iid", w.cloud.Handshakes()[0].InstallationKey, "AAAABgAAAQsFAAAB")
	})
}

// connectProxy tunnels for jane, whose password is hunter2.
func connectProxy(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") != "Basic amFuZTpodW50ZXIy" {
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	far, err := network.Dial(r.Context(), "tcp", r.Host)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	near, _, _ := http.NewResponseController(w).Hijack()
	fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
	var copying sync.WaitGroup
	for _, ends := range [][2]io.ReadWriteCloser{{near, far}, {far, near}} {
		copying.Go(func() {
			defer ends[0].Close()
			_, _ = io.Copy(ends[0], ends[1])
		})
	}
	copying.Wait()
}

func TestProxyCarriesTheSocketAndTheLookup(t *testing.T) {
	inWorld(t, func(w *world) {
		w.options.Proxy = Proxy{URL: memnet.Serve(w, http.HandlerFunc(connectProxy)), Username: "jane", Password: "hunter2"}
		w.open()
		w.ship(100, 1000)
		w.expect("through the proxy", 100, 100, 1)

		w.options.Proxy.Password = "wrong"
		expectError(w, Verify(w.Context(), w.options), "CONNECT was answered with HTTP 407")
		w.Setenv("LC_API_URL", w.url)
		w.options.DestURL = ""
		expectError(w, Verify(w.Context(), w.options), "CONNECT was answered with HTTP 407")
	})
}

func TestThreeRefusedProxyLoginsInARowStopTheClient(t *testing.T) {
	inWorld(t, func(w *world) {
		// The third login is accepted. The sixth meets a broken proxy, which proves nothing.
		logins := 0
		proxy := memnet.Serve(w, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			var login int
			w.locked(func() { logins++; login = logins })
			switch login {
			case 3:
				connectProxy(rw, r)
			case 6:
				panic(http.ErrAbortHandler)
			default:
				rw.WriteHeader(http.StatusProxyAuthRequired)
			}
		}))
		w.options.Proxy = Proxy{URL: proxy, Username: "jane", Password: "hunter2"}
		w.open()
		w.pass(time.Minute)
		expect.Equal(w, "connected after two refusals", w.client.Status().Away, nil)
		w.send(`{"v":"re"}`)
		w.pass(time.Hour)
		expect.Equal(w, "logins", logins, 7)
		expect.Equal(w, "Refused got ErrProxyLogin", errors.Is(w.refused, ErrProxyLogin), true)
	})
}

func neverAnswer(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func TestNoStepOfConnectingWaitsForEver(t *testing.T) {
	for want, arrange := range map[time.Duration]func(o *Options, silent string){
		45 * time.Second: func(o *Options, silent string) { o.DestURL = socketURL(silent) },
		7 * time.Second:  func(o *Options, silent string) { o.DestURL, o.ReconnectTimeout = socketURL(silent), 7*time.Second },
		30 * time.Second: func(o *Options, _ string) { o.DestURL = "" },
		// Three attempts, one and two seconds apart.
		15 * time.Second: func(o *Options, silent string) { o.Proxy = Proxy{URL: silent, ReadWriteTimeout: 4 * time.Second} },
	} {
		inWorld(t, func(w *world) {
			silent, began := memnet.Serve(w, http.HandlerFunc(neverAnswer)), time.Now()
			w.Setenv("LC_API_URL", silent)
			arrange(&w.options, silent)
			expectError(w, Verify(w.Context(), w.options), "deadline exceeded")
			expect.Equal(w, "fake time passed", time.Since(began), want)
		})
	}
}
