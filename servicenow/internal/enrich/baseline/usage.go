package baseline

import (
	"math"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

const (
	hoursInDay = 24
	// peakFadesBy is the share of a peak that each further day of use takes away: one in so many.
	peakFadesBy = 30
)

// usage is what is remembered of one thing that is done. Its fields are stored in this order.
// The compiler keeps a struct in registers only if it has at most four, and each request takes a dozen usages.
type usage struct {
	times
	amounts
}

// times are those of a usage. Hours are counted from 1970.
type times struct {
	FirstHour, LastHour uint32
	// Days is on how many it was seen.
	Days uint32
}

// amounts are those of a usage.
type amounts struct {
	// Amount is how much of it there was in LastHour.
	Amount uint32
	// Peak is the amount of its busiest hour before the last day, and PeakToday that of the last day.
	Peak, PeakToday uint32
}

func (u usage) words() words {
	return words{u.FirstHour, u.LastHour, u.Days, u.Amount, u.Peak, u.PeakToday}
}

func usageIn(w *words) usage {
	return usage{times{FirstHour: w[0], LastHour: w[1], Days: w[2]}, amounts{Amount: w[3], Peak: w[4], PeakToday: w[5]}}
}

func hourOf(at time.Time) uint32 { return uint32(max(0, at.Unix()/when.Seconds(time.Hour))) }

// startOfDay is the time at which to add what is counted by the day, so that all of it falls in one hour.
func startOfDay(at time.Time) time.Time {
	second := max(0, at.Unix())
	return time.Unix(second-second%when.Seconds(when.Day), 0)
}

// isUnseenOn reports whether it has not been seen on the day of a time, or later.
func (u usage) isUnseenOn(at time.Time) bool {
	return u.Days == 0 || hourOf(at)/hoursInDay > u.LastHour/hoursInDay
}

// daysBefore is on how many days it was seen, before the day of a time.
func (u usage) daysBefore(at time.Time) uint32 {
	if u.isUnseenOn(at) {
		return u.Days
	}
	return u.Days - 1
}

// wasYesterday reports whether it was last seen on the day before that of a time.
func (u usage) wasYesterday(at time.Time) bool {
	return u.Days > 0 && hourOf(at)/hoursInDay == u.LastHour/hoursInDay+1
}

func (u usage) isUsual(at time.Time) bool { return u.daysBefore(at) >= daysToBeUsual }

// peakBefore is the amount of its busiest hour, before the day of a time.
func (u usage) peakBefore(at time.Time) uint32 { return u.with(at, 0).Peak }

// isFirstOfItsKind reports whether it is an account's very first network or client, which has no first hour.
func (u usage) isFirstOfItsKind() bool { return u.Days > 0 && u.FirstHour == 0 }

// with returns the usage after some more of it.
func (u usage) with(at time.Time, amount uint32) usage {
	hour := hourOf(at)
	switch {
	case u.Days == 0:
		u = usage{times: times{FirstHour: hour, LastHour: hour, Days: 1}}
	case u.isUnseenOn(at):
		fadedPeak := u.Peak - u.Peak/peakFadesBy
		u.times = times{FirstHour: u.FirstHour, LastHour: hour, Days: u.Days + 1}
		u.amounts = amounts{Peak: max(fadedPeak, u.PeakToday)}
	case hour > u.LastHour:
		u.LastHour = hour
		u.Amount = 0
	}
	u.Amount += min(amount, math.MaxUint32-u.Amount)
	u.PeakToday = max(u.PeakToday, u.Amount)
	return u
}
