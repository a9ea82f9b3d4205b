package imported

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
)

// DateOrder says which number of a date such as 02/03/2026 is the day. The zero value means that nobody has said.
type DateOrder int

// The orders.
const (
	DayFirst DateOrder = iota + 1
	MonthFirst
	YearFirst // with a year of two digits; one of four shows itself
)

var dateOrders = []DateOrder{DayFirst, MonthFirst, YearFirst}

func (o DateOrder) String() string { return [...]string{"", "dmy", "mdy", "ymd"}[o] }

// ParseDateOrder takes dmy, mdy or ymd.
func ParseDateOrder(text string) (DateOrder, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "dmy", "day-first":
		return DayFirst, nil
	case "mdy", "month-first":
		return MonthFirst, nil
	case "ymd", "year-first":
		return YearFirst, nil
	}
	return 0, fmt.Errorf("%q is no order: write dmy for day first, mdy for month first, or ymd", text)
}

// stamp is a time as a file writes it.
type stamp struct {
	// readings are what it means in each DateOrder, if its clock shows UTC. One that is no date is zero.
	readings [YearFirst + 1]time.Time

	hasZone      bool // so its readings are right, whatever the file's zone
	isStored     bool // it is written as the instance stores times
	lacksSeconds bool
	hasHalf      bool // AM or PM
	// isYearFirstRare holds for a date such as 26/03/15. Few write the year first with slashes or dots.
	isYearFirstRare bool
}

// usualOrders returns the orders in which such a date is commonly written.
func (s stamp) usualOrders() []DateOrder {
	if s.isYearFirstRare {
		return []DateOrder{DayFirst, MonthFirst}
	}
	return dateOrders
}

// isAmbiguous reports whether a date means different days in some orders.
func (s stamp) isAmbiguous(orders []DateOrder) bool {
	var first time.Time
	for _, order := range orders {
		reading := s.readings[order]
		if first.IsZero() {
			first = reading
		} else if !reading.IsZero() && !reading.Equal(first) {
			return true
		}
	}
	return false
}

// stampOf returns a stamp that means the same time in any order.
func stampOf(at time.Time) stamp {
	return stamp{readings: [...]time.Time{DayFirst: at, MonthFirst: at, YearFirst: at}}
}

var (
	// dateAndClock splits a time at its clock, which a user's profile may write with dots.
	dateAndClock = regexp.MustCompile(`(?i)^(?P<date>.{6,30}?)(?:T|,?\s+(?:at )?)` +
		`(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?` +
		`\s*(?P<half>[ap]\.?m\.?)?\s*(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$`)
	numericDate = regexp.MustCompile(`^(\d{1,4})([-/.]) ?(\d\d?)[-/.] ?(\d{1,4})\.?$`)
	unixTime    = regexp.MustCompile(`^(1\d{9})(\d{3})?$`) // in seconds or milliseconds
	dayNumber   = regexp.MustCompile(`^[45]\d{4}[.,]\d+$`) // a spreadsheet's, in a cell that has lost its format

	namedMonths = []string{
		"2-Jan-2006", "2 Jan 2006", "2/Jan/2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006",
		"2006-Jan-02", "2-Jan-06", "Mon, 2 Jan 2006", "Monday, January 2, 2006",
	}
)

// parseStamp reads a date with a time of day, in the forms of an instance's profiles and of spreadsheets.
func parseStamp(text string) (s stamp, isTime bool) {
	const longest = 100
	text = strings.TrimSpace(text)
	if text == "" || len(text) > longest {
		return s, false
	}
	if at := record.Time(text); !at.IsZero() {
		s = stampOf(at)
		s.isStored = true
		return s, true
	}
	if unix := unixTime.FindStringSubmatch(text); unix != nil {
		s = stampOf(time.Unix(int64(number(unix[1])), 0).UTC())
		s.hasZone = true
		return s, true
	}
	if dayNumber.MatchString(text) {
		days, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64) // The pattern has checked it.
		return stampOf(export.SpreadsheetTime(days)), true
	}

	parts := dateAndClock.FindStringSubmatch(norm.NFKC.String(text)) // That makes odd spaces plain.
	if parts == nil {
		return s, false
	}
	part := func(name string) string { return parts[dateAndClock.SubexpIndex(name)] }
	clock, isClock := timeOfDay(part("hour"), part("minute"), part("second"), part("half"))
	if !isClock {
		return s, false
	}

	s = parseDate(part("date"))
	s.hasZone = part("zone") != ""
	s.lacksSeconds = part("second") == ""
	s.hasHalf = part("half") != ""
	for order, day := range s.readings {
		if !day.IsZero() {
			s.readings[order] = day.Add(clock - offsetOf(part("zone")))
			isTime = true
		}
	}
	return s, isTime
}

// number parses digits that a pattern has matched. It returns 0 for "".
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// timeOfDay returns the time since midnight, and whether the parts make a valid time. half is AM, PM or "".
func timeOfDay(hour, minute, second, half string) (time.Duration, bool) {
	hours := number(hour)
	if half != "" && hours <= 12 {
		hours %= 12
		if strings.EqualFold(half[:1], "p") {
			hours += 12
		}
	}
	seconds := (hours*60+number(minute))*60 + number(second)
	isValid := hours < 24 && number(minute) < 60 && number(second) < 60
	return time.Duration(seconds) * time.Second, isValid
}

// offsetOf parses an offset such as -08:00, +0530 or +01. Anything else is UTC.
func offsetOf(zone string) time.Duration {
	if len(zone) < len("+01") || (zone[0] != '+' && zone[0] != '-') {
		return 0
	}
	minutes := number(zone[1:3])*60 + number(strings.TrimPrefix(zone[3:], ":"))
	if zone[0] == '-' {
		minutes = -minutes
	}
	return time.Duration(minutes) * time.Minute
}

// parseDate returns a stamp of midnight.
func parseDate(text string) (s stamp) {
	parts := numericDate.FindStringSubmatch(text)
	if parts == nil {
		for _, layout := range namedMonths {
			if day, err := time.Parse(layout, text); err == nil {
				return stampOf(day)
			}
		}
		return s
	}

	first := parts[1]
	separator := parts[2]
	second := parts[3]
	third := parts[4]
	if len(first) == len("2006") {
		return stampOf(dateOf(first, second, third))
	}
	s.readings[DayFirst] = dateOf(third, second, first)
	s.readings[MonthFirst] = dateOf(third, first, second)
	if len(third) <= len("31") {
		s.readings[YearFirst] = dateOf(first, second, third)
		s.isYearFirstRare = separator != "-"
	}
	return s
}

// dateOf returns the zero time if there is no such day.
func dateOf(year, month, day string) time.Time {
	if len(year) == 2 {
		year = "20" + year
	}
	date, _ := time.Parse("2006-1-2", year+"-"+month+"-"+day)
	return date
}
