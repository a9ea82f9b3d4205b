package servicenow_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

// printer is a Sink that prints who changed what.
type printer struct{}

func (printer) Ship(_ context.Context, events []usp.Event, acked func(n int)) error {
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
		lines = fmt.Appendln(lines, event.Time.UTC().Format(time.RFC3339), event.Type, change.User, change.Tablename)
	}
	if _, err := fmt.Printf("%s", lines); err != nil {
		return err
	}
	acked(len(events)) // Only now does the feed's position move.
	return nil
}

// This collects one day of sys_audit into a Sink of the caller's, and needs no
// LimaCharlie settings. Without Latest it would run until Close.
func ExampleSink() {
	instance := sim.New() // It stands in for https://example.service-now.com.
	instance.Insert("sys_audit", time.Date(2020, 6, 11, 9, 0, 0, 0, time.UTC), sim.Row{"user": "admin", "tablename": "sys_user_has_role"})
	instance.Insert("sys_audit", time.Date(2020, 6, 11, 9, 5, 0, 0, time.UTC), sim.Row{"user": "beth.anglin", "tablename": "incident"})
	server := httptest.NewServer(instance)
	defer server.Close()

	adapter, err := servicenow.Start(context.Background(), servicenow.Config{
		BaseURL:  server.URL,
		Username: sim.Username,
		Password: sim.Password,
		Earliest: "2020-06-11",
		Latest:   "2020-06-12",
		Sink:     printer{},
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
	// 2020-06-11T09:05:00Z sys_audit beth.anglin incident
}
