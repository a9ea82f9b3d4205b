package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/servicenow"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

func TestHeadersGoWithEveryRequest(t *testing.T) {
	for _, method := range []string{"basic", "oauth_client_credentials", "api_key"} {
		inWorld(t, func(w *world) {
			signInBy(w, method)
			w.now.Configure(func(o *sim.Options) { o.RequiredHeaders = map[string]string{"X-Gateway-Key": "private-header"} })
			w.Setenv("TEST_GATEWAY_KEY", "private-header")
			w.config.Latest, w.config.Headers = "now", map[string]usp.Secret{"x-gateway-key": "env://TEST_GATEWAY_KEY"}
			rows := w.audit(3, time.Minute, time.Second)
			expect.Equal(w, "failures", findingsLike(checkReport(w), "fail"), []string{})
			runToEnd(w)
			expectInEveryFeed(w, rows)
			expect.Equal(w, "refused requests", w.said("403"), 0)
		})
	}
}

func TestEchoedSecretsStayOutOfStatusEventsCheckAndReadiness(t *testing.T) {
	basic := base64.StdEncoding.EncodeToString([]byte(sim.Username + ":" + sim.Password))
	for form, body := range map[string]string{
		"JSON": `{"error":{"message":"echo %s"}}`, "XML": `<response><error><message>echo %s</message></error></response>`, "HTML": `<html><title>echo %s</title></html>`,
	} {
		for _, status := range []int{http.StatusOK, http.StatusUnauthorized, http.StatusForbidden, http.StatusBadGateway} {
			t.Run(fmt.Sprint(form, "/", status), func(t *testing.T) {
				inWorld(t, func(w *world) {
					w.config.Heartbeat, w.config.Headers = new(5*time.Minute), map[string]usp.Secret{"X-Gateway-Key": "private-header"}
					w.config.BaseURL = memnet.Serve(w, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
						_, password, _ := r.BasicAuth()
						rw.WriteHeader(status)
						fmt.Fprintf(rw, body, password+" "+r.Header.Get("Authorization")+" "+r.Header.Get("X-Gateway-Key"))
					}))
					a := w.start()
					w.pass(11 * time.Minute)
					for place, text := range map[string]string{
						"status events": fmt.Sprint(heardStatuses(w, "sys_audit")), "check": strings.Join(checkReport(w), "\n"), "readiness": troubles(a), "the log": w.logs.String(),
					} {
						expect.Text(w, place, text, "echo")
						for _, secret := range []string{sim.Password, basic, "private-header"} {
							if strings.Contains(text, secret) {
								w.Errorf("%q is in %s", secret, place)
							}
						}
					}
				})
			})
		}
	}
}

func TestProxyThatRefusesTheLoginStopsTheAdapterAfterThreeTries(t *testing.T) {
	for _, method := range []string{"basic", "oauth_client_credentials"} {
		for _, scheme := range []string{"http", "https"} {
			t.Run(method+"/"+scheme, func(t *testing.T) {
				inWorld(t, func(w *world) {
					signInBy(w, method)
					var logins atomic.Int32
					proxy := memnet.Serve(w, http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
						logins.Add(1)
						rw.WriteHeader(http.StatusProxyAuthRequired)
					}))
					w.config.Proxy = usp.Secret(strings.Replace(proxy, "//", "//ann:mistaken@", 1))
					w.config.BaseURL = strings.Replace(w.config.BaseURL, "http", scheme, 1)
					a := w.start()
					w.pass(10 * time.Minute)
					err := a.Close()
					expectFailure(w, err, "the proxy refused the login 3 times")
					expect.Equal(w, "is servicenow.ErrCredentials", errors.Is(err, servicenow.ErrCredentials), true)
					expect.Equal(w, "logins", logins.Load(), 3)
					expect.Equal(w, "the password is told", strings.Contains(err.Error()+w.logs.String(), "mistaken"), false)
				})
			})
		}
	}
}

func TestLateRowsShipHoweverAGatewayRefusesALongURL(t *testing.T) {
	for _, status := range []int{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusBadGateway} {
		inWorld(t, func(w *world) {
			w.config.BaseURL = memnet.Serve(w, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
				if len(r.URL.RawQuery) > 2048 {
					rw.WriteHeader(status)
					return
				}
				w.now.ServeHTTP(rw, r)
			}))
			early := w.audit(100, 10*time.Minute, time.Second)
			w.start()
			w.pass(5 * time.Minute)
			late := w.audit(80, 2*time.Minute, 0)
			w.pass(3 * time.Minute)
			w.expect("sys_audit", early, late)
		})
	}
}
