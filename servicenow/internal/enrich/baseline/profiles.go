package baseline

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
)

const (
	// maxCached is how many profiles stay in memory once they have been saved.
	maxCached = 10_000
	// maxEntries and maxBriefEntries are those of one profile. The ones that would end first make room.
	maxEntries      = 2000
	maxBriefEntries = 128

	// A sweep takes one shard of the profiles each minute. The first byte of a profile's name tells its shard.
	shards = 256
	// maxShardsInSweep is for a sweep after a pause, all of whose changes wait in memory to be saved.
	maxShardsInSweep = 16
	// maxEntriesInShard bounds the whole at four million entries, or about 100 MiB of the state file.
	maxEntriesInShard = 4_000_000 / shards
)

// words are an entry's value: a usage, or a session.
type words [6]uint32

// entry is what is remembered under one key.
type entry struct {
	hash  uint32
	until uint32 // the hour after which it is forgotten
	life  life
	value words
}

// profile is all that is remembered of one account, network or address.
type profile struct {
	entries   []entry
	isChanged bool
	// isUnread means that its saved entries could not be read, so it must not replace them.
	isUnread bool
}

// profiles keeps those that are in use in memory, and all in the state file if there is one.
type profiles struct {
	saved  *state.Map // or nil
	cached map[uint64]*profile
	// recent are some of the cached, by their subjects' last bits. One request asks for the same few many times.
	recent  [16]recentProfile
	changed []uint64
	dropped int
	readErr error
}

type recentProfile struct {
	subject uint64
	*profile
}

func newProfiles(saved *state.Map) *profiles {
	return &profiles{saved: saved, cached: map[uint64]*profile{}}
}

func nameOf(subject uint64) string { return string(binary.LittleEndian.AppendUint64(nil, subject)) }

func shardOf(subject uint64) int64 { return int64(subject % shards) }

func (all *profiles) of(subject uint64) *profile {
	recent := &all.recent[subject%uint64(len(all.recent))]
	if recent.profile == nil || recent.subject != subject {
		*recent = recentProfile{subject: subject, profile: all.load(subject)}
	}
	return recent.profile
}

func (all *profiles) load(subject uint64) *profile {
	if p := all.cached[subject]; p != nil {
		return p
	}
	p := &profile{}
	if all.saved != nil {
		encoded, err := all.saved.Get(nameOf(subject))
		p.entries, p.isUnread = decodeEntries(encoded), err != nil
		all.readErr = cmp.Or(all.readErr, err)
	}
	all.cached[subject] = p
	return p
}

func (p *profile) find(hash uint32) int {
	for i := range p.entries {
		if p.entries[i].hash == hash {
			return i
		}
	}
	return -1
}

// get returns nil for what is not known. The value is good until the next put.
func (all *profiles) get(k key) *words {
	p := all.of(k.subject)
	if i := p.find(k.inProfile()); i >= 0 {
		return &p.entries[i].value
	}
	return nil
}

func (all *profiles) put(k key, value words, until uint32) {
	p := all.of(k.subject)
	fresh := entry{hash: k.inProfile(), until: until, life: k.life, value: value}
	switch i := p.find(k.inProfile()); {
	case i < 0:
		if k.life == brief { // A backlog of days would pile these up before any sweep.
			began := until - brief.hoursFor(usage{})
			p.entries = slices.DeleteFunc(p.entries, func(e entry) bool { return e.life == brief && e.until <= began })
		}
		all.makeRoom(p, k.life)
		p.entries = append(p.entries, fresh)
	case p.entries[i] == fresh:
		return
	default:
		p.entries[i] = fresh
	}
	all.noteChange(k.subject, p)
}

func (all *profiles) noteChange(subject uint64, p *profile) {
	if all.saved != nil && !p.isChanged {
		p.isChanged = true
		all.changed = append(all.changed, subject)
	}
}

// makeRoom keeps brief entries apart from the others, so that a flood of sessions washes out nothing that is usual.
func (all *profiles) makeRoom(p *profile, l life) {
	if len(p.entries) < maxBriefEntries {
		return
	}
	like, soonest := 0, -1
	for i, e := range p.entries {
		if (e.life == brief) != (l == brief) {
			continue
		}
		like++
		if soonest < 0 || e.until < p.entries[soonest].until {
			soonest = i
		}
	}
	switch {
	case l == brief && like >= maxBriefEntries:
		p.entries = slices.Delete(p.entries, soonest, soonest+1)
	case like >= maxEntries:
		p.entries = slices.Delete(p.entries, soonest, soonest+1)
		all.dropped++
	}
}

// save returns the error of any read since it was last called.
func (all *profiles) save() error {
	if all.saved == nil {
		return nil
	}
	values := make(map[string][]byte, len(all.changed))
	for _, subject := range all.changed {
		p := all.cached[subject]
		p.isChanged = false
		if !p.isUnread {
			values[nameOf(subject)] = encodeEntries(p.entries)
		}
	}
	all.saved.Record(values)
	all.changed = all.changed[:0]

	err := all.readErr
	all.readErr = nil
	if len(all.cached) > maxCached || err != nil {
		clear(all.cached)
		clear(all.recent[:])
	}
	return err
}

// sweptKey has the minute of the last sweep, and the shard that is next.
var sweptKey = keyOf("the baseline", "was swept").lasting()

func (all *profiles) sweep(now time.Time) (dropped int) {
	minute := now.Unix() / 60
	var next int64
	if last := all.get(sweptKey); last != nil {
		next = int64(last[1])
		for range min(minute-int64(last[0]), maxShardsInSweep) {
			all.sweepShard(next, hourOf(now))
			next = (next + 1) % shards
		}
	}
	all.put(sweptKey, words{uint32(minute), uint32(next)}, hourOf(now)+lasting.hoursFor(usage{}))
	dropped, all.dropped = all.dropped, 0
	return dropped
}

// sweepShard forgets the entries that have ended. If too many are left, those that would end first go too.
func (all *profiles) sweepShard(shard int64, hour uint32) {
	inShard := all.readShard(shard)
	var ends []uint32
	for _, entries := range inShard {
		for _, e := range entries {
			if e.until >= hour {
				ends = append(ends, e.until)
			}
		}
	}
	excess := len(ends) - maxEntriesInShard
	var lastToGo uint32
	if excess > 0 {
		slices.Sort(ends)
		lastToGo = ends[excess-1]
		all.dropped += excess
	}

	isDue := func(e entry) bool {
		makesRoom := e.until >= hour && e.until <= lastToGo && excess > 0
		if makesRoom {
			excess--
		}
		return e.until < hour || makesRoom
	}
	for _, subject := range slices.Sorted(maps.Keys(inShard)) {
		entries := inShard[subject]
		if kept := slices.DeleteFunc(entries, isDue); len(kept) < len(entries) {
			all.replace(subject, kept)
		}
	}
}

// readShard returns the entries of each profile in a shard, and leaves the cache as it is.
func (all *profiles) readShard(shard int64) map[uint64][]entry {
	inShard := map[uint64][]entry{}
	if all.saved != nil {
		err := all.saved.Each(string([]byte{byte(shard)}), func(name string, encoded []byte) {
			inShard[binary.LittleEndian.Uint64([]byte(name))] = decodeEntries(encoded)
		})
		all.readErr = cmp.Or(all.readErr, err)
	}
	for subject, p := range all.cached {
		if shardOf(subject) == shard && !p.isUnread {
			inShard[subject] = p.entries
		}
	}
	return inShard
}

func (all *profiles) replace(subject uint64, entries []entry) {
	if all.saved == nil && len(entries) == 0 {
		delete(all.cached, subject)
		clear(all.recent[:])
		return
	}
	p := all.cached[subject]
	if p == nil {
		p = &profile{}
		all.cached[subject] = p
	}
	p.entries = entries
	all.noteChange(subject, p)
}
