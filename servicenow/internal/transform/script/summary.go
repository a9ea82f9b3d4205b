package script

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Summary is what has to be remembered of a script in order to tell how it changes.
// The zero value is that of no script. Its encoding is a part of the state format.
type Summary struct {
	Digest uint64 // of the whole text
	Does   Capabilities
	lines  []uint32 // a digest of each masked line
}

// The sizes of the digests, in bytes.
const (
	digestSize     = 8
	lineDigestSize = 4
)

// Encode returns the digest, the number of counts, the count of each capability, and then the lines.
func (s Summary) Encode() []byte {
	counts := bytes.TrimRight(s.Does[:], "\x00")
	b := binary.BigEndian.AppendUint64(nil, s.Digest)
	b = append(b, byte(len(counts)))
	b = append(b, counts...)
	for _, line := range s.lines {
		b = binary.BigEndian.AppendUint32(b, line)
	}
	return b
}

// Decode undoes Encode. For nil it returns the summary of no script.
func Decode(b []byte) (s Summary) {
	if b == nil {
		return s
	}
	s.Digest = binary.BigEndian.Uint64(b)
	counts, rest := int(b[digestSize]), b[digestSize+1:]
	copy(s.Does[:], rest[:counts])
	for line := range slices.Chunk(rest[counts:], lineDigestSize) {
		s.lines = append(s.lines, binary.BigEndian.Uint32(line))
	}
	return s
}
