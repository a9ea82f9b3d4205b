package instance

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
)

func TestMain(m *testing.M) {
	memnet.Install()
	m.Run()
}

// rig is an instance and a client of it. Its clock starts at 2000-01-01 00:00:00.
type rig struct {
	*Instance
	t      *testing.T
	url    string
	client *http.Client
	login  func(*http.Request)
}

func run(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{Instance: New(), t: t, client: network.Client(network.Transport(nil))}
		r.url = memnet.Serve(t, r.Instance)
		r.login = func(request *http.Request) { request.SetBasicAuth(Username, Password) }
		test(r)
	})
}

// seed fills table t with rows a to e, a second apart.
func (r *rig) seed() {
	for i, row := range []Row{
		{"sys_id": "a", "kind": "Red", "n": "9"},
		{"sys_id": "B", "kind": "green", "n": "10"},
		{"sys_id": "c", "kind": "red", "n": "11"},
		{"sys_id": "d", "kind": "x^y"},
		{"sys_id": "e", "kind": "blue", "n": "2"},
	} {
		r.Insert("t", r.Now().Add(time.Duration(i)*time.Second), row)
	}
}

type answer struct {
	*http.Response
	body string
	err  error // from reading the body
}

func (r *rig) get(table, params string) answer {
	request, _ := http.NewRequest(http.MethodGet, r.url+"/api/now/table/"+table+"?"+params, nil)
	r.login(request)
	return r.read(r.client.Do(request))
}

func (r *rig) read(response *http.Response, err error) answer {
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return answer{response, string(body), err}
}

func (r *rig) ids(a answer) string {
	r.t.Helper()
	var page struct{ Result []Row }
	if err := json.Unmarshal([]byte(a.body), &page); err != nil || a.StatusCode != http.StatusOK {
		r.t.Fatalf("%d %s: %v", a.StatusCode, a.body, err)
	}
	var ids []string
	for _, row := range page.Result {
		ids = append(ids, row["sys_id"])
	}
	return strings.Join(ids, " ")
}

func (r *rig) find(query string) string {
	return r.ids(r.get("t", encode(query)+"&sysparm_fields=sys_id"))
}

func (r *rig) want(what string, got, want any) {
	r.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func encode(query string) string { return "sysparm_query=" + url.QueryEscape(query) }
