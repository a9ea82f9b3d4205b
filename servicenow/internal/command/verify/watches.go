package verify

import (
	"github.com/uspadapters/usp-adapters/internal/when"
)

// addWatches says how each feed stands whose rows the state file remembers.
func (v *verifier) addWatches(proof *Proof) error {
	if v.store == nil {
		return nil
	}
	format := func(second int64) string {
		if second == 0 {
			return ""
		}
		return when.Format(second)
	}
	for _, f := range v.Feeds {
		saved, err := v.store.Watch(f.Key)
		if err != nil {
			return err
		}
		if saved == nil || f.FollowsTime() {
			continue
		}
		watched := Watched{Feed: f.Name, Learnt: format(saved.LearntAt), Compared: format(saved.Compared)}
		for _, blind := range saved.Blind {
			if blind.From < v.times.To && (blind.To == 0 || blind.To > v.times.From) {
				watched.Blind = append(watched.Blind, Blindness{From: format(blind.From), To: format(blind.To), Reason: blind.Reason})
			}
		}
		proof.Watches = append(proof.Watches, watched)
	}
	return nil
}
