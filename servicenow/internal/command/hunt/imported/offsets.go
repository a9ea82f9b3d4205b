package imported

import (
	"maps"
	"slices"
	"time"
)

// A sys_id holds the time at which it was made, in UTC. That is within seconds of its row's
// sys_created_on, or before it if a form was open. How long before is the row's lead.
const (
	idPrecision = 5 * time.Second
	usualLead   = 5 * time.Minute
	longestLead = time.Hour

	zoneStep = 15 * time.Minute // All zones are a multiple of it from UTC.
	halfDay  = 12 * time.Hour
)

// brokenHours are the offsets of the zones that are no whole number of hours from UTC.
var brokenHours = []float64{-9.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 8.75, 9.5, 10.5, 12.75, 13.75}

// isRealOffset reports whether the clocks of some place are that far from UTC.
func isRealOffset(offset time.Duration) bool {
	const (
		westmost = -11 * time.Hour
		eastmost = 14 * time.Hour
	)
	if offset%time.Hour == 0 {
		return westmost <= offset && offset <= eastmost
	}
	return slices.Contains(brokenHours, offset.Hours())
}

// zoneEvidence is what a file's ids say of one zone.
type zoneEvidence struct {
	zone *time.Location
	ids  int

	// These count the ids that say a time near their rows'.
	fits, misfits int
	confirming    int // the fits that have a usual lead
	wrongHalf     int // the misfits that AM or PM would mend

	// byOffset counts the misfits by how far they are off, rounded down to a zoneStep.
	byOffset map[time.Duration]int
	// showing counts only those that have a usual lead in some real zone.
	showing map[time.Duration]int
}

func newZoneEvidence(zone *time.Location) *zoneEvidence {
	return &zoneEvidence{zone: zone, byOffset: map[time.Duration]int{}, showing: map[time.Duration]int{}}
}

// observe takes a row's time, and what its id says. Ids of other kinds say times that are years away.
func (e *zoneEvidence) observe(s stamp, made time.Time) {
	if s.hasZone || made.IsZero() {
		return
	}
	e.ids++
	for _, order := range dateOrders {
		reading := s.readings[order]
		if !reading.IsZero() && reading.Sub(made).Abs() < farthestZone {
			e.observeReading(s, reading, made)
			return
		}
	}
}

func (e *zoneEvidence) observeReading(s stamp, reading, made time.Time) {
	slack := idPrecision // It makes an honest lead positive.
	if s.lacksSeconds {
		slack += time.Minute
	}
	at := inZone(reading, e.zone, made)
	lead := at.Sub(made) + slack
	offset := roundDown(lead, zoneStep)
	isUsual := lead-offset < usualLead
	showsZone := isUsual && isRealOffset(reading.Sub(at)+offset)

	isExactlyOff := showsZone && offset > 0 && lead-offset <= slack+idPrecision // as by half an hour
	isNear := -zoneStep/2 < lead && lead < longestLead
	if isNear && !isExactlyOff {
		e.fits++
		if isUsual && offset == 0 {
			e.confirming++
		}
		return
	}

	e.misfits++
	e.byOffset[offset]++
	if showsZone {
		e.showing[offset]++
	}
	isAfternoonAsMorning := offset == -halfDay && reading.Hour() < 12
	isMidnightAsNoon := offset == halfDay && reading.Hour() == 12
	if isUsual && !s.hasHalf && (isAfternoonAsMorning || isMidnightAsNoon) {
		e.wrongHalf++
	}
}

func roundDown(d, step time.Duration) time.Duration {
	rounded := d.Truncate(step)
	if rounded > d {
		return rounded - step
	}
	return rounded
}

// dropChance forgets all evidence if chance could have given it.
func (e *zoneEvidence) dropChance() {
	if !isBeyondChance(e.fits+e.misfits, e.ids) {
		*e = *newZoneEvidence(e.zone)
	}
}

// commonestOffset returns how far away the zone is that most misfits show, and how many do. That may be none.
func (e *zoneEvidence) commonestOffset() (offset time.Duration, rows int) {
	for _, other := range slices.Sorted(maps.Keys(e.showing)) {
		if e.showing[other] > rows {
			offset = other
			rows = e.showing[other]
		}
	}
	return offset, rows
}

// showsAnotherZone reports whether the file as a whole is in one other zone. Forged dates among honest ones are not.
func (e *zoneEvidence) showsAnotherZone() bool {
	const rowsToOutweighOne = 10 // In a file of another zone, hardly any id confirms this one.
	offset, rows := e.commonestOffset()
	if rows == 0 {
		return false
	}

	// The zone may have summer time, so take in the hour on each side if some rows show it.
	first := offset
	last := offset
	if e.showing[offset-time.Hour] > 0 {
		first -= time.Hour
	}
	if e.showing[offset+time.Hour] > 0 {
		last += time.Hour
	}
	explained := 0
	for other := first; other < last+longestLead; other += zoneStep {
		explained += e.byOffset[other]
	}
	isMost := 2*explained > e.fits+e.misfits
	return isMost && explained > rowsToOutweighOne*e.confirming
}
