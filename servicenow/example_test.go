package servicenow_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

// The manual's code is compiled and run here.
func TestTheManualShowsOnlyCodeFromThisFile(t *testing.T) {
	page, errPage := os.ReadFile("../docs/go.md")
	source, errSource := os.ReadFile("example_test.go")
	if err := errors.Join(errPage, errSource); err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```go(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no code")
	}
	preamble := regexp.MustCompile(`(?s)package main\s+import \(.*?\)`)
	withoutLayout := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	for _, block := range blocks {
		code := preamble.ReplaceAllString(block[1], "")
		if !strings.Contains(withoutLayout(string(source)), withoutLayout(code)) {
			t.Errorf("docs/go.md has code that is not in example_test.go:%s", code)
		}
	}
}

// serveInstance stands in for https://example.service-now.com, with two changes on 11 June 2020.
func serveInstance() *httptest.Server {
	nine := time.Date(2020, 6, 11, 9, 0, 0, 0, time.UTC)
	later := nine.Add(5 * time.Minute)
	instance := sim.New()
	instance.Insert("sys_audit", nine, sim.Row{"sys_id": "a1", "user": "admin", "tablename": "sys_user_has_role"})
	instance.Insert("sys_audit", later, sim.Row{"sys_id": "a2", "user": "beth", "tablename": "incident"})
	return httptest.NewServer(instance)
}

// main is the program that docs/go.md opens with.
func main() {
	adapter, err := servicenow.Start(context.Background(), servicenow.Config{
		BaseURL:  "env://SERVICENOW_URL",
		Username: "env://SERVICENOW_USER",
		Password: "env://SERVICENOW_PASSWORD",
		Feeds:    []servicenow.Feed{{Table: "sys_audit", Fields: "sys_id,sys_created_on,user"}},
		Name:     "example",
		Output:   "stdout",
		Earliest: "2020-06-11",
		Latest:   "2020-06-12",
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := adapter.Wait(); err != nil {
		log.Fatal(err)
	}
}

// This runs a program that prints one day of sys_audit, and takes its credentials from the environment.
func Example() {
	server := serveInstance()
	defer server.Close()
	variables := map[string]string{
		"SERVICENOW_URL":      server.URL,
		"SERVICENOW_USER":     sim.Username,
		"SERVICENOW_PASSWORD": sim.Password,
	}
	for name, value := range variables {
		_ = os.Setenv(name, value)
		defer os.Unsetenv(name)
	}

	main()
	// Output:
	// {"event_type":"sys_audit","time":"2020-06-11T09:00:00Z","adapter":"example","record":{"sys_id":"a1","user":"admin","sys_created_on":"2020-06-11 09:00:00"}}
	// {"event_type":"sys_audit","time":"2020-06-11T09:05:00Z","adapter":"example","record":{"sys_id":"a2","user":"beth","sys_created_on":"2020-06-11 09:05:00"}}
}

// This config ships to LimaCharlie. Validate resolves no reference and makes no request.
func ExampleConfig_Validate() {
	config := servicenow.Config{Instance: "example", Username: "lc.collector", Password: "env://SERVICENOW_PASSWORD"}
	config.ClientOptions = usp.Options{
		Identity:      usp.Identity{OID: "env://LC_OID", InstallationKey: "env://LC_INSTALLATION_KEY"},
		Platform:      "json",
		SensorSeedKey: "servicenow",
	}
	fmt.Println(config.Validate())

	config.PageSize = -1
	fmt.Println(config.Validate())
	// Output:
	// <nil>
	// page_size: must be from 1 to 10000, not -1
}

// printer is a Sink that prints who changed what.
type printer struct{ out io.Writer }

func (p printer) Ship(_ context.Context, events []usp.Event, acked func(n int)) error {
	var lines []byte
	for _, event := range events {
		text, err := event.JSON()
		if err != nil {
			return err
		}
		var change struct{ User, Tablename string }
		if err := json.Unmarshal(text, &change); err != nil {
			return err
		}
		at := event.Time.UTC().Format(time.RFC3339)
		lines = fmt.Appendln(lines, at, event.Type, change.User, change.Tablename)
	}
	if _, err := p.out.Write(lines); err != nil {
		return err
	}
	acked(len(events)) // Only now does the feed's position move.
	return nil
}

// This collects one day of sys_audit into a Sink of the caller's, and needs no
// LimaCharlie settings. Without Latest it would run until Close.
func ExampleSink() {
	server := serveInstance()
	defer server.Close()

	adapter, err := servicenow.Start(context.Background(), servicenow.Config{
		BaseURL:  server.URL,
		Username: sim.Username,
		Password: sim.Password,
		Earliest: "2020-06-11",
		Latest:   "2020-06-12",
		Sink:     printer{out: os.Stdout},
		Logger:   slog.New(slog.DiscardHandler),
	})
	if err == nil {
		err = adapter.Wait()
	}
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// 2020-06-11T09:00:00Z sys_audit admin sys_user_has_role
	// 2020-06-11T09:05:00Z sys_audit beth incident
}

// replace returns the adapter that runs afterwards. If the new config is refused, that is the old one.
func replace(ctx context.Context, old *servicenow.Adapter, config servicenow.Config) (*servicenow.Adapter, error) {
	next, err := servicenow.Open(ctx, config, servicenow.OpenOptions{Previous: old})
	if err != nil {
		return old, err
	}
	if err := next.Verify(ctx); err != nil {
		return old, errors.Join(err, next.Close())
	}
	err = old.Close() // If some events lack an ack, the new adapter sends them again.
	next.Start()
	return next, err
}

// This tries to replace a running adapter twice: with a wrong password, and with another page size.
func ExampleOpen() {
	server := serveInstance()
	defer server.Close()
	ctx := context.Background()
	config := servicenow.Config{
		BaseURL:  server.URL,
		Username: sim.Username,
		Password: sim.Password,
		Sink:     printer{out: io.Discard},
		Logger:   slog.New(slog.DiscardHandler),
	}
	first, err := servicenow.Start(ctx, config)
	if err != nil {
		log.Fatal(err)
	}

	wrong := config
	wrong.Password = "wrong"
	running, err := replace(ctx, first, wrong)
	fmt.Println("replaced:", running != first, "refused:", errors.Is(err, servicenow.ErrCredentials))

	config.PageSize = 500
	running, err = replace(ctx, running, config)
	fmt.Println("replaced:", running != first, "error:", errors.Join(err, running.Close()))
	// Output:
	// replaced: false refused: true
	// replaced: true error: <nil>
}

func TestPrinterNamesWhoChangedWhat(t *testing.T) {
	instance := sim.New()
	instance.Insert("sys_audit", time.Now().Add(-time.Hour), sim.Row{"user": "admin", "tablename": "sys_user"})
	server := httptest.NewServer(instance)
	defer server.Close()

	var out strings.Builder
	adapter, err := servicenow.Start(t.Context(), servicenow.Config{
		BaseURL:  server.URL,
		Username: sim.Username,
		Password: sim.Password,
		Earliest: "-2h",
		Latest:   "-30m",
		Sink:     printer{out: &out},
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := adapter.Wait(); err != nil {
		t.Fatal(err)
	}
	if !strings.HasSuffix(out.String(), " sys_audit admin sys_user\n") {
		t.Errorf("got %q", out.String())
	}
}
