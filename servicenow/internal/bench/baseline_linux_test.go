package bench

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// TestMain lets the test binary stand in as the baseline's process.
func TestMain(m *testing.M) {
	if len(os.Args) == 5 && os.Args[1] == "baseline" {
		fmt.Fprintln(os.Stderr, baseline(os.Args[2], os.Args[3], os.Args[4] == "true"))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// baseline decodes each page to maps with encoding/json, encodes each record
// with vmihailenco/msgpack, compresses it with a new gzip writer, and writes each
// frame by itself. It keeps no ids and no replay buffer, so it is a lower bound
// on the cost of working that way. It runs until it is killed.
func baseline(instanceURL, cloudURL string, compress bool) error {
	ctx := context.Background()
	ws, _, err := websocket.Dial(ctx, cloudURL, nil) //nolint:bodyclose // The library owns the body.
	if err != nil {
		return err
	}
	header := fmt.Sprintf(`{"version":2,"oid":%q,"iid":%q,"platform":"json","architecture":"usp_adapter","mapping":{},"sensor_seed_key":"bench",`+
		`"is_compressed":%t,"data_format":"msgpack","instance_id":%q}`, cloud.OID, cloud.InstallationKey, compress, cloud.OID)
	if err := ws.Write(ctx, websocket.MessageText, []byte(header)); err != nil {
		return err
	}
	if _, _, err := ws.Read(ctx); err != nil {
		return err
	}
	widened := make(chan struct{}, 1)
	go func() {
		for {
			_, control, err := ws.Read(ctx)
			if err != nil {
				return
			}
			if bytes.Contains(control, []byte(`"fl"`)) && len(widened) == 0 {
				widened <- struct{}{}
			}
		}
	}()

	for seq := uint64(0); ; {
		records, err := baselinePage(instanceURL, seq)
		if err != nil {
			return err
		}
		for _, record := range records {
			seq++
			stamp, _ := record["sys_created_on"].(string)
			at, _ := time.Parse(time.DateTime, stamp)
			frame, err := baselineFrame(message{seq, seq%2000 == 1, record, "bench", uint64(at.UnixMilli())}, compress)
			if err == nil {
				err = ws.Write(ctx, websocket.MessageBinary, frame)
			}
			if err != nil {
				return err
			}
			if seq == 1 {
				<-widened
			}
		}
		if len(records) < 1000 {
			time.Sleep(time.Second)
		}
	}
}

type message struct {
	Seq     uint64         `msgpack:"x"`
	WantAck bool           `msgpack:"a,omitempty"`
	Record  map[string]any `msgpack:"j"`
	Type    string         `msgpack:"e"`
	Millis  uint64         `msgpack:"s"`
}

func baselinePage(instanceURL string, offset uint64) ([]map[string]any, error) {
	params := url.Values{
		"sysparm_query": {"ORDERBYsys_created_on^ORDERBYsys_id"}, "sysparm_limit": {"1000"}, "sysparm_offset": {strconv.FormatUint(offset, 10)},
	}
	request, err := http.NewRequest(http.MethodGet, instanceURL+"/api/now/table/bench?"+params.Encode(), nil)
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(instance.Username, instance.Password)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	var page struct{ Result []map[string]any }
	err = json.Unmarshal(body, &page)
	return page.Result, err
}

func baselineFrame(m message, compress bool) ([]byte, error) {
	frame, err := msgpack.Marshal(m)
	if err != nil || !compress {
		return frame, err
	}
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	if _, err := z.Write(frame); err != nil {
		return nil, err
	}
	err = z.Close()
	return packed.Bytes(), err
}
