package health

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/clock"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
)

// monitorOf returns one whose only feed has read up to some time ago.
func monitorOf(behind time.Duration) (*Monitor, *Feed) {
	f := &Feed{Name: "audit", TimeField: "sys_created_on", Ledger: delivery.NewLedger(delivery.Options{}), Log: slog.New(slog.DiscardHandler)}
	moveTo(f, behind)
	return &Monitor{Feeds: []*Feed{f}, Clock: &clock.Clock{}, Budget: tableapi.NewBudget()}, f
}

func moveTo(f *Feed, behind time.Duration) {
	f.Ledger.Move(delivery.Mark{Position: state.Position{Head: time.Now().Add(-behind).Unix()}})
}

func reportOf(m *Monitor) (troubles, notes string) {
	var h adapter.Health
	m.Report(&h)
	return strings.Join(h.Troubles, "\n"), strings.Join(h.Notes, "\n")
}

func TestAFeedThatIsBehindIsInTroubleOnlyOnceItStopsGaining(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, f := monitorOf(10 * time.Hour)
		go m.WatchLag(t.Context())
		for hours := 9; hours > 4; hours-- {
			time.Sleep(sampleEvery + time.Second)
			moveTo(f, time.Duration(hours)*time.Hour)
		}
		troubles, notes := reportOf(m)
		expect.Equal(t, "troubles while it gains", troubles, "")
		expect.Text(t, "notes", notes, "5h behind and will have caught up in about [45]m")

		time.Sleep((losingSamples + 1) * sampleEvery)
		troubles, _ = reportOf(m)
		expect.Text(t, "troubles", troubles, "not gaining")
	})
}

func TestOneRefusalIsTroubleButOneFailureIsNot(t *testing.T) {
	m, f := monitorOf(0)
	f.Fail(errors.New("no answer"), 1)
	troubles, _ := reportOf(m)
	expect.Equal(t, "after a failure", troubles, "")
	expect.Equal(t, "is a new sort", f.Fail(&tableapi.Failure{Kind: tableapi.Forbidden}, 2), true)
	troubles, _ = reportOf(m)
	expect.Text(t, "after a refusal", troubles, `"audit" is refused`)
}

func TestRefusedFeedsShareOneShortLineBesideTheCoverage(t *testing.T) {
	m, _ := monitorOf(0)
	for _, name := range strings.Fields("a b c d e") {
		_, f := monitorOf(0)
		f.Name = name
		f.Table = "u_" + name
		f.Fail(reader.Spec{Table: name}.Explain(&tableapi.Failure{Kind: tableapi.Forbidden}), 1)
		m.Feeds = append(m.Feeds, f)
	}
	troubles, notes := reportOf(m)
	expect.Equal(t, "troubles", troubles, "5 feeds are refused, which read u_a, u_b, u_c and 2 more; lc_adapter check gives the fixes")
	expect.Equal(t, "notes", notes, "coverage: 1 of 6 feeds read")
}

func TestARefusedTableBlindsItsOtherFeedsUntilTheyReadIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, often := monitorOf(0)
		_, seldom := monitorOf(0)
		m.Feeds = append(m.Feeds, seldom)
		seldom.Succeed()

		time.Sleep(time.Minute)
		often.Fail(&tableapi.Failure{Kind: tableapi.Forbidden}, 1)
		_, notes := reportOf(m)
		expect.Equal(t, "before the other polls", notes, "coverage: 0 of 2 feeds read")

		time.Sleep(time.Minute)
		seldom.Succeed()
		_, notes = reportOf(m)
		expect.Equal(t, "once it has", notes, "coverage: 1 of 2 feeds read")
	})
}
