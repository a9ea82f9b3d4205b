//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/version"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// process is a real lc_adapter, which is killed if it outlives the test.
type process struct {
	*exec.Cmd
	t   *testing.T
	log transcript
}

func (s *services) command(t *testing.T, name string, args ...string) *process {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	p := &process{Cmd: exec.CommandContext(ctx, name, args...), t: t}
	p.Stderr = &p.log
	p.Env = append(os.Environ(), "XDG_STATE_HOME="+t.TempDir(), "LC_API_URL="+s.cloudURL, "LC_JWT_URL="+s.cloudURL+"/jwt")
	t.Cleanup(func() {
		cancel()
		_ = p.Wait()
		if t.Failed() {
			t.Logf("the process said:\n%s", &p.log)
		}
	})
	return p
}

func (p *process) start() *process {
	p.t.Helper()
	if err := p.Start(); err != nil {
		p.t.Fatal(err)
	}
	return p
}

func (p *process) signal(signal os.Signal) {
	p.t.Helper()
	if err := p.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

func (p *process) awaitLog(text string) {
	eventually(p.t, text, func() bool { return strings.Contains(p.log.String(), text) })
}

func (p *process) expectExit(code int) {
	p.t.Helper()
	_ = p.Wait()
	expectEqual(p.t, "the exit code", p.ProcessState.ExitCode(), code)
}

func (s *services) awaitAll(t *testing.T) {
	eventually(t, "every row", func() bool { lost, _ := s.tally(); return lost == 0 })
}

// holdAt has the cloud stop reading at its n-th event, until it is released or the test ends.
func (s *services) holdAt(t *testing.T, n int, then cloud.Verdict) (awaitHeld, release func()) {
	held, hold := context.WithCancel(context.Background())
	released, release := context.WithCancel(t.Context())
	s.cloud.Configure(func(o *cloud.Options) {
		o.Judge = func(i int, _ cloud.Event) cloud.Verdict {
			if i != n {
				return cloud.Store
			}
			hold()
			<-released.Done()
			return then
		}
	})
	return func() { eventually(t, "the cloud to stop", func() bool { return held.Err() != nil }) }, release
}

func TestKillDuringABacklogLosesNothing(t *testing.T) {
	t.Parallel()
	s, dir := newServices(onLoopback(t.Cleanup)), t.TempDir()
	s.insert(3000, time.Hour, 50*time.Minute) // One a second.
	awaitHeld, release := s.holdAt(t, 1550, cloud.HangUp)
	p := s.command(t, "lc_adapter", s.words("state_dir="+dir, "backfill=2h", "page_size=100")...).start()
	awaitHeld()
	eventually(t, "the acks of 1,400 rows to be saved", func() bool {
		entries, _ := state.Peek(state.File(dir, false))
		return len(entries) == 1 && entries[0].Position.Head >= s.cloud.Events()[1400].Time.Unix()
	})
	p.signal(syscall.SIGKILL)
	p.expectExit(-1)
	release()

	// This backfill reaches no row, so only the saved state can lead to the rest.
	p = s.command(t, "lc_adapter", s.words("state_dir="+dir, "backfill=1m")...).start()
	s.awaitAll(t)
	p.signal(syscall.SIGTERM)
	p.expectExit(0)
	if _, repeated := s.tally(); repeated > 149 {
		t.Errorf("%d rows were repeated, but at most 149 lacked a saved ack", repeated)
	}
}

func TestFirstSignalWaitsForAcksAndASecondQuits(t *testing.T) {
	t.Parallel()
	for _, impatient := range []bool{false, true} {
		s := newServices(onLoopback(t.Cleanup))
		s.insert(10, time.Minute, 0)
		awaitHeld, release := s.holdAt(t, 5, cloud.Store)
		p := s.command(t, "lc_adapter", s.words()...).start()
		awaitHeld()
		p.signal(syscall.SIGTERM)
		p.awaitLog("stopping, once what was sent has been acknowledged")
		if impatient {
			p.signal(os.Interrupt)
			p.expectExit(exitFailure)
			expectIn(t, &p.log, "quitting without waiting for acks")
		} else {
			release()
			p.expectExit(0)
			s.expectEachOnce(t, "after the stop")
		}
	}
}

func TestHangupReloadsTheFile(t *testing.T) {
	t.Parallel()
	s := newServices(onLoopback(t.Cleanup))
	s.instance.CreateTable("incident")
	s.insert(10, time.Minute, 0)
	path := docsWrite(t, "servicenow: {feeds: [{table: incident}]}")
	p := s.command(t, "lc_adapter", slices.Insert(s.words(), 1, path)...).start()
	p.awaitLog("usp-client connected")
	errWrite := os.WriteFile(path, []byte("servicenow: {feeds: [{table: sys_audit}]}"), 0o600)
	expectEqual(t, "rewriting the file", errWrite, nil)
	p.signal(syscall.SIGHUP)
	s.awaitAll(t)
	p.signal(syscall.SIGTERM)
	p.expectExit(0)
	s.expectEachOnce(t, "after the reload")
}

func TestInstantRepeatOfASignalIsNotASecondOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		signals, steps := make(chan os.Signal, 2), make(chan string, 2)
		go func() {
			awaitSecondSignal(signals, func() { steps <- "stop" })
			steps <- "quit"
		}()
		signals <- syscall.SIGTERM
		signals <- syscall.SIGTERM
		time.Sleep(time.Second)
		expectEqual(t, "the first step", <-steps, "stop")
		expectEqual(t, "further steps", len(steps), 0)
		signals <- syscall.SIGTERM
		expectEqual(t, "the next step", <-steps, "quit")
	})
}

func TestClosedPipeEndsAPreviewQuietly(t *testing.T) {
	t.Parallel()
	s := newServices(onLoopback(t.Cleanup))
	s.insert(3, time.Minute, 0)
	p := s.command(t, "lc_adapter", s.words("output=stdout", "log_level=warn")...)
	pipe, err := p.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	_ = pipe.Close()
	p.start().expectExit(0)
	expectEqual(t, "the log", p.log.String(), "")
}

func TestRowsThatAReaderLeftInItsPipeAreWrittenAgain(t *testing.T) {
	t.Parallel()
	s := newServices(onLoopback(t.Cleanup))
	s.insert(100, 10*time.Minute, time.Minute)
	words := s.words("output=stdout", "once=true", "page_size=10", "state_dir="+t.TempDir())
	p := s.command(t, "lc_adapter", words...)
	pipe, err := p.StdoutPipe()
	expect.NoError(t, err)
	p.start()
	lines := bufio.NewScanner(pipe)
	for range 50 {
		lines.Scan()
	}
	_ = pipe.Close()
	p.expectExit(0)

	for _, want := range []int{100, 0} { // A reader that stays to the end has had them.
		written, err := s.command(t, "lc_adapter", words...).Output()
		expect.NoError(t, err)
		expectEqual(t, "lines", bytes.Count(written, []byte("\n")), want)
	}
}

func TestTheInstancesErrorsCannotDriveTheTerminal(t *testing.T) {
	t.Parallel()
	s := newServices(onLoopback(t.Cleanup))
	s.insert(1, time.Minute, 0)
	s.instance.Configure(func(o *instance.Options) {
		o.Fault = func(instance.Request) instance.Fault {
			return instance.Body(`{"error":{"message":"no\u001b[2J\u009b\u202e entry"}}`)
		}
	})
	for _, lead := range [][]string{{"volume"}, {"volume", "--json"}, {"check"}, {"verify"}, nil} {
		words := s.words("log_format=json", "earliest=-1h", "latest=-30m",
			"max_retry_attempts=1", "retry_base_delay=1ms", "state_dir="+t.TempDir())
		p := s.command(t, "lc_adapter", slices.Concat(lead, words)...)
		p.Stdout = &p.log
		p.start().expectExit(1)
		if said := p.log.String(); strings.ContainsAny(said, "\x1b\u009b\u202e") || !strings.Contains(said, " entry") {
			t.Errorf("%v said %q", lead, said)
		}
	}
}

func TestTheVersionIsInTheFirstLogLine(t *testing.T) {
	s := newServices(onLoopback(t.Cleanup))
	s.cloud.SetAdapterConfig("guid", "{}")
	for _, words := range [][]string{
		s.words("earliest=-2h", "latest=-1h"),
		{"cloud", "oid=" + cloud.OID, "conf_guid=guid"},
	} {
		p := s.command(t, "lc_adapter", append(words, "log_format=json", "unknown_key=1")...)
		p.start().awaitLog("unknown_key")
		first, _, _ := strings.Cut(p.log.String(), "\n")
		expectIn(t, first, `"version":"`+version.String()+`"`)
	}
}
