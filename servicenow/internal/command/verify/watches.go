package verify

import (
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// addWatches says how each watch stands that has state.
func (v *verifier) addWatches(proof *Proof) error {
	if v.store == nil {
		return nil
	}
	for _, f := range v.Feeds {
		saved, err := v.store.Watch(f.Key)
		if err != nil {
			return err
		}
		if saved == nil || f.FollowsTime() { // A tail may once have been a watch.
			continue
		}
		proof.Watches = append(proof.Watches, Watched{
			Feed:     f.Name,
			Learnt:   formatIfKnown(saved.LearntAt),
			Compared: formatIfKnown(saved.Compared),
			Blind:    blindnessIn(v.times, saved.Blind),
		})
	}
	return nil
}

// blindnessIn returns the blind times that reach into a range.
func blindnessIn(times when.Range, all []state.Gap) (found []Blindness) {
	for _, blind := range all {
		hasEndedBefore := blind.To != 0 && blind.To <= times.From
		if hasEndedBefore || blind.From >= times.To {
			continue
		}
		found = append(found, Blindness{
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
