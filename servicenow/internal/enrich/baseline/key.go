package baseline

import (
	"strings"
	"unicode/utf8"
)

// key stands for one thing that is done, such as an account's coming from a network.
type key struct {
	hash uint64
	// subject is the account, network or address in whose profile it is kept.
	subject uint64
	life    life
}

// keyOf takes no account of case, as the instance does not. The first word is the subject.
// Saved state holds keys, so no caller may change its words.
func keyOf(words ...string) key {
	subject := hashOf(words[0])
	return key{hash: extended(subject, words[1:]), subject: subject, life: ordinary}
}

// followedBy returns the key that has further words.
func (k key) followedBy(words []string) key {
	k.hash = extended(k.hash, words)
	return k
}

// inProfile is enough of its hash to tell it from the other keys of its subject.
func (k key) inProfile() uint32 { return uint32(k.hash>>32) ^ uint32(k.hash) }

// about gives the key another subject.
func (k key) about(subject string) key {
	k.subject = hashOf(subject)
	return k
}

func (k key) brief() key {
	k.life = brief
	return k
}

func (k key) lasting() key {
	k.life = lasting
	return k
}

// hashOf is FNV-1a of the words, each in lower case and followed by a zero byte.
// Each request takes a dozen, so this does without the allocations of hash/fnv.
func hashOf(words ...string) uint64 {
	const offset = 14695981039346656037
	return extended(offset, words)
}

// extended goes on with a hash.
func extended(hash uint64, words []string) uint64 {
	const prime = 1099511628211
	for _, word := range words {
		for i := range len(word) {
			c := word[i]
			if c >= utf8.RuneSelf {
				for _, lower := range []byte(strings.ToLower(word[i:])) {
					hash = (hash ^ uint64(lower)) * prime
				}
				break
			}
			if 'A' <= c && c <= 'Z' {
				c += 'a' - 'A'
			}
			hash = (hash ^ uint64(c)) * prime
		}
		hash *= prime
	}
	return hash
}

// life is how long something is remembered after it was last seen.
type life uint8

const (
	ordinary life = iota
	// brief is for what matters only while it goes on, such as a session.
	brief
	// lasting is for facts that nothing would teach again.
	lasting
)

// The lives, in days.
const (
	briefDays = 2
	// seenOnceDays is longer than a month, so that a monthly job can become usual.
	seenOnceDays = 35
	ordinaryDays = 180
	lastingDays  = 10 * 365
)

func (l life) hoursFor(u usage) uint32 {
	switch {
	case l == brief:
		return briefDays * hoursInDay
	case l == lasting:
		return lastingDays * hoursInDay
	case u.Days == 1:
		return seenOnceDays * hoursInDay
	}
	return ordinaryDays * hoursInDay
}
