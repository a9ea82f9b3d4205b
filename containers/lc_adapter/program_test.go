package main

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/servicenow/cli"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// bubble is the program and both services in one process, on fake time.
type bubble struct {
	*services
	t       *testing.T
	program *program
	reloads chan<- os.Signal
	output  transcript // both streams, and the adapters' logs
}

func inBubble(t *testing.T, test func(t *testing.T, b *bubble)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		b := &bubble{t: t, services: newServices(func(h http.Handler) string { return memnet.Serve(t, h) })}
		t.Setenv("LC_API_URL", b.cloudURL)
		t.Setenv("LC_JWT_URL", b.cloudURL+"/jwt")
		b.program = newProgram(host.Host{Stdout: &b.output, Stderr: &b.output})
		b.program.Types["servicenow"] = func() adapter.Config {
			c := cli.NewConfig()
			logger := slog.New(slog.NewTextHandler(&b.output, nil))
			settings := reflect.ValueOf(c.Settings()).Elem() // Its type is internal to the adapter.
			settings.FieldByName("Logger").Set(reflect.ValueOf(logger))
			return c
		}
		b.program.notifyReloads = func(reloads chan<- os.Signal) { b.reloads = reloads }
		test(t, b)
	})
}

// start runs the program, and returns the function that signals it and gives its exit code.
func (b *bubble) start(args ...string) (stop func() int) {
	ctx, cancel := context.WithCancel(b.t.Context())
	code, done := 0, make(chan struct{})
	go func() {
		defer close(done)
		code = b.program.main(ctx, args)
	}()
	stop = func() int {
		cancel()
		<-done
		return code
	}
	b.t.Cleanup(func() { stop() })
	synctest.Wait()
	return stop
}

func (b *bubble) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// document is a working config in JSON, with the given keys and values added or replaced.
func (b *bubble) document(changes map[string]any) string {
	settings := map[string]any{
		"base_url": b.instanceURL, "name": "test", "username": instance.Username, "password": instance.Password,
		"client_options": b.clientOptions(cloud.InstallationKey),
	}
	for key, value := range changes {
		settings[key] = value
	}
	text, _ := json.Marshal(map[string]any{"sensor_type": "servicenow", "servicenow": settings})
	return string(text)
}

func (b *bubble) clientOptions(key string) map[string]any {
	return map[string]any{
		"identity":        map[string]any{"oid": cloud.OID, "installation_key": key},
		"platform":        "json",
		"sensor_seed_key": "test",
		"dest_url":        b.socketURL(),
	}
}

func (b *bubble) file(text string) string {
	path := filepath.Join(b.t.TempDir(), "config.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		b.t.Fatal(err)
	}
	return path
}

func TestOneAdapterStoppingLeavesTheOthersAndShowsInTheExitCode(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		refused := b.document(map[string]any{"name": "refused", "password": "wrong"})
		stop := b.start("servicenow", b.file(refused+b.document(nil)))
		b.pass(10 * time.Minute)
		expectIn(t, &b.output, `level=ERROR msg="adapter stopped" adapter=refused`)
		b.insert(5, 0, 0)
		b.pass(2 * time.Minute)
		b.expectEachOnce(t, "after one has stopped")
		expectEqual(t, "the exit code", stop(), exitCredentials)
	})
}

func TestAdaptersThatWouldShareAPositionAreRefused(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		args := []string{"servicenow", b.file(b.document(nil) + b.document(nil)), "state_dir=" + t.TempDir()}
		expectEqual(t, "the exit code", b.program.main(t.Context(), args), exitConfig)
		expectIn(t, &b.output, "would share its position")
		expectEqual(t, "requests", b.instance.Stats().Requests, 0)
	})
}

func TestStopWithoutAcksFailsAfterTheLimit(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.cloud.Configure(func(o *cloud.Options) { o.Down = true })
		b.insert(5, time.Minute, 0)
		stop := b.start(b.words()...)
		b.pass(time.Second)
		began := time.Now()
		expectEqual(t, "the exit code", stop(), exitFailure)
		expectEqual(t, "fake time passed", time.Since(began), 25*time.Second)
		expectIn(t, &b.output, "5 events were not acknowledged")
	})
}
