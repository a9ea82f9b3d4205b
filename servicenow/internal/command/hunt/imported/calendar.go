package imported

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

var utcOffset = regexp.MustCompile(`(?i)^(?:UTC|GMT)?([+-])(\d\d?)(?::?([0-5]\d))?$`)

// ParseZone takes a name such as Europe/Paris, or an offset such as -08:00.
func ParseZone(text string) (*time.Location, error) {
	const maxHours = 14
	text = strings.TrimSpace(text)
	parts := utcOffset.FindStringSubmatch(text)
	if parts != nil && number(parts[2]) <= maxHours {
		seconds := (number(parts[2])*60 + number(parts[3])) * 60
		if parts[1] == "-" {
			seconds = -seconds
		}
		return time.FixedZone(text, seconds), nil
	}
	if strings.EqualFold(text, "UTC") {
		return time.UTC, nil
	}
	zone, err := time.LoadLocation(text)
	if err != nil || text == "" {
		return nil, fmt.Errorf("%q is no zone: write one such as Europe/Paris, US/Pacific, UTC or -08:00", text)
	}
	return zone, nil
}

// calendar is how one file writes its times.
type calendar struct {
	order DateOrder
	zone  *time.Location
}

// timeOf returns what a stamp means, or the zero time. made is when the row's id says that it was made, or zero.
func (c calendar) timeOf(s stamp, made time.Time) time.Time {
	reading := s.readings[c.order]
	if s.hasZone || reading.IsZero() {
		return reading
	}
	return inZone(reading, c.zone, made)
}

// inZone returns when a zone's clocks showed a reading. For the hour that they show twice, it takes
// the pass that is nearer to a hint.
func inZone(reading time.Time, zone *time.Location, hint time.Time) time.Time {
	if zone == time.UTC {
		return reading
	}
	year, month, day := reading.Date()
	hour, minute, second := reading.Clock()
	at := time.Date(year, month, day, hour, minute, second, 0, zone)

	const nearby = 2 * time.Hour
	if at.Sub(hint).Abs() < nearby {
		_, offset := hint.In(zone).Zone()
		other := reading.Add(-time.Duration(offset) * time.Second)
		if _, otherOffset := other.In(zone).Zone(); otherOffset == offset {
			return other
		}
	}
	return at.UTC()
}
