package bench

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// object is a part of a config.
type object = map[string]any

// BenchmarkTransforms drains one backlog in turn verbatim, with credentials masked, and also with context and the
// redactions of preset=security_full. Taking turns evens out other load on the machine.
func BenchmarkTransforms(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "lc_adapter")
	output, err := exec.Command("go", "build", "-o", binary, "../../../containers/lc_adapter").CombinedOutput()
	if err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	for _, feed := range []struct {
		name, preset, table string
		row                 func(i int) instance.Row
	}{
		{"sys_audit", "sys_audit", "sys_audit", audit},
		{"sys_audit-uncached", "sys_audit", "sys_audit", instance.Audit}, // Every seventh row is about a user not seen before.
		{"transactions", "transactions", "syslog_transaction", request},  // Every fifth has a token.
		{"transactions-clean", "transactions", "syslog_transaction", cleanRequest},
	} {
		b.Run(feed.name, func(b *testing.B) {
			plain := object{"table": feed.table}
			shaped := object{"table": feed.table, "context": true, "redact": presetRedactions(b, feed.preset)}
			var verbatim, masked, with float64
			for b.Loop() {
				verbatim += microsecondsARecord(b, binary, plain, false, feed.row)
				masked += microsecondsARecord(b, binary, plain, true, feed.row)
				with += microsecondsARecord(b, binary, shaped, true, feed.row)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(verbatim/float64(b.N), "verbatim-µs/record")
			b.ReportMetric(masked/verbatim, "masked-ratio")
			b.ReportMetric(with/verbatim, "shaped-ratio")
		})
	}
}

const users = 500

func audit(i int) instance.Row {
	row := instance.Audit(i)
	if row["tablename"] == "sys_user" {
		row["documentkey"] = fmt.Sprintf("%032x", i%users)
	}
	return row
}

var requestURLs = []string{
	"/incident_list.do?sysparm_query=active%%3Dtrue%%5Eshort_descriptionLIKEprinter%d&sysparm_view=default",
	"/incident.do?sys_id=%032x&sysparm_ck=5f1c9a7e&incident.work_notes=Restarted+the+spooler&sys_action=sysverb_update",
	"/now/nav/ui/classic/params/target/incident.do%%3Fsys_id%%3D%032x",
	"/api/now/sp/page?id=ticket&sys_id=%032x",
	"/api/now/table/task/%032x",
}

func cleanRequest(i int) instance.Row {
	row := request(i)
	row["url"] = strings.Replace(row["url"], "sysparm_ck", "sysparm_id", 1)
	return row
}

func request(i int) instance.Row {
	return instance.Row{
		"sys_created_by": fmt.Sprint("user.", i%users), "type": "form", "url": fmt.Sprintf(requestURLs[i%len(requestURLs)], i), "table": "incident",
		"remote_ip": fmt.Sprint("192.0.2.", i%250), "session": fmt.Sprintf("%032X", i%users), "output_length": "48213",
		"user_agent": "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36",
	}
}

func presetRedactions(b *testing.B, name string) []object {
	b.Helper()
	text, err := yaml.Marshal(catalog.FeedNamed(name).Redact)
	expect.NoError(b, err)
	var redactions []object
	expect.NoError(b, yaml.Unmarshal(text, &redactions))
	return redactions
}

func microsecondsARecord(b *testing.B, binary string, feed object, masks bool, row func(i int) instance.Row) float64 {
	b.Helper()
	const rows, perSecond = 300_000, 10
	const span = rows / perSecond * time.Second
	source, sink := instance.New(), cloud.New()
	source.Generate(fmt.Sprint(feed["table"]), time.Now().Add(-span), perSecond, row)
	for i := range users {
		source.Insert("sys_user", time.Now(), instance.Row{"sys_id": fmt.Sprintf("%032x", i), "user_name": fmt.Sprint("user.", i)})
	}
	for i := range 5 {
		source.Insert("sysevent", time.Now().Add(-span), instance.Row{"name": "login", "parm1": instance.Audit(i)["user"], "parm2": "192.0.2.1"})
	}
	sink.Configure(func(o *cloud.Options) { o.Discard = true })
	sourceServer, sinkServer := httptest.NewServer(source), httptest.NewServer(sink)
	defer sourceServer.Close()
	defer sinkServer.Close()

	config, err := json.Marshal(object{"servicenow": object{
		"base_url": sourceServer.URL, "username": instance.Username, "password": instance.Password,
		"backfill": fmt.Sprint(span + time.Minute), "feeds": []object{feed}, "redact_secrets": masks, "state_dir": "",
		"client_options": object{
			"identity": object{"oid": cloud.OID, "installation_key": cloud.InstallationKey},
			"platform": "json", "sensor_seed_key": "bench", "dest_url": "ws" + strings.TrimPrefix(sinkServer.URL, "http") + "/usp",
		},
	}})
	expect.NoError(b, err)
	path := filepath.Join(b.TempDir(), "config.json")
	expect.NoError(b, os.WriteFile(path, config, 0o600))
	cpu, _ := measure(b, exec.Command(binary, "servicenow", path), func() bool { return sink.Count() >= rows })
	return float64(cpu.Microseconds()) / float64(sink.Count())
}
