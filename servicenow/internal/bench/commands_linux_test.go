package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

// The variables that BenchmarkInvestigating reads.
const (
	// releaseVariable names another binary, which then gets each input too.
	releaseVariable = "LC_BENCH_RELEASE"
	// rowsVariable replaces the million rows of the large inputs.
	rowsVariable = "LC_BENCH_ROWS"
	// keepVariable names a folder in which the inputs are to stay.
	keepVariable = "LC_BENCH_KEEP"
)

// timeOf runs a binary to its end. It returns how long that took, and its peak memory.
func (t *largeTrial) timeOf(binary string, arguments ...string) (seconds, peakMiB float64) {
	t.binary, t.arguments = binary, arguments
	began := time.Now()
	peak := t.run(30*time.Minute, func() bool { return false })
	return time.Since(began).Seconds(), float64(peak.allKiB) / 1024
}

// measure reports the time and the peak memory of the trial's binary, and returns the time.
func (t *largeTrial) measure(arguments ...string) (seconds float64) {
	seconds, peakMiB := t.timeOf(t.binary, arguments...)
	t.report(seconds, "s")
	t.report(peakMiB, "peak-MiB")
	return seconds
}

// BenchmarkAssess assesses the large instance.
func BenchmarkAssess(b *testing.B) {
	for b.Loop() {
		t := newLargeTrial(b, buildBinary(b), 0)
		t.measure(append([]string{"assess"}, t.arguments...)...)
		t.report(float64(t.source.served())/1e6, "Mvalues")
	}
}

// BenchmarkInvestigating times hunt and timeline on each kind of input.
func BenchmarkInvestigating(b *testing.B) {
	binary := buildBinary(b)
	folder := os.Getenv(keepVariable)
	if folder == "" {
		folder = b.TempDir()
	}
	rows := 1_000_000
	if text := os.Getenv(rowsVariable); text != "" {
		var err error
		rows, err = strconv.Atoi(text)
		expect.NoError(b, err)
	}
	day := filepath.Join(folder, "day.jsonl")
	expect.NoError(b, exec.CommandContext(b.Context(), binary, "demo", "intrusion", "--save", day).Run())

	hunt, timeline := []string{"hunt"}, []string{"timeline", "--user", "emil", "--json"}
	for _, trial := range []struct {
		name    string
		input   input
		command []string
	}{
		{"hunt-day", input{name: "day.jsonl"}, hunt},
		{"timeline-day", input{name: "day.jsonl"}, timeline},
		{"hunt-own", ownLines(day, rows), hunt},
		{"timeline-own", ownLines(day, rows), timeline},
		{"hunt-ordinary", requestsAsShipped(rows), hunt},
		{"timeline-ordinary", requestsAsShipped(rows), timeline},
		{"hunt-csv", requestsAsCSV(rows), hunt},
		{"hunt-json", requestsAsJSON(rows), hunt},
		{"timeline-impersonations", endlessImpersonations(50_000), timeline},
	} {
		b.Run(trial.name, func(b *testing.B) {
			arguments := append(trial.command, trial.input.writeIn(b, folder))
			for b.Loop() {
				t := newLargeTrial(b, binary, 0)
				seconds := t.measure(arguments...)
				if release := os.Getenv(releaseVariable); release != "" {
					ofRelease, _ := t.timeOf(release, arguments...)
					t.report(ofRelease, "release-s")
					t.report(ofRelease/seconds, "times-as-fast")
				}
			}
		})
	}
}
