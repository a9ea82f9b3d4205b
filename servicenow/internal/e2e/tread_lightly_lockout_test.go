package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/servicenow"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// atOneAddress is inWorld with the same address in each run. Which passwords share a fingerprint depends on it.
func atOneAddress(t *testing.T, test func(w *world)) {
	t.Helper()
	inWorld(t, func(w *world) {
		w.config.BaseURL = memnet.ServeAs(w, "instance.test", w.now)
		test(w)
	})
}

// startRefused starts an adapter that must stop for its credentials, and returns how many logins it tried.
func startRefused(w *world) (tries int, err error) {
	w.Helper()
	count := func() int { return w.now.Stats().Requests + w.now.Stats().TokenRequests }
	before := count()
	err = w.start().Wait()
	expect.Equal(w, fmt.Sprintf("%v is ErrCredentials", err), errors.Is(err, servicenow.ErrCredentials), true)
	return count() - before, err
}

func expectTriesAtEachStart(w *world, want ...int) {
	w.Helper()
	var got []int
	for range want {
		tries, _ := startRefused(w)
		got = append(got, tries)
	}
	expect.Equal(w, "the tries at each start", got, want)
}

func expectCollects(w *world) {
	w.Helper()
	before := w.cloud.Count()
	w.audit(1, 0, 0)
	a := w.start()
	w.pass(2 * time.Minute)
	w.stop(a)
	expect.Equal(w, "a row has arrived", w.cloud.Count() > before, true)
}

func refusalFiles(w *world) []string {
	files, err := filepath.Glob(filepath.Join(w.config.StateDir, "refused-login.*"))
	expect.NoError(w, err)
	return files
}

func TestRestartsWithRefusedCredentialsStayBelowTheLockout(t *testing.T) {
	for method, spoil := range map[string]func(*Config){
		"basic":                    func(c *Config) { c.Password = "mistyped" },
		"oauth_password":           func(c *Config) { c.Password = "mistyped" },
		"oauth_client_credentials": func(c *Config) { c.ClientSecret = "mistyped" },
		"api_key":                  func(c *Config) { c.APIKey = "mistyped" },
		"none":                     func(c *Config) { c.Auth, c.APIKey = "none", "" },
	} {
		t.Run(method, func(t *testing.T) {
			atOneAddress(t, func(w *world) {
				signInBy(w, strings.Replace(method, "none", "api_key", 1))
				w.config.StateDir = t.TempDir()
				right := w.config
				spoil(&w.config)
				expectTriesAtEachStart(w, 3, 1, 0, 0)
				_, err := startRefused(w)
				expectFailure(w, err, "4 times in a row")
				expectFailure(w, err, "retry_login=4")

				w.config = right
				expectCollects(w)
			})
		})
	}
}

func TestRunsWithAnEndRememberARefusalToo(t *testing.T) {
	for name, end := range map[string]func(*Config){
		"once":   func(c *Config) { c.Once = true },
		"latest": func(c *Config) { c.Earliest, c.Latest = "-2h", "-1h" },
	} {
		t.Run(name, func(t *testing.T) {
			atOneAddress(t, func(w *world) {
				w.config.StateDir, w.config.Password = filepath.Join(t.TempDir(), "new"), "mistyped"
				end(&w.config)
				expectTriesAtEachStart(w, 3, 1, 0)
			})
		})
	}
}

func TestALoginThatWorksClearsTheRefusals(t *testing.T) {
	atOneAddress(t, func(w *world) {
		w.config.StateDir = t.TempDir()
		for range 2 {
			w.config.Password = "mistyped"
			expectTriesAtEachStart(w, 3, 1, 0)
			w.config.Password = sim.Password
			expectCollects(w)
			expect.Equal(w, "the files left", len(refusalFiles(w)), 0)
		}
	})
}

func TestTheWaitDoublesUpToFourHoursAndThenAMendedAccountWorks(t *testing.T) {
	atOneAddress(t, func(w *world) {
		w.config.StateDir = t.TempDir()
		w.now.Configure(func(o *sim.Options) { o.Password = "another" })
		expectTriesAtEachStart(w, 3, 1)
		for _, minutes := range []time.Duration{20, 40, 80, 160, 240, 240} {
			w.pass((minutes - 1) * time.Minute)
			expectTriesAtEachStart(w, 0)
			w.pass(time.Minute)
			expectTriesAtEachStart(w, 1, 0)
		}
		expect.Equal(w, "the files", len(refusalFiles(w)), 4)

		w.now.Configure(func(o *sim.Options) { o.Password = "" })
		w.pass(4 * time.Hour)
		expectCollects(w)
	})
}

func TestEachChangeGetsOneTryAndGoingBackGetsNone(t *testing.T) {
	atOneAddress(t, func(w *world) {
		w.config.StateDir, w.config.Password = t.TempDir(), "mistyped"
		expectTriesAtEachStart(w, 3, 1)
		w.config.Password = "mistyped again"
		expectTriesAtEachStart(w, 1, 0)
		w.config.Password = "mistyped"
		expectTriesAtEachStart(w, 0)
		w.config.RetryLogin = "5"
		expectTriesAtEachStart(w, 1, 0)
	})
}

func TestAnOutageUsesUpNoTry(t *testing.T) {
	atOneAddress(t, func(w *world) {
		isDown := false
		w.config.BaseURL = memnet.ServeAs(w, "gateway.test", http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if isDown {
				rw.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			w.now.ServeHTTP(rw, r)
		}))
		w.config.StateDir, w.config.Password = t.TempDir(), "mistyped"
		expectTriesAtEachStart(w, 3)
		isDown = true
		a := w.start()
		w.pass(10 * time.Minute)
		w.stop(a)
		isDown = false
		expectTriesAtEachStart(w, 1, 0)
	})
}

func TestAKillDuringATryDoesNotHideIt(t *testing.T) {
	for killedAt, triesLeft := range map[int][]int{2: {1, 1, 0}, 3: {1, 0}, 4: {0}} {
		atOneAddress(t, func(w *world) {
			dir, afterKill, requests := t.TempDir(), t.TempDir(), 0
			w.config.BaseURL = memnet.ServeAs(w, "gateway.test", http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
				if requests++; requests == killedAt {
					expect.NoError(w, os.CopyFS(afterKill, os.DirFS(dir)))
				}
				w.now.ServeHTTP(rw, r)
			}))
			w.config.StateDir, w.config.Password = dir, "mistyped"
			expectTriesAtEachStart(w, 3, 1)
			w.config.StateDir = afterKill
			expectTriesAtEachStart(w, triesLeft...)
		})
	}
}

func TestAdaptersOnOneAccountShareTheirTries(t *testing.T) {
	atOneAddress(t, func(w *world) {
		w.now.Configure(func(o *sim.Options) {
			o.Password = "another"
			o.Latency = func(int) time.Duration { return time.Second }
		})
		w.config.StateDir = t.TempDir()
		startBoth := func() (first, second *Adapter) {
			w.config.ClientOptions.SensorSeedKey = "first"
			first = w.start()
			w.config.ClientOptions.SensorSeedKey = "second"
			return first, w.start()
		}
		first, second := startBoth()
		expectFailure(w, first.Wait(), "refused the login")
		expectFailure(w, second.Wait(), "refused the login")
		expect.Equal(w, "failed logins", w.now.Stats().FailedLogins, 4)

		// The one try that is due must not stop the adapter that does not get it.
		w.now.Configure(func(o *sim.Options) { o.Password = "" })
		w.pass(20 * time.Minute)
		first, second = startBoth()
		w.pass(time.Minute)
		w.stop(first)
		w.stop(second)
	})
}

func TestRefusalsOfOthersDoNotCountAgainstALoginThatHasWorkedSince(t *testing.T) {
	atOneAddress(t, func(w *world) {
		w.config.StateDir = t.TempDir()
		healthy := w.start()
		w.pass(time.Second)
		w.config.ClientOptions.SensorSeedKey, w.config.Password = "other", "mistyped"
		expectTriesAtEachStart(w, 3, 1)
		w.pass(2 * time.Minute)

		hasFailed := false
		w.spoil(func(sim.Request) sim.Fault {
			if hasFailed {
				return nil
			}
			hasFailed = true
			return sim.Status(http.StatusUnauthorized)
		})
		w.pass(2 * time.Minute)
		w.stop(healthy)
	})
}
