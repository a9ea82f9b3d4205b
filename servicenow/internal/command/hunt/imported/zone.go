package imported

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
)

const giveZone = "give --zone with the zone of the user who exported it, as in --zone Europe/Paris"

// partTimeUTC returns the zones whose clocks show UTC for only a part of the year.
var partTimeUTC = sync.OnceValue(func() (zones []*time.Location) {
	for _, name := range []string{"Europe/London", "Atlantic/Azores"} {
		if zone, err := time.LoadLocation(name); err == nil {
			zones = append(zones, zone)
		}
	}
	return zones
})

// zoneChoice finds the zone of one file's times. Anyone with a script can forge a row's date, so ids can stop
// only a file of display values, and only if the user has given no zone.
type zoneChoice struct {
	isDisplayed bool // the file has the values that its user was shown, in that user's zone
	isStored    bool // it has raw values, in UTC
	needsZone   bool // some of its times name none
	hasSplunks  bool // Splunk's own time stands in for some id

	utc      *zoneEvidence
	given    *zoneEvidence   // nil without --zone
	partTime []*zoneEvidence // of partTimeUTC, without --zone
}

func newZoneChoice(given *time.Location) *zoneChoice {
	z := &zoneChoice{utc: newZoneEvidence(time.UTC)}
	if given != nil {
		z.given = newZoneEvidence(given)
		return z
	}
	for _, zone := range partTimeUTC() {
		z.partTime = append(z.partTime, newZoneEvidence(zone))
	}
	return z
}

// observeRow takes a row, its time, and the clock of its file's format.
func (z *zoneChoice) observeRow(o detect.Object, s stamp, clock export.Clock) {
	if clock == export.EitherClock {
		clock = clockOfReferences(o)
	}
	isOwnFormat := !s.isStored && !s.hasZone
	z.isDisplayed = z.isDisplayed || clock == export.UsersClock || isOwnFormat
	z.isStored = z.isStored || clock == export.StoredClock
	z.needsZone = z.needsZone || !s.hasZone

	splunks, isTime := parseStamp(textOf(o, export.SplunkTime))
	isExact := isTime && splunks.hasZone && !splunks.isAmbiguous(dateOrders)
	if isExact && textOf(o, catalog.ID) == "" {
		z.hasSplunks = true
		z.observeTime(s, splunks.readings[DayFirst])
	}
}

// clockOfReferences tells by a row's references whether it was asked for with sysparm_display_value=true.
func clockOfReferences(o detect.Object) export.Clock {
	for name, text := range o.Members() {
		isObject := strings.HasPrefix(text, "{")
		switch {
		case isObject && strings.Contains(text, `value"`): // The first such tells.
			return clockOfParts(o.Object(name))
		case nameColumns()[name] != "" && name != "user" && sysid.HasShape(text): // An audit row's user is text.
			return export.StoredClock
		}
	}
	return export.EitherClock
}

func clockOfParts(reference detect.Object) export.Clock {
	switch {
	case reference.IsZero():
	case reference.Has("value"):
		return export.StoredClock
	case reference.Has("display_value"):
		return export.UsersClock
	}
	return export.EitherClock
}

// observeTime takes a time as the file writes it, and what the row's id says of it, which may be zero.
func (z *zoneChoice) observeTime(s stamp, made time.Time) {
	z.utc.observe(s, made)
	if z.given != nil {
		z.given.observe(s, made)
	}
	for _, evidence := range z.partTime {
		evidence.observe(s, made)
	}
}

// decide returns the file's zone, and a note that may be empty.
func (z *zoneChoice) decide() (zone *time.Location, note string, err error) {
	z.utc.dropChance()
	if z.given != nil {
		z.given.dropChance()
	}
	switch {
	case !z.needsZone:
		return time.UTC, "", nil
	case !z.isDisplayed:
		zone, note = z.decideForRawValues()
		return zone, note, nil
	case z.given != nil:
		return z.given.zone, z.doubtOfGivenZone(), nil
	case z.utc.showsAnotherZone() || z.showsPartTimeUTC():
		return nil, "", unclearf("%s: %s. If it is UTC, give --zone UTC", z.finding(z.utc), giveZone)
	}
	return time.UTC, z.doubtOfUTC(), nil
}

// decideForRawValues returns the zone of a file that seems to have raw values, which is normally UTC.
// Display values look the same in a row that has no reference, so --zone is used if the ids confirm it.
func (z *zoneChoice) decideForRawValues() (zone *time.Location, note string) {
	const asUTC = "its times are read as UTC, in which the instance stores them"
	if z.given != nil && !z.isStored && z.given.fits > z.utc.fits {
		return z.given.zone, fmt.Sprintf("%s, so it is read in %s, as display values are", z.finding(z.utc), z.given.zone)
	}

	switch {
	case len(z.utc.showing) > 0 && z.isStored:
		note = z.finding(z.utc) + ", so those dates may be forged: " + asUTC
	case len(z.utc.showing) > 0:
		note = z.finding(z.utc) + ", so those dates may be forged: " + asUTC + ". If it has display values, " + giveZone
	case z.given != nil && z.given.zone != time.UTC:
		note = asUTC + ", and --zone is not applied"
	}
	return time.UTC, note
}

// showsPartTimeUTC reports whether a zone such as London's fits all the rows that UTC does, and its misfits too.
func (z *zoneChoice) showsPartTimeUTC() bool {
	_, showing := z.utc.commonestOffset()
	return showing > 0 && slices.ContainsFunc(z.partTime, func(e *zoneEvidence) bool {
		return len(e.showing) == 0 && e.confirming >= z.utc.confirming+showing
	})
}

// doubtOfGivenZone returns the note for display values that are read in the user's zone, or "".
func (z *zoneChoice) doubtOfGivenZone() string {
	e := z.given
	offset, showing := e.commonestOffset()
	switch {
	case e.showsAnotherZone():
		return fmt.Sprintf("%s, but it is read in that zone, as --zone says. If its user has another zone, "+
			"its times are wrong: one --zone holds for all lists, so give this one in a run of its own", z.finding(e))
	case e.wrongHalf > 0:
		return lacksHalf(e)
	case showing > 0 && offset.Abs() == time.Hour:
		return z.finding(e) + ", so those times may be wrong: if the clocks changed, " +
			"give --zone a name that follows them, such as America/New_York"
	case showing > 0:
		return z.finding(e) + ", so those times may be wrong or forged"
	case e.misfits > e.fits:
		return fmt.Sprintf("its times are read in %s, which most of its ids do not confirm", e.zone)
	}
	return ""
}

// doubtOfUTC returns the note for display values that are read as UTC for want of a zone, or "".
func (z *zoneChoice) doubtOfUTC() string {
	switch {
	case z.utc.wrongHalf > 0:
		return lacksHalf(z.utc)
	case len(z.utc.showing) > 0:
		return z.finding(z.utc) + ", so those times may be wrong or forged: it is read as UTC, and if that is wrong, " +
			giveZone
	case z.utc.fits == 0:
		return "its times are read as UTC, which no sys_id confirms: if that is wrong, " + giveZone
	case z.utc.misfits > z.utc.fits:
		return "its times are read as UTC, which most of its ids do not confirm: if that is wrong, " + giveZone
	}
	return ""
}

func lacksHalf(e *zoneEvidence) string {
	return fmt.Sprintf("the ids show that the times of %s are wrong by 12 h, as on a 12-hour clock without AM or PM: "+
		"export it again with the time format HH:mm:ss", report.Count(e.wrongHalf, "row"))
}

// finding says how far the rows that show another zone are off.
func (z *zoneChoice) finding(e *zoneEvidence) string {
	source := "the ids show"
	if z.hasSplunks {
		source = "Splunk's _time shows"
	}
	offset, rows := e.commonestOffset()
	if rows == 0 {
		return fmt.Sprintf("%s that its times are not in %s", source, e.zone)
	}
	direction := "ahead of"
	if offset < 0 {
		direction = "behind"
	}
	return fmt.Sprintf("%s that the times of %s are %g h %s %s",
		source, report.Count(rows, "row"), offset.Abs().Hours(), direction, e.zone)
}
