package timeline

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const (
	// longestPause is between two steps of one run.
	longestPause = 30 * time.Minute
	// maxRecordsInRun ends a run, so that no id is dropped.
	maxRecordsInRun = 1000
)

// folder makes one step of a run of like ones.
type folder struct {
	visit func(Step) error
	run   Step
}

func (f *folder) add(s Step) error {
	if !f.run.goesOnWith(s) {
		err := f.flush()
		f.run = s
		f.run.Records = slices.Clip(s.Records)
		return err
	}
	f.run.Count++
	f.run.Bytes += s.Bytes
	f.run.Until = s.Time
	for _, id := range s.Records {
		if !slices.Contains(f.run.Records, id) {
			f.run.Records = append(f.run.Records, strings.Clone(id))
		}
	}
	return nil
}

func (f *folder) flush() error {
	if f.run.Count == 0 {
		return nil
	}
	return f.visit(f.run)
}

// goesOnWith reports whether a step belongs to a run.
func (s *Step) goesOnWith(next Step) bool {
	isSameAction := s.Kind == next.Kind && s.What == next.What
	isSameActor := s.Actor == next.Actor && s.As == next.As && s.Doubt == next.Doubt
	isSamePlace := s.Instance == next.Instance && s.Address == next.Address && s.IsAddressLikely == next.IsAddressLikely
	isSoonAfter := next.Time.Sub(cmp.Or(s.Until, s.Time)) <= longestPause
	return isSameAction && isSameActor && isSamePlace && isSoonAfter && len(s.Records) < maxRecordsInRun
}
