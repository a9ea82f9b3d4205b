package lookup

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
)

const (
	// maxRemembered is the most answers that one Lookup keeps. Those used longest ago go first.
	maxRemembered = 20_000
	// keysAtOnce is how many keys are read together. A failure loses no more than that.
	keysAtOnce = 100
)

// State says whether an answer has a value.
type State int

// The three answers.
const (
	Unknown State = iota
	Absent        // the instance shows no such row
	Found
)

// Answer is what is known about one key.
type Answer[V any] struct {
	State State
	Value V
	// IsOwed means that an outage has kept the instance from answering.
	// State and Value are then those of the last good answer, if there was one.
	IsOwed bool
}

// Answers are those to some keys, whose case does not count.
type Answers[V any] map[string]Answer[V]

// Of returns the answer to a key. It is Unknown for one that was not asked.
func (a Answers[V]) Of(key string) Answer[V] { return a[strings.ToLower(key)] }

// Spec describes a Lookup.
type Spec[V any] struct {
	Question
	// Life is how long a value is used before it is read again. AbsentLife is the same for its absence.
	Life, AbsentLife time.Duration
	// Read returns the values of those keys that have one. The keys are in lower case.
	Read func(ctx context.Context, tables *reader.Tables, keys []string) (map[string]V, error)
	// IsAskable tells the keys that Read can put into a query. The default is query.IsSafe.
	IsAskable func(key string) bool
}

// Lookup remembers the answers to one question, and shares each request among all who ask meanwhile.
// It is safe for concurrent use.
type Lookup[V any] struct {
	source *Source
	spec   Spec[V]

	mu         sync.Mutex // It is never held during a request.
	remembered *simplelru.LRU[string, memory[V]]
	inFlight   map[string]chan struct{} // closed when the request for a key is over
	generation int                      // counts the calls of Expire
}

// memory is a good answer.
type memory[V any] struct {
	value      V
	isFound    bool
	generation int
	askedAt    time.Time // on the host's clock
	asOf       time.Time // the same moment on the instance's
}

// New returns a lookup that knows nothing yet.
func New[V any](source *Source, spec Spec[V]) *Lookup[V] {
	if spec.IsAskable == nil {
		spec.IsAskable = query.IsSafe
	}
	remembered, _ := simplelru.NewLRU[string, memory[V]](maxRemembered, nil) // It fails only for a size below one.
	return &Lookup[V]{source: source, spec: spec, remembered: remembered, inFlight: map[string]chan struct{}{}}
}

// Expire has each answer read again when it is next needed. It still stands in during an outage.
func (l *Lookup[V]) Expire() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.generation++
}

// Find returns the answers to some keys, which may repeat.
func (l *Lookup[V]) Find(ctx context.Context, keys ...string) Answers[V] {
	return l.FindAfter(ctx, time.Time{}, keys...)
}

// FindAfter is Find for an event that has been read. It uses no answer from before that event's second had ended.
func (l *Lookup[V]) FindAfter(ctx context.Context, eventTime time.Time, keys ...string) Answers[V] {
	if l.source.IsOffline() || len(keys) == 0 {
		return nil
	}
	s := search[V]{lookup: l, began: time.Now(), eventTime: eventTime, answers: Answers[V]{}}
	open := distinctInLowerCase(keys)
	for len(open) > 0 {
		open = s.round(ctx, open)
	}
	return s.answers
}

func distinctInLowerCase(keys []string) []string {
	lower := make([]string, len(keys))
	for i, key := range keys {
		lower[i] = strings.ToLower(key)
	}
	slices.Sort(lower)
	return slices.Compact(lower)
}

// search is one call of FindAfter.
type search[V any] struct {
	lookup    *Lookup[V]
	began     time.Time
	eventTime time.Time
	answers   Answers[V]
}

// claim is the keys that a search has to read, and the requests of others for which it has to wait.
type claim struct {
	own        []string
	done       chan struct{}
	generation int

	others   []string
	othersAt []chan struct{}
}

// round answers the keys that nobody else is reading. It waits for the others, and returns them.
func (s *search[V]) round(ctx context.Context, keys []string) (open []string) {
	c := s.claim(keys)
	s.read(ctx, c)
	for _, done := range c.othersAt {
		select {
		case <-done:
		case <-ctx.Done():
			s.fail(c.others, ErrOutage)
			return nil
		}
	}
	return c.others
}

// claim takes the fresh answers from memory, and sorts the other keys by who is to read them.
func (s *search[V]) claim(keys []string) claim {
	l := s.lookup
	l.mu.Lock()
	defer l.mu.Unlock()
	c := claim{done: make(chan struct{}), generation: l.generation}
	for _, key := range keys {
		known, isKnown := l.remembered.Get(key)
		switch {
		case isKnown && s.isFresh(known):
			s.answers[key] = known.answer()
		case l.inFlight[key] != nil:
			c.others = append(c.others, key)
			c.othersAt = append(c.othersAt, l.inFlight[key])
		case l.spec.IsAskable(key):
			c.own = append(c.own, key)
			l.inFlight[key] = c.done
		}
	}
	return c
}

// isFresh needs the lock.
func (s *search[V]) isFresh(known memory[V]) bool {
	if known.generation != s.lookup.generation {
		return false
	}
	life := s.lookup.spec.AbsentLife
	if known.isFound {
		life = s.lookup.spec.Life
	}
	isAfterEvent := known.asOf.After(s.eventTime.Add(time.Second))
	isAlive := time.Since(known.askedAt) < life
	return known.askedAt.After(s.began) || (isAlive && isAfterEvent)
}

func (m memory[V]) answer() Answer[V] {
	if m.isFound {
		return Answer[V]{State: Found, Value: m.value}
	}
	return Answer[V]{State: Absent}
}

// read asks the instance about the claimed keys.
func (s *search[V]) read(ctx context.Context, c claim) {
	l := s.lookup
	defer l.release(c)
	if len(c.own) == 0 {
		return
	}
	unread := c.own
	err := l.source.Ask(ctx, l.spec.Question, func(ctx context.Context, tables *reader.Tables) error {
		for keys := range slices.Chunk(unread, keysAtOnce) {
			askedAt := time.Now()
			values, err := l.spec.Read(ctx, tables, keys)
			if err != nil {
				return err
			}
			asOf := l.source.Now().Add(-time.Since(askedAt)) // The answer may have set the clock.
			s.remember(keys, values, memory[V]{generation: c.generation, askedAt: askedAt, asOf: asOf})
			unread = unread[len(keys):]
		}
		return nil
	})
	s.fail(unread, err)
}

func (l *Lookup[V]) release(c claim) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, key := range c.own {
		delete(l.inFlight, key)
	}
	close(c.done)
}

// remember takes a memory that has only its times.
func (s *search[V]) remember(keys []string, values map[string]V, known memory[V]) {
	s.lookup.mu.Lock()
	defer s.lookup.mu.Unlock()
	for _, key := range keys {
		known.value, known.isFound = values[key]
		s.lookup.remembered.Add(strings.Clone(key), known)
		s.answers[key] = known.answer()
	}
}

// fail gives each key its last good answer, or else Unknown.
func (s *search[V]) fail(keys []string, err error) {
	s.lookup.mu.Lock()
	defer s.lookup.mu.Unlock()
	for _, key := range keys {
		var answer Answer[V]
		if known, isKnown := s.lookup.remembered.Get(key); isKnown {
			answer = known.answer()
		}
		answer.IsOwed = IsOutage(err)
		s.answers[key] = answer
	}
}
