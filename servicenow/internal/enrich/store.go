package enrich

import (
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/state"
)

func (e *Enricher) memoKey(name string) state.Key {
	key := e.plan.Feeds[0].Key
	key.Feed = name
	return key
}

func (e *Enricher) load() error {
	e.releases.listed, e.releases.hints = map[string]bool{}, map[string][]string{}
	e.releases.backdatedAt = map[string]time.Time{}
	e.waiting.arrived = make(chan struct{}, 1)
	e.waiting.opened = time.Now()
	if e.store == nil || e.plan.Preset == "" { // What is stored is then of another adapter, which has the same sensor.
		return nil
	}
	habits, errHabits := e.store.Memo(e.memoKey("habits"))
	open, err := e.store.Memo(e.memoKey("releases"))
	if len(open) > 0 {
		e.releases.saved = string(open)
		err = json.Unmarshal(open, &e.releases.open, jsontext.AllowInvalidUTF8(true))
	}
	return errors.Join(errHabits, err, e.habits.decode(habits), e.loadWaiting())
}

func (e *Enricher) loadWaiting() error {
	waiting, err := e.store.Memo(e.memoKey("waiting"))
	if len(waiting) > 0 {
		err = json.Unmarshal(waiting, &e.waiting.rows, jsontext.AllowInvalidUTF8(true))
	}
	for _, w := range e.waiting.rows {
		w.isOfEarlierRun = true
	}
	return err
}

// saveWaiting needs the lock.
func (e *Enricher) saveWaiting() {
	if e.store != nil {
		waiting, _ := json.Marshal(e.waiting.rows, jsontext.AllowInvalidUTF8(true)) // It has only texts, numbers and times.
		e.store.RecordMemo(e.memoKey("waiting"), waiting)
	}
}

// SaveHabits notes what is usual, for the store to save. A kill loses only what was learnt since.
func (e *Enricher) SaveHabits() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.store != nil && e.habits.isChanged {
		e.store.RecordMemo(e.memoKey("habits"), e.habits.encode())
		e.habits.isChanged = false
	}
}

func (e *Enricher) saveReleases() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.store == nil || len(e.releases.open) == 0 && e.releases.saved == "" {
		return
	}
	open, _ := json.Marshal(e.releases.open, jsontext.AllowInvalidUTF8(true)) // It has only texts, numbers and times.
	if string(open) != e.releases.saved {
		e.releases.saved = string(open)
		e.store.RecordMemo(e.memoKey("releases"), open)
	}
}
