package imported

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

// idAt returns an id as an instance would make it at a time.
func idAt(at time.Time) string {
	ticks := at.Sub(time.Date(2011, 1, 1, 0, 0, 0, 0, time.UTC)).Milliseconds() / 1024
	id := []byte("00000000c30000004b4f7e1f0501a200")
	for _, place := range []int{0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 15} {
		bits := 2
		if place == 2 || place == 3 {
			bits = 4
		}
		id[place] = "0123456789abcdef"[ticks&(1<<bits-1)]
		ticks >>= bits
	}
	return string(id)
}

func zoneOf(t *testing.T, name string) *time.Location {
	if name == "" {
		return nil
	}
	zone, err := ParseZone(name)
	expect.NoError(t, err)
	return zone
}

func logins(times ...string) string {
	return "name;parm1;Created\nlogin;jo;" + strings.Join(times, "\nlogin;jo;")
}

func TestATimeIsReadInAnyUsualForm(t *testing.T) {
	for _, text := range []string{
		"2026-03-22 21:12:40", "2026-03-22T21:12:40.5Z", "2026-03-22T13:12:40-08:00", "2026/3/22 21:12", "22.03.2026 21.12.40",
		"22/03/2026 21:12:40", "03-22-2026 09:12:40 PM", "3/22/26 9:12\u202fpm", "22-Mar-2026 21:12:40", "March 22, 2026 9:12 PM",
		"46103.8837963", "1774213960", "1774213960000", "2026-03-23 02:42:40 +0530",
	} {
		events, said := importAll(t, Options{}, logins(text))
		expect.Text(t, text, fmt.Sprint(events, said), `^.login_events 21:12 Mar 22 .*"sys_created_on":"2026-03-22 21:12:`)
	}
	for _, text := range []string{"2026-03-22", "31/02/2026 09:00", "22/03/2026 25:00", "46103", "yesterday 9:00"} {
		_, said := importAll(t, Options{}, logins(text))
		expect.Text(t, text, said, "no date with a time of day")
	}
}

func TestDayAndMonthAreNeverGuessed(t *testing.T) {
	const unclear = "02/03/2026 12:00:00"
	for name, tt := range map[string]struct {
		file  string
		given DateOrder
		want  string
	}{
		"nothing tells":       {logins(unclear), 0, `^..stopped: .*"02/03/2026 12:00:00".*--date-order dmy or --date-order mdy`},
		"day first":           {logins(unclear), DayFirst, "Mar 2 "},
		"month first":         {logins(unclear), MonthFirst, "Feb 3 "},
		"a later row tells":   {logins(unclear, "13/03/2026 12:00:00"), 0, "Mar 2 .*Mar 13 "},
		"an earlier row":      {logins("02/13/2026 12:00:00", unclear), 0, "Feb 3 .*Feb 13 "},
		"the id tells":        {"sys_id,name,parm1,Created\n" + idAt(noon) + ",login,jo," + unclear, 0, "Mar 2 "},
		"the end of a grant":  {"user,role,Created,End time\njo,admin,03/03/2026 12:00,03/04/2026 12:00", 0, "^..stopped"},
		"both are the same":   {logins("03/03/2026 12:00:00"), 0, "Mar 3 "},
		"the flag is refuted": {logins(unclear, "13/03/2026 12:00:00"), MonthFirst, "Mar 2 .*do not fit --date-order mdy"},
		"two orders":          {logins("13/03/2026 12:00:00", "03/13/2026 12:00:00"), DayFirst, "^..stopped: .*two orders"},
		"a short year":        {logins("26-03-02 12:00:00"), 0, "^..stopped"},
		"year first, slashes": {logins("26/03/15 12:00:00"), YearFirst, `"2026-03-15 12:00:00"`},
		"year first, dots":    {logins("26.03.15 12:00:00"), YearFirst, `"2026-03-15 12:00:00"`},
		"year first, by id":   {"sys_id,name,parm1,Created\n" + idAt(noon) + ",login,jo,26.03.02 12:00:00", 0, `"2026-03-02 12:00:00"`},
		"a short year last":   {logins("15/03/26 12:00:00"), 0, `"2026-03-15 12:00:00".*give --date-order ymd`},
		"a short year first":  {logins("26-03-02 12:00:00"), YearFirst, "Mar 2 "},
	} {
		events, said := importAll(t, Options{DateOrder: tt.given}, tt.file)
		expect.Text(t, name, fmt.Sprint(events)+said, tt.want)
	}
}

// exportedIn returns a list of logins, one each step, as a user in a zone is shown them.
func exportedIn(zone *time.Location, layout string, first time.Time, step time.Duration, rows int) string {
	text := "sys_id,name,parm1,sys_created_on\n"
	for i := range rows {
		at := first.Add(time.Duration(i) * step)
		text += idAt(at) + ",login,jo," + at.In(zone).Format(layout) + "\n"
	}
	return text
}

func TestIDsThatShowAnotherZoneStopAListUnlessAZoneIsGiven(t *testing.T) {
	const minutes = "2006-01-02 15:04"
	for _, tt := range []struct {
		actual, given, layout string
		rows                  int
		want                  string
	}{
		{"UTC", "", time.DateTime, 1, `^.login_events 12:00 .*\]$`},
		{"UTC", "", minutes, 5, `^.login_events 12:00 .*\]$`},
		{"US/Pacific", "", time.DateTime, 1, `^..stopped: .* 8 h behind UTC: give --zone`},
		{"Europe/Paris", "", minutes, 5, `^..stopped: .* 1 h ahead of UTC`},
		{"Europe/London", "", time.DateTime, 31, `^..stopped: .* ahead of UTC`}, // Its clocks change near the end.
		{"Europe/London", "Europe/London", time.DateTime, 31, `^(.login_events 12:00 \w+ \d+ \S+ \S+){31}$`},
		{"Europe/Paris", "+01:00", time.DateTime, 31, `those times may be wrong`},
		{"Asia/Kolkata", "+5:30", time.DateTime, 1, `^.login_events 12:00 .*"2026-03-02 12:00:40".*\]$`},
		{"Asia/Kolkata", "Asia/Karachi", time.DateTime, 1, `^.login_events 12:30 .* 0.5 h ahead of Asia/Karachi.*a run of its own`},
		{"UTC", "US/Pacific", time.DateTime, 1, `^.login_events 20:00 .* 8 h ahead of US/Pacific.*as --zone says`},
		{"US/Pacific", "UTC", time.DateTime, 1, `^.login_events 04:00 .* 8 h behind UTC.*as --zone says`},
		{"US/Eastern", "", time.DateTime, 12, `^..stopped: .* behind UTC`}, // Its clocks change in the middle.
		{"US/Eastern", "-05:00", time.DateTime, 7, `1 row are 1 h ahead of -05:00.*if the clocks changed`},
		{"Europe/London", "", time.DateTime, 28, `^..stopped: .* 1 h ahead of UTC`},
	} {
		file := exportedIn(zoneOf(t, tt.actual), tt.layout, noon.Add(40*time.Second), 24*time.Hour, tt.rows)
		events, said := importAll(t, Options{Zone: zoneOf(t, tt.given)}, file)
		expect.Text(t, fmt.Sprint(tt), fmt.Sprint(events)+said, tt.want)
	}
}

func TestOnlyAConsistentRealOffsetInDisplayValuesStopsAFile(t *testing.T) {
	type format struct{ start, row, end string }
	var (
		list    = format{"sys_id,name,parm1,sys_created_on\n", "%s,login,jo,%s\n", ""}
		unload  = format{"<unload>", "<sysevent><sys_id>%s</sys_id><name>login</name><sys_created_on>%s</sys_created_on></sysevent>", "</unload>"}
		bare    = format{"", `{"sys_id":%q,"name":"login","parm1":"jo","sys_created_on":%q}` + "\n", ""}
		raw     = format{"", strings.Replace(bare.row, "{", `{"user":{"value":"a"},`, 1), ""}
		display = format{"", strings.Replace(bare.row, "{", `{"user":{"display_value":"Jo"},`, 1), ""}
	)
	for name, tt := range map[string]struct {
		format       format
		leads, given string // how long after its id each row is dated, and the zone
		want         string
	}{
		"a raw answer":            {raw, "-3h -3h -3h", "", `^.login_events 09:00 .*may be forged`},
		"a raw answer and a zone": {raw, "-3h", "-03:00", `^.login_events 09:00 .*may be forged`},
		"an unload and a zone":    {unload, "-3h", "-03:00", `^.login_events 09:00 .*may be forged`},
		"no reference":            {bare, "-3h", "", `^.login_events 09:00 .*If it has display values, give --zone`},
		"no reference and a zone": {bare, "-3h", "-03:00", `^.login_events 12:00 .*read in -03:00`},
		"display values":          {display, "-3h", "", `^..stopped: .* 3 h behind UTC: give --zone`},
		"a form that was open":    {list, "-4h58m", "", `^..stopped: .* 5 h behind UTC`},
		"some open for long":      {list, "1h1m 1h20m 1h40m", "", `^..stopped: .* 1 h ahead of UTC`},
		"slow requests":           {list, "-95s -130s -4m", "", `^.login_events .*\]$`},
		"no real zone":            {list, "-5h15m -5h15m -5h15m", "", `^.login_events .*no sys_id confirms`},
		"scattered dates":         {list, "-3h -7h20m 5h20m", "", `^.login_events .*may be wrong or forged`},
		"forged among honest":     {list, "0s -3h -3h -3h", "", `^.login_events .*3 rows are 3 h behind UTC`},
		"an hour in winter":       {list, "0s 1h", "", `^.login_events .*1 h ahead of UTC`},
	} {
		file := tt.format.start
		for i, text := range strings.Fields(tt.leads) {
			lead, err := time.ParseDuration(text)
			expect.NoError(t, err)
			made := noon.Add(time.Duration(i) * 10 * time.Second)
			file += fmt.Sprintf(tt.format.row, idAt(made), made.Add(lead).Format(time.DateTime))
		}
		events, said := importAll(t, Options{Zone: zoneOf(t, tt.given)}, file+tt.format.end)
		expect.Text(t, name, fmt.Sprint(events)+said, tt.want)
	}
}

func TestATwelveHourClockWithoutAMOrPMIsNamed(t *testing.T) {
	for _, given := range []string{"", "Europe/Paris"} {
		zone := cmp.Or(zoneOf(t, given), time.UTC)
		file := exportedIn(zone, "2006-01-02 03:04:05", time.Date(2026, 3, 2, 0, 30, 0, 0, zone), 7*time.Hour, 3)
		_, said := importAll(t, Options{Zone: zoneOf(t, given)}, file)
		expect.Text(t, given, said, "^the ids show that the times of 2 rows .* without AM or PM")
	}
}

func TestSplunksOwnTimeTellsWhetherARowIsInUTC(t *testing.T) {
	for _, clock := range []string{"12:00:00", "07:00:00"} {
		file := "_time,name,parm1,sys_created_on\n2026-03-02T07:00:00.000-0500,login,jo,2026-03-02 " + clock
		events, _ := importAll(t, Options{Zone: zoneOf(t, "US/Eastern")}, file)
		expect.Text(t, clock, fmt.Sprint(events), "^.login_events 12:00")
	}
}

func TestWithoutIDsTheZoneHoldsOnlyForWhatAUserIsShown(t *testing.T) {
	const columns = `"name":"login","parm1":"jo","sys_created_on":"2026-03-02 12:00:00"`
	for file, want := range map[string]string{
		logins("2026-03-02 12:00:00"):                                "20:00",
		logins("2026-03-02T12:00:00Z"):                               "12:00",
		"{" + columns + "}":                                          "12:00",
		`{"user":{"display_value":"Jo","link":"a"},` + columns + "}": "20:00",
		"<unload><sysevent><name>login</name><sys_created_on>2026-03-02 12:00:00</sys_created_on></sysevent></unload>": "12:00",
	} {
		events, _ := importAll(t, Options{Zone: zoneOf(t, "US/Pacific")}, file)
		expect.Text(t, file, fmt.Sprint(events), "^.login_events "+want)
	}
	_, said := importAll(t, Options{}, logins("2026-03-02 12:00:00"))
	expect.Text(t, "with no zone", said, "read as UTC, which no sys_id confirms")
}

func TestTheIDTellsWhichPassOfARepeatedHourARowIsOf(t *testing.T) {
	paris := zoneOf(t, "Europe/Paris")
	file := exportedIn(paris, time.DateTime, time.Date(2026, 10, 25, 0, 30, 0, 0, time.UTC), time.Hour, 2)
	events, said := importAll(t, Options{Zone: paris}, file)
	expect.Text(t, "both", fmt.Sprint(events)+said, `00:30 Oct 25.*01:30 Oct 25.*\]$`)
}

func TestAFewOfManyRandomIDsProveNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fileWith := func(layout string, nearIDs ...time.Time) string {
		text := "sys_id,name,parm1,sys_created_on\n"
		for i := range 100 {
			id := fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
			if i < len(nearIDs) {
				id = idAt(nearIDs[i])
			}
			text += id + ",login,jo," + noon.Format(layout) + "\n"
		}
		return text
	}
	events, _ := importAll(t, Options{}, fileWith(time.DateTime, noon.Add(time.Hour), noon.Add(-7*time.Hour), noon.Add(5*time.Hour)))
	expect.Equal(t, "rows read as UTC", len(events), 100)
	events, _ = importAll(t, Options{Zone: zoneOf(t, "-08:00")}, fileWith(time.DateTime, noon))
	expect.Text(t, "with a zone", events[0], "^login_events 20:00")
	_, said := importAll(t, Options{}, fileWith("02/01/2006 15:04", noon))
	expect.Text(t, "the order", said, "--date-order")
}
