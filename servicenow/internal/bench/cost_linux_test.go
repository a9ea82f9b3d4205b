package bench

import (
	"bytes"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// trial is a backlog for one process to drain.
type trial struct {
	rows, perSecond int
	feeds           int // that each read the whole backlog; one if 0
	row             func(i int) instance.Row
	compress, state bool
	baseline        bool
	restart         bool // and go on until it has polled again
	maxRecordBytes  int  // 0 for the default; a gap event counts as its record
}

func BenchmarkCost(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "lc_adapter")
	output, err := exec.Command("go", "build", "-o", binary, "../../../containers/lc_adapter").CombinedOutput()
	if err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	for _, bench := range []struct {
		name string
		trial
	}{
		{"backlog-1m/baseline", trial{rows: 1_000_000, perSecond: 10, row: instance.Audit, baseline: true}},
		{"backlog-1m/ours", trial{rows: 1_000_000, perSecond: 10, row: instance.Audit}},
		{"backlog-1m/ours-state", trial{rows: 1_000_000, perSecond: 10, row: instance.Audit, state: true}},
		{"backlog-100k/ours", trial{rows: 100_000, perSecond: 10, row: instance.Audit}},
		{"compressed/baseline", trial{rows: 30_000, perSecond: 10, row: instance.Audit, compress: true, baseline: true}},
		{"compressed/ours", trial{rows: 30_000, perSecond: 10, row: instance.Audit, compress: true}},
		{"full-window/ours-state", trial{rows: 3_900_000, perSecond: 1000, row: func(int) instance.Row { return nil }, state: true, restart: true}},
		{"200-feeds/ours-state", trial{rows: 3000, perSecond: 1, feeds: 200, row: instance.Audit, state: true}},
		{"wide-rows/ours", trial{rows: 3000, perSecond: 10, row: wideRow}},
		{"huge-rows/ours", trial{rows: 14, perSecond: 1, row: func(int) instance.Row { return instance.Row{"payload": strings.Repeat("x", 16<<20)} }}},
		{"over-the-limit/ours", trial{rows: 100, perSecond: 1, row: oneLargeRow(200 << 20), maxRecordBytes: 4 << 20}},
		{"under-the-limit/ours", trial{rows: 100, perSecond: 1, row: oneLargeRow(4<<20 - 1024), maxRecordBytes: 4 << 20}},
		{"all-under-the-limit/ours", trial{rows: 100, perSecond: 1, row: allLargeRows(4<<20 - 1024), maxRecordBytes: 4 << 20}},
	} {
		b.Run(bench.name, func(b *testing.B) {
			var cpu time.Duration
			var records, peakKiB int
			for b.Loop() {
				used, n, peak := bench.run(b, binary)
				cpu, records, peakKiB = cpu+used, records+n, max(peakKiB, peak)
			}
			b.ReportMetric(0, "ns/op") // The simulators set the pace.
			b.ReportMetric(float64(cpu.Microseconds())/float64(records), "cpu-µs/record")
			b.ReportMetric(float64(peakKiB)/1024, "peak-MiB")
		})
	}
}

var longText = strings.Repeat("lorem ipsum ", 100_000/12)

// wideRow has 100 columns, of which three hold 100 KB.
func wideRow(i int) instance.Row {
	row := instance.Row{"description": longText, "work_notes": longText, "payload": longText}
	for column := range 95 {
		row[fmt.Sprint("u_column_", column)] = strconv.Itoa(i * column)
	}
	return row
}

// oneLargeRow makes the fiftieth row large, and leaves the others small.
func oneLargeRow(size int) func(int) instance.Row {
	large := allLargeRows(size)
	return func(i int) instance.Row {
		if i == 50 {
			return large(i)
		}
		return instance.Row{"payload": "small"}
	}
}

func allLargeRows(size int) func(int) instance.Row {
	payload := sync.OnceValue(func() string { return strings.Repeat("x", size) })
	return func(int) instance.Row { return instance.Row{"payload": payload()} }
}

func (t trial) run(b *testing.B, binary string) (cpu time.Duration, records, peakKiB int) {
	b.Helper()
	source, sink := instance.New(), cloud.New()
	span := time.Duration(t.rows/t.perSecond) * time.Second
	source.Generate("bench", time.Now().Add(-span), t.perSecond, t.row)
	sink.Configure(func(o *cloud.Options) { o.Discard = true })
	sourceServer, sinkServer := httptest.NewServer(source), httptest.NewServer(sink)
	defer sourceServer.Close()
	defer sinkServer.Close()
	sinkURL := "ws" + strings.TrimPrefix(sinkServer.URL, "http") + "/usp"

	command := exec.Command(binary, "servicenow", "state_dir=", "base_url="+sourceServer.URL, "username="+instance.Username, "password="+instance.Password,
		"client_options.identity.oid="+cloud.OID, "client_options.identity.installation_key="+cloud.InstallationKey,
		"client_options.platform=json", "client_options.sensor_seed_key=bench", "client_options.dest_url="+sinkURL,
		fmt.Sprint("client_options.is_compressed=", t.compress), fmt.Sprint("backfill=", span+time.Minute))
	for i := range max(1, t.feeds) {
		command.Args = append(command.Args, fmt.Sprintf("feeds[%d].table=bench", i), fmt.Sprintf("feeds[%d].name=bench%d", i, i), fmt.Sprintf("feeds[%d].max_pages=-1", i))
	}
	if t.maxRecordBytes > 0 {
		command.Args = append(command.Args, fmt.Sprint("max_record_bytes=", t.maxRecordBytes))
	}
	if t.state {
		command.Args = append(command.Args, "state_dir="+b.TempDir())
	}
	if t.baseline {
		command = exec.Command(os.Args[0], "baseline", sourceServer.URL, sinkURL, strconv.FormatBool(t.compress))
	}
	cpu, peakKiB = measure(b, command, func() bool { return sink.Count() >= t.rows*max(1, t.feeds) })
	if t.restart {
		before := sink.Count()
		used, peak := measure(b, exec.Command(command.Path, command.Args[1:]...), func() bool { return sink.Count() > before })
		cpu, peakKiB = cpu+used, max(peakKiB, peak)
	}
	return cpu, sink.Count(), peakKiB
}

// measure runs a process until its work is done, and kills it.
func measure(b *testing.B, command *exec.Cmd, done func() bool) (cpu time.Duration, peakKiB int) {
	b.Helper()
	var output bytes.Buffer
	command.Stderr = &output
	if err := command.Start(); err != nil {
		b.Fatal(err)
	}
	for deadline := time.Now().Add(5 * time.Minute); !done() && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
	_ = command.Process.Kill()
	_ = command.Wait()
	peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)
	if !done() || peak == nil {
		b.Fatalf("the records did not all arrive\n%s", &output)
	}
	peakKiB, _ = strconv.Atoi(string(peak[1]))
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime(), peakKiB
}
