package baseline

import "time"

// Habit notes that an account has done something that some words describe, such as giving one role to one person.
// It reports whether that is routine.
func (b *Baseline) Habit(at time.Time, user string, what ...string) (isRoutine bool) {
	k := keyOf(append([]string{user, "is in the habit of"}, what...)...)
	b.mu.Lock()
	defer b.mu.Unlock()
	isRoutine = b.usageOf(k).isUsual(at)
	if !b.isInOpenCase(user, at) {
		b.mark(at, k)
	}
	return isRoutine
}

func destinationKey(name string) key { return keyOf(name, "is a destination").lasting() }

// LearnDestination notes, at some time, that the instance sends to a domain or an address.
// That is known from another time on, which is zero for "always".
func (b *Baseline) LearnDestination(at, from time.Time, name string) {
	k := destinationKey(name)
	b.mu.Lock()
	defer b.mu.Unlock()
	if known := b.usageOf(k); known.Days == 0 || hourOf(from) < known.FirstHour {
		b.put(k, usage{times: times{FirstHour: hourOf(from), LastHour: hourOf(at), Days: 1}})
	}
}

// KnowsDestination reports whether LearnDestination was told of a name, for a time or an earlier one.
func (b *Baseline) KnowsDestination(at time.Time, name string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	known := b.usageOf(destinationKey(name))
	return known.Days > 0 && known.FirstHour <= hourOf(at)
}

// HasWatchedDestinations notes the first time that it is asked, and reports whether a week has passed since.
func (b *Baseline) HasWatchedDestinations(at time.Time) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	was := b.mark(at, keyOf("the instance", "watches destinations").lasting())
	return was.Days > 0 && hourOf(at) >= was.FirstHour+daysToLearn*hoursInDay
}

func studiedKey(table string) key { return keyOf("the instance", "has studied", table).lasting() }

// SetStudied notes that the destinations in a table's existing rows have been learnt.
func (b *Baseline) SetStudied(at time.Time, table string) { b.count(at, studiedKey(table)) }

// WasStudied reports whether SetStudied has been told of a table.
func (b *Baseline) WasStudied(table string) bool { return b.has(studiedKey(table)) }
