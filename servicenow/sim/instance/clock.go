package instance

import (
	"net/http"
	"time"
	_ "time/tzdata" // SeasonalZone must not depend on the host's zone files.
)

// DateAlways is an Options.DateOffset by which every Date header is wrong.
func DateAlways(offset time.Duration) func() time.Duration {
	return func() time.Duration { return offset }
}

// DateOnce is an Options.DateOffset that spoils only the next Date header. To
// choose the request, use the fault WrongDate.
func DateOnce(offset time.Duration) func() time.Duration {
	return func() time.Duration {
		next := offset
		offset = 0
		return next
	}
}

// DateByNode is an Options.DateOffset for nodes whose clocks are off by these
// offsets, and which answer in turn.
func DateByNode(offsets ...time.Duration) func() time.Duration {
	answers := 0
	return func() time.Duration {
		node := answers % len(offsets)
		answers++
		return offsets[node]
	}
}

// WrongDate moves the Date header of an answer that is otherwise true.
func WrongDate(offset time.Duration) Fault {
	return func(r *reply) { r.dateOffset = offset }
}

// SeasonalZone is an Options.Zone that equals UTC from late October to late
// March, and is an hour ahead for the rest of the year: London's. Fake time
// starts on 2000-01-01, and the zone leaves UTC on 2000-03-26 at 01:00.
func SeasonalZone() *time.Location {
	zone, err := time.LoadLocation("Europe/London")
	if err != nil {
		panic(err)
	}
	return zone
}

// dateHeader returns the Date for one answer.
func (in *Instance) dateHeader(answer *reply) string {
	in.mu.Lock()
	defer in.mu.Unlock()
	date := in.options.now().Add(answer.dateOffset)
	if in.options.DateOffset != nil {
		date = date.Add(in.options.DateOffset())
	}
	return date.Format(http.TimeFormat)
}
