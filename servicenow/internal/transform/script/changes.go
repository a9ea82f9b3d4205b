package script

import (
	"bytes"
	"fmt"
)

// This file compares two versions of a script by the digests of their lines.

// maxShipped is the bytes of a script's text after which further lines are left out.
const maxShipped = 64 << 10

// changedLines returns the lines that are new or have moved, and a note for each run of the others.
// now has a digest for each of the lines, and earlier has those of the version before.
func changedLines(lines [][]byte, now, earlier []uint32) string {
	isNew := newLines(now, earlier)
	var text []byte
	for i := 0; i < len(now); {
		number := i + 1
		if !isNew[i] {
			for i < len(now) && !isNew[i] {
				i++
			}
			text = fmt.Appendf(text, "[lines %d to %d as before]\n", number, i)
			continue
		}
		if len(text)+len(lines[i]) > maxShipped {
			text = fmt.Appendf(text, "[lines %d to %d left out]\n", number, len(now))
			break
		}
		text = append(text, lines[i]...)
		text = append(text, '\n')
		i++
	}
	if fewer := len(earlier) - len(now); fewer > 0 {
		text = fmt.Appendf(text, "[%d fewer than before]", fewer)
	}
	return string(bytes.TrimSuffix(text, []byte("\n")))
}

// newLines marks, in linear time, the lines that cannot be matched in order with earlier ones.
func newLines(now, earlier []uint32) []bool {
	isNew := make([]bool, len(now))
	now, earlier = withoutCommonEnd(now, earlier)

	placesEarlier := map[uint32][]int{}
	for i, line := range earlier {
		placesEarlier[line] = append(placesEarlier[line], i)
	}
	timesNow := map[uint32]int{}
	for _, line := range now {
		timesNow[line]++
	}

	next := 0 // the first of the earlier lines that can still be matched
	for i, line := range now {
		places := placesEarlier[line]
		isUnique := len(places) == 1 && timesNow[line] == 1
		switch {
		case next < len(earlier) && earlier[next] == line:
			next++
		case isUnique && places[0] > next: // A line such as "}" is too common to skip ahead to.
			next = places[0] + 1
		default:
			isNew[i] = true
		}
	}
	return isNew
}

// withoutCommonEnd drops the last lines, as far as they are the same in both versions.
func withoutCommonEnd(now, earlier []uint32) (restNow, restEarlier []uint32) {
	for len(now) > 0 && len(earlier) > 0 && now[len(now)-1] == earlier[len(earlier)-1] {
		now = now[:len(now)-1]
		earlier = earlier[:len(earlier)-1]
	}
	return now, earlier
}
