package sysid

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

// The ids are from application exports that ServiceNow and its community have published.
func TestTimeOfPublishedIDs(t *testing.T) {
	for id, millis := range map[string]int64{
		"0802b90dc3313000bac1addbdfba8fdb": 1353194120192,
		"cae59d61939d831023bdbd8a6aba1073": 1780670219264,
		"81931c3dc36903184b4f311f050131f6": 1781793682432,
	} {
		expect.Equal(t, id, Time(id).UnixMilli(), millis)
		expect.Equal(t, "stamped with its own time", stamp(id, Time(id)), id)
	}
	expect.Equal(t, "another shape", Time("glide.ui").IsZero(), true)
}

func TestOnly32HexadecimalDigitsInLowerCaseHaveTheShape(t *testing.T) {
	const id = "0123456789abcdef0123456789abcdef"
	expect.Equal(t, "as text", HasShape(id), true)
	expect.Equal(t, "as bytes", HasShape([]byte(id)), true)
	for _, other := range []string{"", id[1:], id + "0", id + "\n", strings.ToUpper(id), id[2:] + "é"} {
		expect.Equal(t, other, HasShape(other), false)
	}
	for _, neighbour := range "/:`g" {
		expect.Equal(t, string(neighbour), HasShape(id[1:]+string(neighbour)), false)
	}
}

func TestOnlyAnIDOfAKnownNodeAccusesItsRow(t *testing.T) {
	const honest = "cae59d61939d831023bdbd8a6aba1073"
	now, claimed := Time(honest).AddDate(0, 6, 0), time.Date(2015, 1, 1, 0, 0, 0, 0, time.UTC)
	nodes := Nodes{}
	nodes.Learn(honest, Time(honest).Add(time.Minute))
	expect.Equal(t, "planted", nodes.IsBackdated(stamp(honest, now.AddDate(0, -1, 0)), claimed, now), true)
	expect.Equal(t, "honest", nodes.IsBackdated(honest, Time(honest), now), false)

	random, younger := rand.New(rand.NewPCG(1, 2)), 0
	for range 200_000 {
		id := fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
		if nodes.Learn(id, claimed); IsYounger(id, claimed, now) {
			younger++
		}
		if nodes.IsBackdated(id, claimed, now) {
			t.Errorf("the random id %s is accused", id)
		}
	}
	if younger < 10_000 {
		t.Errorf("only %d random ids would be accused by their time alone", younger)
	}
}

// stamp returns an id that says another time, and is otherwise the given one.
func stamp(id string, at time.Time) string {
	digits, ticks := strings.Split(id, ""), (at.UnixMilli()-epochMillis)/tickMillis
	for _, digit := range timeDigits {
		value, _ := strconv.ParseInt(digits[digit.at], 16, 64)
		low := int64(1)<<digit.bits - 1
		digits[digit.at] = strconv.FormatInt(value&^low|ticks&low, 16)
		ticks >>= digit.bits
	}
	return strings.Join(digits, "")
}

const publishedID = "cae59d61939d831023bdbd8a6aba1073"

func TestAnIDBearsOutADateFromFiveSecondsBeforeItToAnHourAfter(t *testing.T) {
	for lead, want := range map[time.Duration]bool{
		-6 * time.Second:        false,
		-5 * time.Second:        true,
		time.Hour:               true,
		time.Hour + time.Second: false,
	} {
		nodes := Nodes{}
		expect.Equal(t, lead.String(), nodes.Learn(publishedID, Time(publishedID).Add(lead)), want)
		expect.Equal(t, "its node is known", nodes[NodeOf(publishedID)], want)
	}
	expect.Equal(t, "without any time", Nodes{}.Learn("odd", time.Time{}), false)
}

func TestAnIDIsYoungerOnlyByOverADayAndIfItsTimeHasCome(t *testing.T) {
	made := Time(publishedID)
	longAgo := made.AddDate(-1, 0, 0)
	expect.Equal(t, "by a day", IsYounger(publishedID, made.Add(-24*time.Hour), made), false)
	expect.Equal(t, "by more", IsYounger(publishedID, made.Add(-24*time.Hour-time.Second), made), true)
	expect.Equal(t, "than no date", IsYounger(publishedID, time.Time{}, made), false)
	expect.Equal(t, "on a slow clock", IsYounger(publishedID, longAgo, made.Add(-59*time.Minute)), true)
	expect.Equal(t, "an hour ahead", IsYounger(publishedID, longAgo, made.Add(-time.Hour)), false)
}
