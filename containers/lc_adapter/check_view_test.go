package main

import (
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/report"
)

func TestCheckKeepsAdaptersApartAndTheirTextOnOneLine(t *testing.T) {
	zone := func(name, feed string) adapter.Finding {
		return adapter.Finding{
			Status:  adapter.Fail,
			Adapter: name,
			Feed:    feed,
			Check:   "time zone",
			Detail:  "not\nUTC",
			Fix:     "set it",
		}
	}
	var out strings.Builder
	page := briefFindings([]adapter.Finding{
		{Status: adapter.Pass, Adapter: "dev", Feed: "b", Check: "table", Detail: "b can be read"},
		zone("prod", "a"), zone("dev", "a"), zone("prod", "b"),
	}, true)
	expect.NoError(t, report.WriteText(&out, page))
	expect.Equal(t, "the text", out.String(), `fail     prod: time zone: not UTC. 2 feeds: a, b. Fix: set it
fail     dev: feed a: time zone: not UTC. Fix: set it

ok       dev: feed b: can be read

1 of 4 feeds ok, 0 warnings, 0 unknown, 2 failed; --verbose gives every finding
`)
}
