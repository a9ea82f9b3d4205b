package baseline

import (
	"fmt"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
)

const (
	office, elsewhere = "192.0.2.1", "203.0.113.1"
	megabyte          = 1_000_000
)

func visit(address string, bytes int64) activity.Visit {
	return activity.Visit{User: "jo", Address: address, Client: "Mozilla/5.0", URL: "/api/now/table/task", Table: "task", Bytes: bytes}
}

func with(v activity.Visit, change func(*activity.Visit)) activity.Visit {
	change(&v)
	return v
}

// read returns how the last of some like requests compares.
func read(b *Baseline, at time.Time, v activity.Visit, pages int, isMachine func() bool) (last Reading) {
	for range pages {
		last = b.Request(at, v, isMachine)
	}
	return last
}

// known returns a baseline in which jo has worked at the office.
func known() *Baseline {
	b := New()
	b.Request(onDay(-5), visit(office, 100), person)
	return b
}

func TestMuchReadingStandsOutOnlyFromANewPlace(t *testing.T) {
	asList := func(v *activity.Visit) { v.URL = "/task_list.do" }
	asPage := func(v *activity.Visit) { v.URL = "/home.do" }
	byCurl := func(v *activity.Visit) { v.Client = "curl/8.1" }
	fromNewNetwork := func(megabytes uint32) Reading { return Reading{IsNewNetwork: true, UnusualMegabytes: megabytes} }
	for _, tt := range []struct {
		name  string
		visit activity.Visit
		pages int
		want  Reading
	}{
		{"50 MB at the office", visit(office, megabyte/2), 100, Reading{}},
		{"50 MB elsewhere", visit(elsewhere, megabyte/2), 100, fromNewNetwork(50)},
		{"just under that", visit(elsewhere, megabyte/2), 99, Reading{}},
		{"60 MB in 20 answers", visit(elsewhere, 3*megabyte), 20, fromNewNetwork(60)},
		{"57 MB in 19", visit(elsewhere, 3*megabyte), 19, Reading{IsNewNetwork: true}},
		{"500 small pages of the API", visit(elsewhere, 10), 500, fromNewNetwork(1)},
		{"499 of them", visit(elsewhere, 10), 499, Reading{}},
		{"500 small lists", with(visit(elsewhere, 10_000), asList), 500, Reading{}},
		{"50 MB of the smallest lists that count", with(visit(elsewhere, 10_000), asList), 5000, fromNewNetwork(50)},
		{"as much in smaller ones", with(visit(elsewhere, 9_999), asList), 6000, Reading{}},
		{"pages that hold no records", with(visit(elsewhere, 3*megabyte), asPage), 100, Reading{}},
		{"a new tool at the office", with(visit(office, megabyte/2), byCurl), 100, Reading{IsNewClient: true, UnusualMegabytes: 50}},
	} {
		expect.Equal(t, tt.name, read(known(), noon, tt.visit, tt.pages, person), tt.want)
	}
}

func TestANetworkStaysNewForADay(t *testing.T) {
	for hours, want := range map[int]bool{23: true, 24: false} {
		b := known()
		b.Request(noon, visit(elsewhere, 100), person)
		later := b.Request(noon.Add(time.Duration(hours)*time.Hour), visit(elsewhere, megabyte), person)
		expect.Equal(t, fmt.Sprint("after hours: ", hours), later.IsNewNetwork, want)
	}
}

func TestAPersonsToolIsNewUntilItsThirdDayAndAMachinesNever(t *testing.T) {
	script := with(visit(office, megabyte), func(v *activity.Visit) { v.Client = "python-requests/2" })
	b := New()
	for day, want := range []bool{true, true, false} {
		expect.Equal(t, fmt.Sprint("a person on day ", day), b.Request(onDay(day), script, person).IsNewClient, want)
	}
	expect.Equal(t, "a machine", New().Request(noon, script, machine).IsNewClient, false)
}

func TestALargeExportIsRoutineForAPersonAfterDaysAndForAMachineAfterOnce(t *testing.T) {
	export := visit(office, megabyte)
	b := New()
	for day, want := range []bool{false, false, false, true} {
		expect.Equal(t, fmt.Sprint("a person on day ", day), b.Request(onDay(day), export, person).IsRoutine, want)
	}
	for name, other := range map[string]activity.Visit{
		"another table":   with(export, func(v *activity.Visit) { v.Table = "sys_user" }),
		"another network": visit(elsewhere, megabyte),
		"another client":  with(export, func(v *activity.Visit) { v.Client = "curl/8.1" }),
		"a small answer":  visit(office, megabyte-1),
	} {
		expect.Equal(t, name, b.Request(onDay(3), other, person).IsRoutine, false)
	}

	b = New()
	expect.Equal(t, "a machine's first", b.Request(noon, export, machine).IsRoutine, false)
	expect.Equal(t, "its next", b.Request(onDay(1), export, machine).IsRoutine, true)
	expect.Equal(t, "which is large", IsLargeRead(export), true)
	expect.Equal(t, "unlike a smaller one", IsLargeRead(visit(office, megabyte-1)), false)
}

func TestALeapStandsOutFromAnywhere(t *testing.T) {
	for _, tt := range []struct {
		name         string
		peak, amount int // in megabytes
		isMachine    func() bool
		want         uint32
	}{
		{"a person's first gigabyte", 0, 1000, person, 1000},
		{"just under one", 0, 999, person, 0},
		{"a machine's first day", 0, 2000, machine, 0},
		{"ten times a machine's peak", 150, 1500, machine, 0},
		{"more than that", 150, 1501, machine, 1501},
	} {
		b := New()
		read(b, onDay(-1), visit(office, megabyte), tt.peak, tt.isMachine)
		expect.Equal(t, tt.name, read(b, noon, visit(office, megabyte), tt.amount, tt.isMachine).UnusualMegabytes, tt.want)
	}
}

func TestGuestsStandOutOnlyInNumbersAndFarAboveTheirPeak(t *testing.T) {
	scrape := func(b *Baseline, at time.Time, reads, addresses int) (last uint32) {
		for i := range reads {
			last = b.GuestRead(at, fmt.Sprint("203.0.113.", i%addresses))
		}
		return last
	}
	for _, tt := range []struct {
		peak, reads, addresses int
		want                   uint32
	}{{0, 200, 20, 20}, {0, 199, 20, 0}, {0, 200, 19, 0}, {100, 499, 30, 0}, {100, 500, 30, 30}} {
		b := New()
		scrape(b, onDay(-1), tt.peak, 30)
		expect.Equal(t, fmt.Sprintf("%+v", tt), scrape(b, noon, tt.reads, tt.addresses), tt.want)
	}
}
