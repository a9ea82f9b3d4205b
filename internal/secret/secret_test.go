package secret

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
)

func inOrganization(oid string) Organization { return Organization{OID: oid} }

func TestMain(m *testing.M) {
	memnet.Install()
	m.Run()
}

func arrange(t *testing.T) {
	lc := cloud.New()
	lc.SetSecret("name", "from the hive", true)
	root := memnet.Serve(t, lc)
	for name, value := range map[string]string{
		"LC_API_URL": root, "LC_JWT_URL": root + "/jwt", "LC_API_KEY": cloud.APIKey, "LC_UID": "", "LC_OID": "",
		"SET": " from the environment ", "EMPTY": "", "CHAINED": "file://unix", "ORGANIZATION": cloud.OID,
	} {
		t.Setenv(name, value)
	}
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"unix": "a\n\n", "windows": "\ufeffb\r\n", "wide": "\xff\xfec\x00\r\x00\n\x00", "bare": "d\r", "blank": "\n", "huge": strings.Repeat("x", maxFile+1),
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOnlyAWholeReferenceIsReplaced(t *testing.T) {
	arrange(t)
	for text, want := range map[string]string{
		"hive://secret/name": "from the hive", "env://SET": " from the environment ",
		"file://unix": "a\n", "file://windows": "b", "file://wide": "c", "file://bare": "d\r",
		"see env://SET": "see env://SET", "https://example.test": "https://example.test", "$SET": "$SET",
	} {
		written := map[string][]string{"key": {text}}
		if got, err := Resolve(t.Context(), written, inOrganization(cloud.OID)); err != nil || got["key"][0] != want || written["key"][0] != text {
			t.Errorf("%q gives %q, %v and leaves %q; want %q", text, got, err, written, want)
		}
	}
}

func TestEveryUnresolvedReferenceIsNamedWithItsKey(t *testing.T) {
	arrange(t)
	reasons := map[string]string{
		"env://EMPTY": "the variable is empty or not set", "env://CHAINED": "the value is another reference",
		"file://absent": "open absent", "file://blank": "the value is empty", "file://huge": "the file is over the limit",
		"hive://lookup/name": "write it as hive://secret/NAME", "hive://secret/": "write it as", "hive://secret/absent": "the organization has no such record",
	}
	for text, reason := range reasons {
		got, err := Resolve(t.Context(), []string{text, text}, inOrganization(cloud.OID))
		want := fmt.Sprintf("]: cannot resolve %q: %s", text, reason)
		if !errors.Is(err, adapter.ErrConfig) || strings.Count(err.Error(), want) != 2 || got[0] != "" {
			t.Errorf("got %q and %v, want nothing and, twice, %s", got, err, want)
		}
	}
}

func TestOrganizationIsTheConfigsOrElseLCOID(t *testing.T) {
	arrange(t)
	for _, c := range []struct{ config, variable string }{{cloud.OID, "another"}, {"env://ORGANIZATION", ""}, {"", cloud.OID}} {
		t.Setenv("LC_OID", c.variable)
		got, err := Resolve(t.Context(), "hive://secret/name", inOrganization(c.config))
		if got != "from the hive" {
			t.Errorf("%+v gives %q, %v", c, got, err)
		}
	}
}

func TestHiveSecretsGoThroughTheClientsProxy(t *testing.T) {
	lc := cloud.New()
	lc.SetSecret("name", "by way of the proxy", true)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic dXNlcjpwYXNz" {
			http.Error(w, "who?", http.StatusProxyAuthRequired)
			return
		}
		lc.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	t.Setenv("LC_API_URL", "http://127.0.0.1:1")
	t.Setenv("LC_JWT_URL", "http://127.0.0.1:1/jwt")
	t.Setenv("LC_API_KEY", cloud.APIKey)
	t.Setenv("PROXY_PASSWORD", "pass")
	client := Organization{OID: cloud.OID, ProxyURL: proxy.URL, ProxyUsername: "user", ProxyPassword: "env://PROXY_PASSWORD"}
	got, err := Resolve(t.Context(), "hive://secret/name", client)
	if got != "by way of the proxy" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAWrongProxyPasswordIsTriedThreeTimesForAllSecrets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		arrange(t)
		var logins atomic.Int32
		proxy := memnet.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			logins.Add(1)
			w.WriteHeader(http.StatusProxyAuthRequired)
		}))
		_, err := Resolve(t.Context(), []string{"hive://secret/a", "hive://secret/b"}, Organization{OID: cloud.OID, ProxyURL: proxy})
		if !errors.Is(err, adapter.ErrCredentials) || logins.Load() != 3 {
			t.Errorf("got %v after %d logins, want ErrCredentials after 3", err, logins.Load())
		}
	})
}
