package verify

import (
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// addWatches adds to a proof the status of each watch that has saved state.
func (v *verifier) addWatches(proof *Proof) error {
	if v.store == nil {
		return nil
	}
	for _, f := range v.Feeds {
		saved, err := v.store.Watch(f.Key)
		if err != nil {
			return err
		}
		// A feed that now follows time may have state left from when it was a watch.
		isWatch := saved != nil && !f.FollowsTime()
		if !isWatch {
			continue
		}
		proof.Watches = append(proof.Watches, Watched{
			Feed:       f.Name,
			BaselineAt: formatIfKnown(saved.LearntAt),
			ComparedAt: formatIfKnown(saved.Compared),
			Blind:      blindTimesIn(v.times, saved.Blind),
		})
	}
	return nil
}

// blindTimesIn returns the times that overlap a range, of those in which a watch could have missed a change.
func blindTimesIn(times when.Range, all []state.Gap) (found []BlindTime) {
	for _, blind := range all {
		hasEnded := blind.To != 0
		endedBefore := hasEnded && blind.To <= times.From
		beganAfter := blind.From >= times.To
		if endedBefore || beganAfter {
			continue
		}
		found = append(found, BlindTime{
			From:   formatIfKnown(blind.From),
			To:     formatIfKnown(blind.To),
			Reason: blind.Reason,
		})
	}
	return found
}

func formatIfKnown(second int64) string {
	if second == 0 {
		return ""
	}
	return when.Format(second)
}
