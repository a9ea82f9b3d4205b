package assess

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/exception"
)

func TestAnExceptionHoldsToTheEndOfItsLastDay(t *testing.T) {
	path := filepath.Join(t.TempDir(), "exceptions.yaml")
	text := "\uFEFFexceptions:\r\n  - {rule: public-page, subject: Ping, until: 2027-03-31, reason: agreed}\r\n"
	expect.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	exceptions, err := exception.Load(path, exception.IDs{Checks: CheckIDs()})
	expect.NoError(t, err)
	lastDay := time.Date(2027, 3, 31, 23, 0, 0, 0, time.UTC)
	for at, want := range map[time.Time]Status{lastDay: Accepted, lastDay.Add(time.Hour): Fail} {
		a := Assessment{Time: at, Findings: []Finding{
			{Check: "public-page", Subject: "Ping", Status: Fail}, {Check: "public-page", Subject: "Ping 2", Status: Fail},
		}}
		Accept(&a, exceptions)
		expect.Equal(t, at.String(), []Status{a.Findings[0].Status, a.Findings[1].Status}, []Status{want, Fail})
	}
}
