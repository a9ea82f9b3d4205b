package plan

import (
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

// An API key or a client's credentials come with no username.
func TestTheRequestLogKeepsItsBranchesWithOrWithoutAUsername(t *testing.T) {
	for _, username := range []string{"collector", ""} {
		p, err := Compile(settings.Config{Preset: catalog.SecurityFull, Username: username, Logger: slog.New(slog.DiscardHandler)}, Options{Purpose: ToDescribe})
		expect.NoError(t, err)
		filter := p.Feeds[slices.IndexFunc(p.Feeds, func(f *Feed) bool { return f.Name == "transactions" })].Filter
		for url, isKept := range map[string]bool{"/incident.do": true, "/sys_user_list.do?x=/amb/": true, "/amb/connect": false} {
			row := map[string]string{"url": url, "sys_created_by": "sam"}
			valueOf := func(column string) (string, bool) { return row[column], row[column] != "" }
			expect.Equal(t, username+" "+url, filter.Sieve().Admits(valueOf), isKept)
		}
	}
}

func TestALongerPollIntervalNeverMakesMoreRequests(t *testing.T) {
	idlePolls := func(interval time.Duration) float64 {
		config := settings.Config{Preset: catalog.SecurityFull, PollInterval: interval, Logger: slog.New(slog.DiscardHandler)}
		p, err := Compile(config, Options{Purpose: ToDescribe})
		expect.NoError(t, err)
		return p.Load().IdlePolls
	}
	most := idlePolls(0)
	for _, interval := range []time.Duration{2 * time.Minute, 5 * time.Minute, time.Hour} {
		polls := idlePolls(interval)
		if polls >= most {
			t.Errorf("every %s makes %.0f idle polls an hour, and a shorter interval %.0f", interval, polls, most)
		}
		most = polls
	}
}
