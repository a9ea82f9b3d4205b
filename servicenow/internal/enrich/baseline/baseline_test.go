package baseline

import (
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"math"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func onDay(n int) time.Time { return noon.AddDate(0, 0, n) }

func inMemory() *Baseline { return &Baseline{profiles: newProfiles(nil)} }

func person() bool  { return false }
func machine() bool { return true }

func TestAUsageCountsItsDaysAndKeepsAFadingPeak(t *testing.T) {
	hour := hourOf(noon)
	u := usage{}.with(noon, 200).with(noon, 100)
	expect.Equal(t, "one hour", u, usage{times{FirstHour: hour, LastHour: hour, Days: 1}, amounts{Amount: 300, PeakToday: 300}})
	u = u.with(noon.Add(time.Hour), 5)
	expect.Equal(t, "the next", u, usage{times{FirstHour: hour, LastHour: hour + 1, Days: 1}, amounts{Amount: 5, PeakToday: 300}})
	u = u.with(onDay(1), 1)
	expect.Equal(t, "the next day", u, usage{times{FirstHour: hour, LastHour: hour + 24, Days: 2}, amounts{Amount: 1, Peak: 300, PeakToday: 1}})
	expect.Equal(t, "a day later", u.with(onDay(2), 1).Peak, 290)
	expect.Equal(t, "a late row", u.with(noon, 1).Days, 2)
	expect.Equal(t, "too much", u.with(onDay(1), math.MaxUint32).Amount, math.MaxUint32)
}

// These bytes are in the state files of format 3.
func TestWhatFormat3HasLearntIsStillKnown(t *testing.T) {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte("svc\x00is a machine\x00"))
	memo, err := hex.DecodeString(fmt.Sprintf("%016x%08x%08[2]x%08x%08x%08x%08x", hash.Sum64(), hourOf(noon), 1, 1, 0, 1))
	expect.NoError(t, err)
	b, err := New(nil, memo)
	expect.NoError(t, err)
	expect.Equal(t, "as loaded", b.WasMachine("Svc"), true)
	b.SetMachine(noon, "svc", false)
	expect.Equal(t, "once it is a person's", b.WasMachine("svc"), false)
}

func TestADestinationIsKnownFromItsTimeOnAndOutlastsSweeps(t *testing.T) {
	b := inMemory()
	b.Sweep(noon)
	b.LearnDestination(noon, time.Time{}, "example.com")
	b.LearnDestination(noon, onDay(1), "example.net")
	expect.Equal(t, "one that is still new", b.KnowsDestination(noon, "example.net"), false)
	sweepAll(b, onDay(400))
	for name, want := range map[string]bool{"example.com": true, "example.net": true, "example.org": false} {
		expect.Equal(t, name, b.KnowsDestination(onDay(400), name), want)
	}
}

func TestAHabitIsEarnedOnSeparateDaysOutsideAnyCase(t *testing.T) {
	b := inMemory()
	for range 100 {
		expect.Equal(t, "on one day", b.Habit(noon, "tool", "lends admin to", "jo"), false)
	}
	for day, want := range []bool{false, false, true} {
		expect.Equal(t, fmt.Sprint("on day ", day+1), b.Habit(onDay(day+1), "tool", "lends admin to", "jo"), want)
	}
	expect.Equal(t, "for someone else", b.Habit(onDay(3), "tool", "lends admin to", "kim"), false)

	b.IsInOpenCase = func(name string, _ time.Time) bool { return name == "thief" }
	for day := range 10 {
		expect.Equal(t, "in an open case", b.Habit(onDay(day), "thief", "lends admin to", "jo"), false)
	}
}

// tryNames returns what the last of some failed logins from one address adds up to.
func tryNames(b *Baseline, at time.Time, n int) (last Guessing) {
	for i := range n {
		last = b.FailedLogin(at.Add(time.Duration(i)*10*time.Minute), fmt.Sprint("name", i), "192.0.2.1")
	}
	return last
}

func TestAnAddressThatTriesManyNamesIsSprayingUnlessItIsAnOffice(t *testing.T) {
	expect.Equal(t, "14 names", tryNames(inMemory(), noon, 14).Names, 0)
	b := inMemory()
	expect.Equal(t, "15 names", tryNames(b, noon, 15).Names, 15)
	expect.Equal(t, "the same again", tryNames(b, noon, 15).Names, 0)
	expect.Equal(t, "few on the next day", tryNames(b, onDay(1), 14).Names, 0)

	for names, want := range map[int]uint32{29: 0, 30: 30} {
		office := inMemory()
		for i := range 20 { // Ten people log in twice.
			office.Login(onDay(-1), fmt.Sprint("person", i/2), "192.0.2.1")
		}
		expect.Equal(t, fmt.Sprint(names, " names at an office"), tryNames(office, noon, names).Names, want)
	}
}

func TestANameThatIsTriedFromManyAddressesStandsOut(t *testing.T) {
	b := inMemory()
	for i := 1; i <= 7; i++ {
		expect.Equal(t, "few addresses", b.FailedLogin(noon, "jo", fmt.Sprint("192.0.2.", i)).Addresses, 0)
	}
	expect.Equal(t, "no address", b.FailedLogin(noon, "jo", "").Addresses, 0)
	expect.Equal(t, "the eighth", b.FailedLogin(noon.Add(time.Hour), "JO", "192.0.2.8").Addresses, 8)
}

// deleteRows returns whether the last of some deletions in one hour is routine.
func deleteRows(b *Baseline, at time.Time, d Deletion, n int, isMachine func() bool) (isRoutine bool) {
	for range n {
		isRoutine = b.Deletion(at, d, isMachine)
	}
	return isRoutine
}

func TestADeletionIsRoutineByDaysAndOnlyInTheUsualAmount(t *testing.T) {
	tidy := Deletion{User: "jo", Table: "u_import"}
	for _, tt := range []struct {
		name               string
		days, daily, today int
		isMachine          func() bool
		want               bool
	}{
		{"a person's third day", 2, 10, 1, person, false},
		{"a person's fourth day", 3, 10, 1, person, true},
		{"up to ten times the least peak", 3, 10, 1000, person, true},
		{"beyond that", 3, 10, 1001, person, false},
		{"up to ten times a high peak", 3, 200, 2000, person, true},
		{"beyond that", 3, 200, 2001, person, false},
		{"a machine's second day", 1, 10, 1, machine, false},
		{"a machine's third day", 2, 10, 1, machine, true},
	} {
		b := inMemory()
		for day := range tt.days {
			deleteRows(b, onDay(day), tidy, tt.daily, tt.isMachine)
		}
		expect.Equal(t, tt.name+": may ask", b.MayAskOfDeleter(tidy), true)
		expect.Equal(t, tt.name, deleteRows(b, onDay(tt.days), tidy, tt.today, tt.isMachine), tt.want)
	}
}

func TestCleanersAndDiscoveryNeedNoHistory(t *testing.T) {
	for _, tt := range []struct {
		Deletion
		isMachine func() bool
		want      bool
	}{
		{Deletion{"system", "u_import"}, person, true},
		{Deletion{"system", "sys_user"}, person, false},
		{Deletion{"mid.eu", "cmdb_ci_disk"}, machine, true},
		{Deletion{"mid.eu", "discovery_log"}, machine, true},
		{Deletion{"mid.eu", "cmdb_ci_linux_server"}, machine, false},
		{Deletion{"mid.eu", "cmdb_ci"}, machine, false},
		{Deletion{"mid.eu", "incident"}, machine, false},
		{Deletion{"jo", "cmdb_ci_disk"}, person, false},
	} {
		expect.Equal(t, fmt.Sprint(tt.Deletion), inMemory().Deletion(noon, tt.Deletion, tt.isMachine), tt.want)
	}
}

func TestACommandIsRoutineForAPersonAfterDaysAndForAMachineAfterOneDay(t *testing.T) {
	for _, tt := range []struct {
		user, line string
		days       int
		isMachine  func() bool
		want       bool
	}{
		{"jo", "df", 2, person, false},
		{"jo", "df", 3, person, true},
		{"jo", "", 5, person, false},
		{"system", "df", 0, person, false},
		{"system", "df", 1, person, true},
		{"svc", "df", 0, machine, false},
		{"svc", "df", 1, machine, true},
	} {
		b, c := inMemory(), Command{User: tt.user, Server: "eu", Topic: "Command", Line: tt.line}
		for day := range tt.days {
			b.Command(onDay(day), c, tt.isMachine)
		}
		name := fmt.Sprint(c, " after days: ", tt.days)
		expect.Equal(t, name+": may ask", b.MayAskOfSender(c), tt.days > 0)
		expect.Equal(t, name, b.Command(onDay(tt.days), c, tt.isMachine), tt.want)
		c.Server = "us"
		expect.Equal(t, name+", on another server", b.Command(onDay(tt.days), c, tt.isMachine), false)
	}
}

func TestASprayFromManyAddressesStandsOutOverTheWholeInstance(t *testing.T) {
	spray := func(b *Baseline, at time.Time, names int) (strangers uint32) {
		for i := range names {
			strangers = b.FailedLogin(at, fmt.Sprint("name", i), fmt.Sprintf("2001:db8:%x::1", i)).Strangers
		}
		return strangers
	}
	for _, tt := range []struct {
		yesterday, today int
		want             uint32
	}{{0, 24, 0}, {0, 25, 25}, {20, 79, 0}, {20, 80, 80}} {
		b := inMemory()
		spray(b, onDay(-1), tt.yesterday)
		expect.Equal(t, fmt.Sprintf("%+v", tt), spray(b, noon, tt.today), tt.want)
	}
}

func TestALocalLoginIsUnusualOnlyWhereSingleSignOnIsUsual(t *testing.T) {
	b := inMemory()
	expect.Equal(t, "with no history", b.LoginMethod(onDay(0), "jo", true), false)
	for day := range 4 {
		b.LoginMethod(onDay(day), "kim", false)
		b.LoginMethod(onDay(day), "lee", false)
		b.LoginMethod(onDay(day), "jo", true)
	}
	expect.Equal(t, "by one who always does", b.LoginMethod(onDay(4), "jo", true), false)
	expect.Equal(t, "by one who signs on", b.LoginMethod(onDay(4), "kim", true), true)
}
