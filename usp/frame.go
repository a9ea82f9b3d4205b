package usp

import (
	cryptorand "crypto/rand"
	"encoding/binary"
	"math"
	"math/rand/v2"
)

// framer writes data messages as WebSocket frames (RFC 6455, section 5.2). The
// library sees to all other frames, but its locks cost a sixth of a record's CPU.
type framer struct {
	keys *rand.ChaCha8 // a mask must not be predictable
}

func newFramer() framer {
	var seed [32]byte
	_, _ = cryptorand.Read(seed[:]) // It never fails.
	return framer{rand.NewChaCha8(seed)}
}

// appendFrame appends a message as one masked, binary frame.
func (f framer) appendFrame(b, message []byte) []byte {
	const finalBinary, masked, length16, length64 = 0x82, 0x80, 126, 127
	switch n := len(message); {
	case n < length16:
		b = append(b, finalBinary, masked|byte(n))
	case n <= math.MaxUint16:
		b = binary.BigEndian.AppendUint16(append(b, finalBinary, masked|length16), uint16(n))
	default:
		b = binary.BigEndian.AppendUint64(append(b, finalBinary, masked|length64), uint64(n))
	}
	key := uint32(f.keys.Uint64())
	b = append(binary.LittleEndian.AppendUint32(b, key), message...)

	rest, mask := b[len(b)-len(message):], uint64(key)<<32|uint64(key)
	for ; len(rest) >= 8; rest = rest[8:] {
		binary.LittleEndian.PutUint64(rest, binary.LittleEndian.Uint64(rest)^mask)
	}
	for i := range rest {
		rest[i] ^= byte(mask >> (8 * i))
	}
	return b
}
