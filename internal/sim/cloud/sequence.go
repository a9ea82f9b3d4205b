package cloud

import "fmt"

// remembered is how many of a stream's latest messages a replay is compared with.
const remembered = 1 << 14

// stream is the numbering of one instance_id, over all its connections.
type stream struct {
	acked     uint64 // highest ack sent, which the client may not have seen
	seenAcked uint64 // highest ack that the client has shown it saw
	checksums map[uint64]uint32
}

// sequence checks the numbering on one connection. The cloud's lock guards it.
//
// It reports only what no correct client could do. Frames cross in flight, so
// it assumes that every ack and every wider window arrived at once, and that a
// narrower window is still on its way.
type sequence struct {
	*stream
	last   uint64
	widest uint64
}

func (c *Cloud) newSequenceLocked(instanceID string) sequence {
	if c.streams[instanceID] == nil {
		c.streams[instanceID] = &stream{checksums: map[uint64]uint32{}}
	}
	return sequence{stream: c.streams[instanceID], widest: 1}
}

func (s *sequence) sent(frame control) {
	switch frame.Verb {
	case "ack":
		s.acked = max(s.acked, frame.Seq)
	case "fl":
		s.widest = max(s.widest, frame.Window)
	}
}

func (s *sequence) received(m message) error {
	err := s.check(m)
	if s.last == 0 {
		s.seenAcked = max(s.seenAcked, m.Seq-1)
	}
	if m.Seq > s.widest {
		s.seenAcked = max(s.seenAcked, m.Seq-s.widest)
	}
	s.last = m.Seq
	s.checksums[m.Seq] = m.checksum
	delete(s.checksums, m.Seq-remembered)
	return err
}

func (s *sequence) check(m message) error {
	checksum, replayed := s.checksums[m.Seq]
	first := s.last == 0
	switch {
	case first && m.Seq > s.acked+1:
		return fmt.Errorf("connection starts at %d, but %d was never acked", m.Seq, s.acked+1)
	case first && m.Seq <= s.seenAcked:
		return fmt.Errorf("numbering restarts at %d under the same instance_id", m.Seq)
	case !first && m.Seq != s.last+1:
		return fmt.Errorf("%d follows %d", m.Seq, s.last)
	case replayed && checksum != m.checksum:
		return fmt.Errorf("%d is reused for another payload", m.Seq)
	case m.Seq > s.acked && m.Seq-s.acked > s.widest:
		return fmt.Errorf("%d overruns a window of %d with %d acked", m.Seq, s.widest, s.acked)
	}
	return nil
}
