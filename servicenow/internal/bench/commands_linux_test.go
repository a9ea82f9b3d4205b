package bench

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

// measure runs the binary to its end, and reports its time and its peak memory.
func (t *largeTrial) measure(arguments ...string) {
	t.arguments = arguments
	began := time.Now()
	peak := t.run(10*time.Minute, func() bool { return false })
	t.report(time.Since(began).Seconds(), "s")
	t.report(float64(peak.allKiB)/1024, "peak-MiB")
}

// BenchmarkAssess assesses the large instance.
func BenchmarkAssess(b *testing.B) {
	for b.Loop() {
		t := newLargeTrial(b, buildBinary(b), 0)
		t.measure(append([]string{"assess"}, t.arguments...)...)
		t.report(float64(t.source.served())/1e6, "Mvalues")
	}
}

// BenchmarkMillionEvents repeats the demo's working day on later dates.
func BenchmarkMillionEvents(b *testing.B) {
	binary, day, all := buildBinary(b), filepath.Join(b.TempDir(), "day.jsonl"), filepath.Join(b.TempDir(), "all.jsonl")
	expect.NoError(b, exec.CommandContext(b.Context(), binary, "demo", "intrusion", "--save", day).Run())
	text, err := os.ReadFile(day)
	expect.NoError(b, err)
	file, err := os.Create(all)
	expect.NoError(b, err)
	out, year := bufio.NewWriter(file), regexp.MustCompile(`"time":"\d{4}`)
	for n := range 1_000_000/bytes.Count(text, []byte("\n")) + 1 {
		_, _ = out.Write(year.ReplaceAll(text, fmt.Append(nil, `"time":"`, 2030+n))) // Flush returns the error.
	}
	expect.NoError(b, errors.Join(out.Flush(), file.Close()))
	for _, arguments := range [][]string{{"hunt", all}, {"timeline", all, "--user", "emil", "--json"}} {
		b.Run(arguments[0], func(b *testing.B) {
			for b.Loop() {
				newLargeTrial(b, binary, 0).measure(arguments...)
			}
		})
	}
}
