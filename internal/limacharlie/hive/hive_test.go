package hive

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
)

func TestMain(m *testing.M) {
	memnet.Install()
	goleak.VerifyTestMain(m)
}

func serve(t *testing.T, h http.Handler) {
	root := memnet.Serve(t, h)
	t.Setenv("LC_API_URL", root)
	t.Setenv("LC_JWT_URL", root+"/jwt")
	t.Setenv("LC_API_KEY", cloud.APIKey)
	t.Setenv("LC_UID", "")
}

// outcome is a value, or an error behind its class.
func outcome(value any, err error) string {
	switch {
	case err == nil:
		return fmt.Sprint(value)
	case errors.Is(err, adapter.ErrCredentials):
		return "credentials: " + err.Error()
	case errors.Is(err, adapter.ErrConfig):
		return "config: " + err.Error()
	}
	return "passing: " + err.Error()
}

func TestSecretIsReadOrTheFaultIsNamed(t *testing.T) {
	for _, c := range []struct{ oid, key, uid, name, want string }{
		{cloud.OID, cloud.APIKey, "", "a b/c", "hunter2"},
		{cloud.OID, cloud.UserAPIKey, cloud.UID, "a b/c", "hunter2"},
		{cloud.OID, cloud.APIKey, cloud.UID, "a b/c", "credentials: sign in to LimaCharlie with LC_API_KEY (LC_UID goes only with a user's key)"},
		{cloud.OID, "", "", "a b/c", "config: set LC_API_KEY"},
		{"", cloud.APIKey, "", "a b/c", "config: set client_options.identity.oid or LC_OID"},
		{cloud.OID, cloud.APIKey, "", "absent", "config: the organization has no such record"},
		{cloud.OID, cloud.APIKey, "", "off", "config: the secret is disabled"},
	} {
		synctest.Test(t, func(t *testing.T) {
			lc := cloud.New()
			lc.SetSecret("a b/c", "hunter2", true)
			lc.SetSecret("off", "hunter2", false)
			serve(t, lc)
			t.Setenv("LC_API_KEY", c.key)
			t.Setenv("LC_UID", c.uid)
			if got := outcome((&Secrets{OID: c.oid}).Get(t.Context(), c.name)); !strings.HasPrefix(got, c.want) {
				t.Errorf("%+v gives %s", c, got)
			}
		})
	}
}

func TestTokenIsReusedUntilItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lc, secrets := cloud.New(), &Secrets{OID: cloud.OID}
		lc.SetSecret("name", "hunter2", true)
		var signIns atomic.Int64
		serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/jwt" {
				signIns.Add(1)
			}
			lc.ServeHTTP(w, r)
		}))
		for _, want := range []int64{1, 1, 2} {
			if got := outcome(secrets.Get(t.Context(), "name")); got != "hunter2" || signIns.Load() != want {
				t.Errorf("got %s after %d sign-ins, want the secret after %d", got, signIns.Load(), want)
			}
			time.Sleep(40 * time.Minute)
		}
	})
}

func TestOnlyPassingFaultsAreRetriedAndNoneQuotesTheGUID(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{500, "no the-guid", `4 in 6s: passing: HTTP 500: "no ********"`},
		{429, "", `4 in 30s: passing: HTTP 429: ""`},
		{302, "", `1 in 0s: passing: HTTP 302: ""`},
		{403, "", `1 in 0s: credentials: HTTP 403: ""`},
		{500, "RECORD_NOT_FOUND", "1 in 0s: config: the organization has no such record (RECORD_NOT_FOUND)"},
		{200, "<html>the-guid", "1 in 0s: passing: the answer is not LimaCharlie's; is a proxy in the way?"},
		{200, strings.Repeat(" ", maxAnswer+1), "1 in 0s: config: the record is over the limit of 1 MiB"},
		{200, "", "1 in 0s: <nil>"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var requests atomic.Int64
			serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				requests.Add(1)
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
			}))
			began := time.Now()
			result := outcome(FetchAdapterConfig(t.Context(), cloud.OID, "the-guid", ""))
			if got := fmt.Sprintf("%d in %v: %s", requests.Load(), time.Since(began), result); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestAdapterConfigIsReturnedOnlyWhenItHasChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lc := cloud.New()
		lc.SetAdapterConfig("guid", `{"a":{"n":9007199254740993}}`)
		serve(t, lc)
		record := &AdapterConfig{Document: []byte(`{"a":{"n":9007199254740993}}`), ETag: "etag-1"}
		for etag, want := range map[string]*AdapterConfig{"": record, "etag-0": record, "etag-1": nil} {
			got, err := FetchAdapterConfig(t.Context(), cloud.OID, "guid", etag)
			if diff := cmp.Diff(want, got); diff != "" || err != nil {
				t.Errorf("with the etag %q: %v (-want +got):\n%s", etag, err, diff)
			}
		}
	})
}
