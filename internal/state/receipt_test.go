package state

import (
	"bytes"
	"errors"
	"math"
	"os"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/when"
)

const noon = 1623412800 // the start of an hour

var always = when.Range{To: math.MaxInt64}

// passTo is the update of a feed that keeps receipts from noon, and whose floor has reached a second.
func passTo(floor int64, seen ...Version) Update {
	return Update{Key: audit, Seen: seen, Position: Position{Filter: "f", Start: noon, ReceiptsFrom: noon, Floor: floor, Checkpoint: floor, Head: floor + 300}}
}

func receipts(t *testing.T, s *Store) []Receipt {
	t.Helper()
	all, err := s.Receipts(audit, always)
	check(t, err)
	return all
}

func TestVersionsGoIntoReceiptsOnceHoweverSavesFall(t *testing.T) {
	steps := []Update{
		passTo(noon),
		passTo(noon, Version{noon + 5, 1}, Version{noon + 70, 2}),
		passTo(noon+30, Version{noon + 45, 3}),
		passTo(noon+hour+10, Version{noon + 80, 4}, Version{noon + hour, 5}, Version{noon + hour + 10, 6}),
	}
	for saveAfter := range 1 << len(steps) {
		s := open(t, File(t.TempDir(), false))
		for i, step := range steps {
			s.Record(step)
			if saveAfter>>i&1 == 1 {
				check(t, s.Flush())
			}
		}
		check(t, s.Flush())
		equal(t, "receipts", receipts(t, s), []Receipt{
			{Range: when.Range{From: noon, To: noon + hour}, Label: "f", Tallies: []Tally{{noon, 2, s.Mix(1) + s.Mix(3)}, {noon + 60, 2, s.Mix(2) + s.Mix(4)}}},
			{Range: when.Range{From: noon + hour, To: noon + hour + 10}, Label: "f", Tallies: []Tally{{noon + hour, 1, s.Mix(5)}}},
		})
		equal(t, "the window", load(t, s, audit).Seen, []Version{{noon + hour + 10, 6}})
	}
}

func TestVanishedVersionEntersNoReceipt(t *testing.T) {
	s := open(t, File(t.TempDir(), false))
	check(t, s.Save(passTo(noon, Version{noon + 5, 1}, Version{noon + 5, 2})))
	last := passTo(noon + 60)
	last.Vanished = []Version{{noon + 5, 1}}
	check(t, s.Save(last))
	equal(t, "tallies", receipts(t, s)[0].Tallies, []Tally{{noon, 1, s.Mix(2)}})
}

func TestReadingAgainReplacesNoEvidenceAndCoversWhatHadNone(t *testing.T) {
	s := open(t, File(t.TempDir(), false))
	first := passTo(noon+hour+30, Version{noon + 5, 1}, Version{noon + hour + 10, 2}, Version{noon + hour + 40, 3}, Version{noon + hour + 50, 4})
	first.Position.Head = noon + 2*hour
	check(t, s.Save(passTo(noon), first))

	again := Update{Key: audit, Position: first.Position.StartingAt(noon-60, ReasonSet)}
	check(t, s.Save(again))
	// Rows 1 and 4 have gone, 5 has been planted in a receipt, 6 lies before them all, and 7 has come late in the window.
	again.Seen = []Version{{noon - 30, 6}, {noon + 6, 5}, {noon + hour + 10, 2}, {noon + hour + 40, 3}, {noon + hour + 45, 7}}
	again.Position.Floor, again.Position.Checkpoint, again.Position.Head = noon+2*hour, noon+2*hour, noon+2*hour
	check(t, s.Save(again))

	var tallies []Tally
	for _, r := range receipts(t, s) {
		tallies = append(tallies, r.Tallies...)
	}
	equal(t, "tallies", tallies, []Tally{{noon - 60, 1, s.Mix(6)}, {noon, 1, s.Mix(1)}, {noon + hour, 4, s.Mix(2) + s.Mix(3) + s.Mix(4) + s.Mix(7)}})
}

func TestMovingForwardKeepsTheWindowAsEvidence(t *testing.T) {
	s := open(t, File(t.TempDir(), false))
	first := passTo(noon, Version{noon + 5, 1})
	first.Position.Head = noon + 60
	check(t, s.Save(first))
	check(t, s.Save(Update{Key: audit, Position: first.Position.StartingAt(noon+hour, ReasonSet)}))
	equal(t, "receipts", receipts(t, s), []Receipt{{Range: when.Range{From: noon, To: noon + 60}, Label: "f", Tallies: []Tally{{noon, 1, s.Mix(1)}}}})
}

func TestAPostedRepairCountsOnceInTheFileAndInItsCopies(t *testing.T) {
	path := File(t.TempDir(), false)
	s := open(t, path)
	check(t, s.Save(passTo(noon), passTo(noon+hour)))
	repair := Repair{
		Was:        []ReceiptTally{{noon, Tally{At: noon}}},
		Amendments: []Amendment{{From: noon, Tallies: []Tally{{noon, 1, 7}}}},
		Losses:     []Loss{{Range: when.Second(noon), Appeared: 1}},
	}
	check(t, errors.Join(PostRepair(path, audit, repair), PostRepair(path, audit, repair)))
	duplicate, err := OpenCopy(path)
	check(t, err)
	defer duplicate.Close()
	for _, store := range []*Store{duplicate, s, s} {
		check(t, store.TakeRepairs(audit))
		losses, err := store.Losses(audit)
		check(t, err)
		equal(t, "losses", losses, repair.Losses)
		equal(t, "tallies", receipts(t, store)[0].Tallies, []Tally{{noon, 1, 7}})
	}
}

func TestAmendmentChangesAReceiptAndItsLossIsKept(t *testing.T) {
	s := open(t, File(t.TempDir(), false))
	check(t, s.Save(passTo(noon), passTo(noon+hour, Version{noon + 5, 1}, Version{noon + 6, 2})))
	loss := Loss{Range: when.Range{From: noon, To: noon + 60}, Vanished: 1}
	s.Amend(audit, []Amendment{{From: noon, Hidden: 3, Tallies: []Tally{{noon, -1, -s.Mix(1)}}}}, []Loss{loss})
	check(t, s.Flush())
	equal(t, "receipts", receipts(t, s), []Receipt{{Range: when.Range{From: noon, To: noon + hour}, Label: "f", Hidden: 3, Tallies: []Tally{{noon, 1, s.Mix(2)}}}})
	losses, err := s.Losses(audit)
	check(t, err)
	equal(t, "losses", losses, []Loss{loss})
}

func TestReceiptsOfABusyFeedCover400DaysInUnder2MiB(t *testing.T) {
	s := open(t, File(t.TempDir(), false))
	check(t, s.Save(passTo(noon)))
	const step, end = 6 * hour, noon + 450*24*hour
	for from := int64(noon); from < end; from += step {
		u := passTo(from + step)
		for at := from; at < from+step; at += minute {
			u.Seen = append(u.Seen, Version{at, uint64(at)})
		}
		check(t, s.Save(u))
	}
	rows := 0
	all := receipts(t, s)
	for _, r := range all {
		rows += r.Rows()
	}
	equal(t, "the first second", all[0].From, end-ReceiptsKept)
	equal(t, "rows", rows, ReceiptsKept/minute)
	info, err := os.Stat(s.path)
	check(t, err)
	if info.Size() > 2<<20 {
		t.Errorf("the file has %d bytes", info.Size())
	}
}

func TestDamagedReceiptOrWatchedRowIsRefused(t *testing.T) {
	path := File(t.TempDir(), false)
	s, err := Open(path)
	check(t, err)
	u := passTo(noon+hour, Version{noon + 5, 1})
	s.RecordWatch(WatchUpdate{Key: logins, Rows: []WatchedRow{{"an id", []byte("a value")}}})
	check(t, s.Save(passTo(noon), u))
	receipt := receipts(t, s)[0].encode()
	check(t, s.Close())
	good, err := os.ReadFile(path)
	check(t, err)
	for _, part := range [][]byte{receipt, []byte("a value"), []byte("an id")} {
		damaged := bytes.Clone(part)
		damaged[len(damaged)-1] ^= 1
		if _, err := Open(write(t, bytes.ReplaceAll(good, part, damaged))); !errors.Is(err, ErrUnusable) {
			t.Errorf("with %q damaged, Open returned %v", part, err)
		}
	}
}

func TestWhatCannotBeSavedIsKeptForTheNextUserOfTheStore(t *testing.T) {
	path := File(t.TempDir(), false)
	s, err := Open(path)
	check(t, err)
	check(t, errors.Join(s.Save(passTo(noon, Version{noon + 5, 1})), s.Close()))
	good, err := os.ReadFile(path)
	check(t, errors.Join(err, os.WriteFile(path, nil, 0o600)))
	if s.Save(passTo(noon+1, Version{noon + 6, 2})) == nil {
		t.Fatal("a save to an empty file succeeded")
	}
	check(t, os.WriteFile(path, good, 0o600))
	s, err = s.Reopen()
	check(t, err)
	defer s.Close()
	got := load(t, s, audit)
	equal(t, "the floor", got.Position.Floor, noon+1)
	equal(t, "versions", got.Seen, []Version{{noon + 5, 1}, {noon + 6, 2}})
}

func TestFirstSaveMigratesFormat1AndItsPastIsUnknown(t *testing.T) {
	path := write(t, readFormat1(t))
	s, err := Open(path)
	check(t, err)
	s.RecordWatch(WatchUpdate{Key: Key{Feed: "scripts"}, Rows: []WatchedRow{{"a", []byte("b")}}})
	check(t, errors.Join(s.Flush(), s.Close()))

	s = open(t, path)
	for _, u := range format1 {
		equal(t, u.Key.Feed, load(t, s, u.Key), u)
	}
	equal(t, "receipts", receipts(t, s), nil)
	values, err := s.WatchedRows(Key{Feed: "scripts"}, []string{"a", "c"})
	check(t, err)
	equal(t, "watched rows", values, [][]byte{[]byte("b"), nil})
}
