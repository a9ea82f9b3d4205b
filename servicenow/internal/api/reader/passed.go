package reader

import "github.com/uspadapters/usp-adapters/servicenow/internal/api/record"

// passedRows is the rows in the pages before a slice's offset. Pages by offset
// can overlap, and this tells which rows come again.
//
// The slices of successive pages share one log, and each knows how much of it is
// its own. A page that was read ahead may never be handed over.
type passedRows struct {
	log *digestLog
	own int
}

type digestLog struct {
	inOrder []uint64
	set     map[uint64]struct{}
}

func (p passedRows) has(row record.Row) bool {
	if p.log == nil {
		return false
	}
	_, ok := p.log.set[row.Digest]
	return ok
}

// dropLater forgets what earlier readings of this page and those after it have added.
func (p passedRows) dropLater() {
	if p.log == nil {
		return
	}
	for _, digest := range p.log.inOrder[p.own:] {
		delete(p.log.set, digest)
	}
	p.log.inOrder = p.log.inOrder[:p.own]
}

// with returns the passed rows of the next page.
func (p passedRows) with(rows []record.Row) passedRows {
	if p.log == nil {
		p.log = &digestLog{set: map[uint64]struct{}{}}
	}
	for _, row := range rows {
		p.log.inOrder = append(p.log.inOrder, row.Digest)
		p.log.set[row.Digest] = struct{}{}
	}
	p.own = len(p.log.inOrder)
	return p
}
