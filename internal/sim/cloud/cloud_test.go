package cloud

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/google/go-cmp/cmp"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
)

func TestMain(m *testing.M) {
	memnet.Install()
	m.Run()
}

const (
	hello = `{"version":2,"oid":"` + OID + `","iid":"` + InstallationKey + `","platform":"json","architecture":"usp_adapter",` +
		`"mapping":{},"sensor_seed_key":"seed","is_compressed":false,"data_format":"msgpack","instance_id":"one"}`
	ready    = `{"v":"rd"}`
	firstAck = `{"v":"ack","x":1}{"v":"fl","win":4096}`
)

// rig is a cloud and a bare client of it.
type rig struct {
	*Cloud
	t      *testing.T
	url    string
	client *http.Client
	socket *websocket.Conn
	frames chan string
}

func run(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{Cloud: New(), t: t, client: network.Client(network.Transport(nil))}
		r.url = memnet.Serve(t, r.Cloud)
		test(r)
	})
}

// connect returns the answer to the handshake.
func (r *rig) connect(handshake string) string {
	socket, _, err := websocket.Dial(r.t.Context(), r.url+"/usp", &websocket.DialOptions{HTTPClient: r.client}) //nolint:bodyclose // The library owns the body.
	if err != nil {
		r.t.Fatal(err)
	}
	frames := make(chan string, 100)
	r.socket, r.frames = socket, frames
	go func() {
		defer func() { _ = socket.CloseNow() }()
		for {
			_, frame, err := socket.Read(context.Background())
			if err != nil {
				frames <- "closed"
				return
			}
			frames <- string(frame)
		}
	}()
	return r.write(websocket.MessageText, []byte(handshake))
}

func (r *rig) write(kind websocket.MessageType, frame []byte) string {
	_ = r.socket.Write(r.t.Context(), kind, frame)
	return r.heard()
}

func (r *rig) ship(seq int, ack bool, text string) string {
	frame, _ := msgpack.Marshal(map[string]any{"x": seq, "a": ack, "j": map[string]string{"text": text}})
	return r.write(websocket.MessageBinary, frame)
}

// heard is all that the cloud has sent since the last call.
func (r *rig) heard() (all string) {
	for synctest.Wait(); len(r.frames) > 0; {
		all += <-r.frames
	}
	return all
}

func (r *rig) want(what string, got, want any) {
	r.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestDecodesTheVendorsEncoding(t *testing.T) {
	plain, _ := hex.DecodeString("85a178cf0000000000000001a161c3a16a81a475736572a46a616e65a165a97379735f6175646974a173cf0000019eb5f638a8")
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, _ = z.Write(plain)
	z.Close()
	for handshake, frame := range map[string][]byte{hello: plain, strings.Replace(hello, "false", "true", 1): zipped.Bytes()} {
		run(t, func(r *rig) {
			r.want("greeting", r.connect(handshake), ready)
			r.want("ack", r.write(websocket.MessageBinary, frame), firstAck)
			r.want("events", r.Events(), []Event{{
				Seq: 1, AckRequested: true, Type: "sys_audit", Time: time.UnixMilli(1781169273000),
				Arrived: time.Now(), Record: map[string]any{"user": "jane"},
			}})
			r.want("violations", r.Violations(), []string(nil))
		})
	}
}

func TestUnflaggedTailWaitsForThePeriodicAck(t *testing.T) {
	run(t, func(r *rig) {
		r.Configure(func(o *Options) { o.Discard = true })
		r.connect(hello)
		r.want("at once", r.ship(1, true, "")+r.ship(2, false, ""), firstAck)
		time.Sleep(time.Minute)
		r.want("later", r.heard(), `{"v":"ack","x":2}`)
		r.want("counted, kept", []int{r.Count(), len(r.Events())}, []int{2, 0})
		_ = r.socket.Ping(r.t.Context())
		r.want("pings", r.Pings(), 1)
		r.Send("nonsense")
		r.Disconnect()
		r.want("end", r.heard(), "nonsenseclosed")
	})
}

func TestHandshakeRefusals(t *testing.T) {
	run(t, func(r *rig) {
		for _, c := range []struct{ from, to, want string }{
			{InstallationKey, APIKey, "lc installation key not authorized"},
			{`"seed"`, `""`, "missing sensor seed key"},
			{`"json"`, `"jsno"`, "unknown lc platform: jsno"},
		} {
			r.want(c.want, r.connect(strings.Replace(hello, c.from, c.to, 1)), `{"v":"error","err":"`+c.want+`"}closed`)
		}
	})
}

func TestVerdicts(t *testing.T) {
	for verdict, want := range map[Verdict]struct {
		heard string
		kept  int
	}{
		HangUp:         {"closed", 0},
		StoreAndHangUp: {"closed", 1},
		Reconnect:      {`{"v":"re"}`, 0},
		BackOff:        {`{"v":"bo","dur":2}` + firstAck, 1},
		Reject:         {`{"v":"error","err":"failed to process event"}` + firstAck, 0},
		Swallow:        {"", 0},
	} {
		run(t, func(r *rig) {
			r.Configure(func(o *Options) { o.Judge = func(int, Event) Verdict { return verdict } })
			r.connect(hello)
			heard := r.ship(1, true, "")
			time.Sleep(time.Minute)
			r.want(fmt.Sprint("verdict ", verdict), []any{heard + r.heard(), r.Count()}, []any{want.heard, want.kept})
		})
	}
}

func TestViolations(t *testing.T) {
	run(t, func(r *rig) {
		r.connect(hello)
		r.write(websocket.MessageText, []byte("{}"))
		r.ship(1, false, "a")
		r.ship(2, false, "b")
		r.connect(hello)
		r.ship(1, true, "a")
		r.ship(2, true, "other")
		r.ship(4, false, "d")
		r.connect(hello)
		r.ship(5, false, "e")
		r.want("violations", r.Violations(), []string{
			"message: not a binary frame",
			"sequence: 2 overruns a window of 1 with 0 acked",
			"sequence: numbering restarts at 1 under the same instance_id",
			"sequence: 2 is reused for another payload",
			"sequence: 4 follows 2",
			"sequence: connection starts at 5, but 3 was never acked",
		})
	})
}

func TestFreeTierDisconnectsAClientThatIgnoresBackoff(t *testing.T) {
	run(t, func(r *rig) {
		r.Configure(func(o *Options) { o.BytesPerSecond = 10240 })
		r.connect(hello)
		big := strings.Repeat("x", 40<<10)
		r.want("burst", r.ship(1, true, big), firstAck)
		r.want("over", r.ship(2, false, big), `{"v":"bo","dur":9}`)
		r.want("grace", r.ship(3, false, big), "")
		r.want("ignored", r.ship(4, false, big),
			`{"v":"error","err":"over throughput of 10240 bytes/s for free tier, come back later"}closed`)
	})
}

func TestREST(t *testing.T) {
	run(t, func(r *rig) {
		expect := func(method, path, jwt string, form url.Values, want string) {
			r.t.Helper()
			request, _ := http.NewRequest(method, r.url+path, strings.NewReader(form.Encode()))
			request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			request.Header.Set("Authorization", "Bearer "+jwt)
			response, err := r.client.Do(request)
			if err != nil {
				r.t.Fatal(err)
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			if got := fmt.Sprintf("%d %s", response.StatusCode, body); !strings.Contains(got, want) {
				r.t.Errorf("%s: got %s, want %s", path, got, want)
			}
		}
		expect("GET", "/v1/orgs/"+OID+"/url", "", nil, `"lc_wss":"`+strings.TrimPrefix(r.url, "http://")+`"`)

		r.SetAdapterConfig("g", `{"a":1}`)
		const adapter = "/v1/hive-public/external_adapter/" + OID
		expect("POST", adapter, "", url.Values{"guid": {"g"}}, `200 {"data":{"a":1},"sys_mtd":{"etag":"etag-1"`)
		expect("POST", adapter, "", url.Values{"guid": {"g"}, "etag": {"etag-1"}}, `200 {}`)

		r.SetSecret("a/b", "value", true)
		const secrets = "/v1/hive/secret/" + OID
		expect("POST", "/jwt", "", url.Values{"oid": {OID}, "secret": {APIKey}, "uid": {UID}}, "401 ")
		expect("POST", "/jwt", "", url.Values{"oid": {OID}, "secret": {APIKey}}, `200 {"jwt":"sim.jwt.1"}`)
		expect("GET", secrets+"/a%2Fb/data", "sim.jwt.1", nil, `200 {"data":{"secret":"value"}`)
		expect("GET", secrets+"/other/data", "sim.jwt.1", nil, "RECORD_NOT_FOUND")
		time.Sleep(time.Hour)
		expect("GET", secrets+"/a%2Fb/data", "sim.jwt.1", nil, "401 ")
	})
}
