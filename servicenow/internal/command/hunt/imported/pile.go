package imported

import "github.com/uspadapters/usp-adapters/internal/spill"

// pile is entries that are being sorted.
type pile struct {
	sorter       spill.Sorter
	buffer       []byte
	count        int
	lacksSeconds bool // some row's time has no seconds
	// fingerprint is a hash of all rows, in any order. It keys the digests of masked values, so those are the
	// same for the same rows, and a guess at one cannot be tested without the rows.
	fingerprint uint64
}

func (p *pile) add(at place, e entry) error {
	p.count++
	p.fingerprint += at.content()
	p.lacksSeconds = p.lacksSeconds || e.lacksSeconds
	p.buffer = e.appendHeader(p.buffer[:0])
	return p.sorter.Add(at.keyAt(e.moment()), p.buffer, e.record)
}

// take leaves the other one without entries.
func (p *pile) take(other *pile) error {
	p.count += other.count
	p.fingerprint += other.fingerprint
	p.lacksSeconds = p.lacksSeconds || other.lacksSeconds
	return p.sorter.Take(&other.sorter)
}
