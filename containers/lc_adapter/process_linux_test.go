package main

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// A limit of 0 on the size of files stands in for the full disk.
func TestFullDiskStopsNoShippingAndSavingResumes(t *testing.T) {
	t.Parallel()
	s, dir := newServices(onLoopback(t.Cleanup)), t.TempDir()
	words := s.words("state_dir="+dir, "poll_interval=100ms", "healthcheck=127.0.0.1:0")
	limit := func(p *process, bytes uint64) {
		var limits unix.Rlimit
		expectEqual(t, "reading the limit", unix.Prlimit(p.Process.Pid, unix.RLIMIT_FSIZE, nil, &limits), nil)
		limits.Cur = min(bytes, limits.Max)
		expectEqual(t, "setting the limit", unix.Prlimit(p.Process.Pid, unix.RLIMIT_FSIZE, &limits, nil), nil)
	}

	// The disk is full before there is a file.
	s.insert(10, time.Minute, 0)
	p := s.command(t, "sh", append([]string{"-c", `ulimit -S -f 0 && exec lc_adapter "$@"`, "sh"}, words...)...).start()
	s.awaitAll(t)
	p.awaitLog("PROGRESS IS NOT BEING SAVED")
	address := regexp.MustCompile(`address=(\S+)`).FindStringSubmatch(p.log.String())[1]
	response, err := http.Get("http://" + address + "/readyz")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	expectIn(t, fmt.Sprintf("%s %s", response.Status, body), "503 Service Unavailable", "state cannot be saved")
	limit(p, unix.RLIM_INFINITY)
	p.awaitLog("progress is being saved again")
	p.signal(syscall.SIGTERM)
	p.expectExit(0)

	// It fills up during a run, and is still full at the end.
	p = s.command(t, "lc_adapter", words...).start()
	p.awaitLog("usp-client connected")
	limit(p, 0)
	s.insert(10, 0, 0)
	s.awaitAll(t)
	p.signal(syscall.SIGTERM)
	p.expectExit(exitFailure)
	expectIn(t, &p.log, "progress was not saved")
	s.expectEachOnce(t, "after both runs")
}
