package e2e

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/servicenow"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

// signInBy leaves only the credentials of one method, and gives the adapter eight feeds.
func signInBy(w *world, method string) {
	c := &w.config
	if method != "basic" && method != "oauth_password" {
		c.Username, c.Password = "", ""
	}
	switch method {
	case "oauth_password", "oauth_client_credentials":
		c.ClientID, c.ClientSecret = sim.ClientID, sim.ClientSecret
	case "api_key":
		c.APIKey = sim.APIKey
	case "none":
		c.Auth = "none"
	}
	c.MaxConcurrentRequests = 8
	for i := range 8 {
		c.Feeds = append(c.Feeds, Feed{Name: fmt.Sprint("feed", i), Table: "sys_audit"})
	}
}

func expectInEveryFeed(w *world, rows ...[]sim.Row) {
	w.Helper()
	for _, f := range w.config.Feeds {
		w.expect(cmp.Or(f.Name, f.Table), rows...)
	}
}

func TestEveryAuthMethodIsInferredAndSignsInOnceForAllFeeds(t *testing.T) {
	for _, tt := range []struct {
		method, scheme, key, grant string
		tokens                     int
	}{
		{method: "basic", scheme: "Basic"},
		{method: "oauth_password", scheme: "Bearer", grant: "password", tokens: 1},
		{method: "oauth_client_credentials", scheme: "Bearer", grant: "client_credentials", tokens: 1},
		{method: "api_key", key: sim.APIKey},
		{method: "none"},
	} {
		t.Run(tt.method, func(t *testing.T) {
			inWorld(t, func(w *world) {
				signInBy(w, tt.method)
				w.now.Configure(func(o *sim.Options) { o.AllowAnonymous = tt.method == "none" })
				rows := w.audit(3, time.Minute, time.Second)
				w.start()
				w.pass(3 * time.Minute)
				expectInEveryFeed(w, rows)
				header := w.takeRequests()[0].Header
				scheme, _, _ := strings.Cut(header.Get("Authorization"), " ")
				form, _ := w.now.LastTokenRequest()
				expect.Equal(w, "scheme, key and grant", []string{scheme, header.Get("x-sn-apikey"), form.Get("grant_type")}, []string{tt.scheme, tt.key, tt.grant})
				expect.Equal(w, "token requests", w.now.Stats().TokenRequests, tt.tokens)
			})
		})
	}
}

func TestNamedAuthMethodWinsOverInference(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.Auth, w.config.APIKey, w.config.ClientID = "Basic", "wrong", "wrong"
		rows := w.audit(1, time.Minute, 0)
		w.start()
		w.pass(time.Minute)
		w.expect("sys_audit", rows)
	})
}

func TestEndedTokenIsRenewedOnceWithoutAFailedLogin(t *testing.T) {
	expire := func(*sim.Instance) {}
	for _, tt := range []struct {
		name, method, grant string
		life                time.Duration
		end                 func(*sim.Instance)
		tokens              int
	}{
		{"expired", "oauth_password", "refresh_token", 150 * time.Second, expire, 2},
		{"expired, with no refresh token", "oauth_client_credentials", "client_credentials", 150 * time.Second, expire, 2},
		{"revoked", "oauth_password", "refresh_token", 0, (*sim.Instance).RevokeTokens, 2},
		{"revoked, with no refresh token", "oauth_client_credentials", "client_credentials", 0, (*sim.Instance).RevokeTokens, 2},
		{"dead refresh token", "oauth_password", "password", 150 * time.Second, (*sim.Instance).RevokeRefreshTokens, 3},
	} {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				signInBy(w, tt.method)
				w.now.Configure(func(o *sim.Options) { o.TokenLife = tt.life })
				w.start()
				w.pass(150 * time.Second)
				tt.end(w.now)
				rows := w.audit(3, 0, time.Second)
				w.pass(time.Minute)
				expectInEveryFeed(w, rows)
				form, _ := w.now.LastTokenRequest()
				expect.Equal(w, "last grant", form.Get("grant_type"), tt.grant)
				expect.Equal(w, "token requests", w.now.Stats().TokenRequests, tt.tokens)
				expect.Equal(w, "failed logins and polls", w.now.Stats().FailedLogins+w.said("poll failed"), 0)
			})
		})
	}
}

func TestOAuthParamsAndHeadersGoOnlyToTheTokenEndpoint(t *testing.T) {
	inWorld(t, func(w *world) {
		signInBy(w, "oauth_client_credentials")
		w.config.OAuthParams = map[string]usp.Secret{"scope": "table read&write", "grant_type": "other"}
		w.config.OAuthHeaders = map[string]usp.Secret{"x-gateway-key": "open"}
		w.start()
		w.pass(time.Second)
		form, header := w.now.LastTokenRequest()
		expect.Equal(w, "token request", []string{form.Get("scope"), form.Get("grant_type"), header.Get("X-Gateway-Key")}, []string{"table read&write", "client_credentials", "open"})
		table := w.takeRequests()[0]
		expect.Equal(w, "table request", table.Params.Get("scope")+table.Header.Get("X-Gateway-Key"), "")
	})
}

func TestRefusedCredentialsStopAllFeedsAfterThreeTries(t *testing.T) {
	for method, cause := range map[string]string{
		"basic": "snc_basic_auth_api_access", "oauth_password": "username or password", "oauth_client_credentials": "OAuth Application User",
		"api_key": "api_key is wrong", "none": "needs credentials",
	} {
		t.Run(method, func(t *testing.T) {
			inWorld(t, func(w *world) {
				signInBy(w, method)
				w.now.Configure(func(o *sim.Options) { o.Password = "another" })
				switch method {
				case "oauth_client_credentials":
					w.config.ClientSecret = "wrong"
				case "api_key":
					w.config.APIKey = "wrong"
				}
				err := w.start().Wait()
				expectFailure(w, err, cause)
				expect.Equal(w, "is servicenow.ErrCredentials", errors.Is(err, servicenow.ErrCredentials), true)
				expect.Equal(w, "tries", w.now.Stats().Requests+w.now.Stats().TokenRequests, 3)
			})
		})
	}
}

func TestPasswordChangedUnderManyFeedsDoesNotLockTheAccount(t *testing.T) {
	inWorld(t, func(w *world) {
		signInBy(w, "basic")
		w.config.MaxConcurrentRequests = 0
		a := w.start()
		w.pass(90 * time.Second)
		w.now.Configure(func(o *sim.Options) { o.Password = "another" })
		expect.Equal(w, "is servicenow.ErrCredentials", errors.Is(a.Wait(), servicenow.ErrCredentials), true)
		expect.Equal(w, "failed logins", w.now.Stats().FailedLogins, 3)
	})
}

func TestPassing401sNeverAddUpToAStop(t *testing.T) {
	inWorld(t, func(w *world) {
		w.spoil(func(r sim.Request) sim.Fault {
			if r.N%3 != 0 {
				return sim.Status(http.StatusUnauthorized)
			}
			return nil
		})
		rows := w.audit(3, time.Minute, time.Minute)
		a := w.start()
		w.pass(10 * time.Minute)
		w.stop(a)
		w.expect("sys_audit", rows)
	})
}

func TestRotatedPasswordHealsByItself(t *testing.T) {
	path := filepath.Join(t.TempDir(), "password")
	for name, store := range map[string]func(w *world, password string) usp.Secret{
		"env": func(w *world, password string) usp.Secret {
			w.Setenv("TEST_PASSWORD", password)
			return "env://TEST_PASSWORD"
		},
		"file": func(w *world, password string) usp.Secret {
			expect.Equal(w, "error", os.WriteFile(path, []byte(password+"\n"), 0o600), nil)
			return usp.Secret("file://" + path)
		},
		"hive": func(w *world, password string) usp.Secret {
			w.cloud.SetSecret("password", password, true)
			return "hive://secret/password"
		},
	} {
		for _, method := range []string{"basic", "oauth_password"} {
			t.Run(name+"/"+method, func(t *testing.T) {
				inWorld(t, func(w *world) {
					api := memnet.Serve(w, w.cloud)
					for key, value := range map[string]string{"LC_API_URL": api, "LC_JWT_URL": api + "/jwt", "LC_API_KEY": cloud.APIKey, "LC_UID": ""} {
						w.Setenv(key, value)
					}
					signInBy(w, method)
					w.config.Password, w.config.MaxConcurrentRequests = store(w, sim.Password), 2
					a := w.start()
					w.pass(30 * time.Second)
					w.now.Configure(func(o *sim.Options) { o.Password = "rotated" })
					w.now.RevokeTokens()
					w.now.RevokeRefreshTokens()
					store(w, "rotated")
					rows := w.audit(3, 0, time.Second)
					w.pass(2 * time.Minute)
					w.stop(a)
					expectInEveryFeed(w, rows)
				})
			})
		}
	}
}

func TestSecretsStayOutOfLogsAndErrorsEvenIfEchoed(t *testing.T) {
	basic := base64.StdEncoding.EncodeToString([]byte(sim.Username + ":" + sim.Password))
	for _, method := range []string{"basic", "oauth_password", "oauth_client_credentials", "api_key"} {
		for _, status := range []int{http.StatusUnauthorized, http.StatusBadGateway} {
			t.Run(fmt.Sprint(method, "/", status), func(t *testing.T) {
				inWorld(t, func(w *world) {
					signInBy(w, method)
					w.config.Feeds, w.config.Once, w.config.Earliest = nil, true, "-1h"
					w.config.Logger = slog.New(slog.NewTextHandler(w.logs, &slog.HandlerOptions{Level: slog.LevelDebug}))
					w.config.OAuthParams = map[string]usp.Secret{"assertion": "private-param"}
					w.config.OAuthHeaders = map[string]usp.Secret{"X-Gateway-Key": "private-header"}
					w.config.BaseURL = memnet.Serve(w, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
						form, _ := io.ReadAll(r.Body)
						_, password, _ := r.BasicAuth()
						rw.WriteHeader(status)
						fmt.Fprintf(rw, `{"error":{"message":"echo %s %s %s %s %s"}}`,
							form, password, r.Header.Get("Authorization"), r.Header.Get("x-sn-apikey"), r.Header.Get("X-Gateway-Key"))
					}))
					err := w.start().Wait()
					expectFailure(w, err, "echo")
					said := fmt.Sprintf("%v\n%s%+v", err, w.logs, w.config)
					for _, secret := range []string{sim.Password, basic, sim.ClientSecret, sim.APIKey, cloud.InstallationKey, "private-param", "private-header"} {
						if strings.Contains(said, secret) {
							w.Errorf("%q was given away", secret)
						}
					}
				})
			})
		}
	}
}

func TestPasswordChangeBetweenPollsCostsThreeLoginsAtAnyConcurrency(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.BaseURL = memnet.Serve(w, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			time.Sleep(50 * time.Millisecond)
			w.now.ServeHTTP(rw, r)
		}))
		w.config.MaxConcurrentRequests, w.config.Schedule = 8, "* * * * *"
		for i := range 8 {
			w.config.Feeds = append(w.config.Feeds, Feed{Table: "sys_audit", Name: fmt.Sprint("feed", i)})
		}
		a := w.start()
		w.pass(90 * time.Second)
		w.now.Configure(func(o *sim.Options) { o.Password = "changed" })
		expectFailure(w, a.Wait(), "refused the login")
		expect.Equal(w, "failed logins", w.now.Stats().FailedLogins, 3)
	})
}
