package hunt

import (
	"context"
	"io"
)

// aheadReader reads a source in the background, a few blocks ahead of its user.
// It fails when its context ends, even while a pipe has nothing to give.
type aheadReader struct {
	ended      <-chan struct{}
	stop       func()
	full, free chan block
	current    block
	read       int // of the current block
}

type block struct {
	data []byte
	err  error // that follows the data
}

// readAhead returns a reader that must be closed.
func readAhead(ctx context.Context, source io.Reader) io.ReadCloser {
	const blocks, blockSize = 4, 128 << 10
	ctx, stop := context.WithCancel(ctx)
	r := &aheadReader{ended: ctx.Done(), stop: stop, full: make(chan block, blocks), free: make(chan block, blocks)}
	for range blocks {
		r.free <- block{data: make([]byte, blockSize)}
	}
	go r.fill(source)
	return r
}

func (r *aheadReader) fill(source io.Reader) {
	for {
		select {
		case <-r.ended:
			return
		case b := <-r.free:
			length, err := source.Read(b.data[:cap(b.data)])
			r.full <- block{data: b.data[:length], err: err}
			if err != nil {
				return
			}
		}
	}
}

func (r *aheadReader) Read(p []byte) (int, error) {
	for r.read == len(r.current.data) {
		if r.current.err != nil {
			return 0, r.current.err
		}
		if r.current.data != nil {
			r.free <- r.current
		}
		r.current, r.read = r.next(), 0
	}
	n := copy(p, r.current.data[r.read:])
	r.read += n
	return n, nil
}

func (r *aheadReader) next() block {
	select {
	case b := <-r.full:
		return b
	case <-r.ended:
		return block{err: errInterrupted}
	}
}

func (r *aheadReader) Close() error {
	r.stop()
	return nil
}
