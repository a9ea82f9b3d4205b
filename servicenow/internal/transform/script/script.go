// Package script takes server-side JavaScript, and gives what it does and a text
// of it that is safe to ship. It allows rather than denies: each string, comment
// and pattern is masked, unless its place in the tree shows it to be a name.
package script

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"math"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// A script past any of these limits counts as one that does not parse.
const (
	mostBytes = 2 << 20
	// mostWords keeps the parser's time linear, as it searches a list for each variable.
	mostWords = 20_000
	// mostTokens bounds the memory of the tree, and mostDepth the stack of its walk.
	mostTokens = 600_000
	mostDepth  = 20_000
	// mostLines bounds the summary.
	mostLines = 200_000
)

// Scripts over largeBytes are parsed one at a time, as each may take much memory.
const largeBytes = 32 << 10

var parsingLarge sync.Mutex

// NoText stands for a script that does not parse.
const NoText = "[redacted: this script does not parse]"

// Each of these in a script that does not parse counts as one more place in which it does not.
var telltaleWords = regexp.MustCompile(`_has_role|_grmember|role_contains|locked_out|user_password|[Ee]val|Message|HTTP|GlideRecord`)

// Reader reads scripts. It is safe for concurrent use.
type Reader struct {
	// Key goes into each digest, so that nobody can test a guess at a masked string.
	Key []byte
	// Account is the collector's user name, or empty.
	Account string
}

// Summary is what has to be remembered of a script in order to tell how it changes.
// The zero value is that of no script. Its encoding is a part of the state format.
type Summary struct {
	Digest uint64 // of the whole text
	Does   Capabilities
	lines  []uint32 // a digest of each masked line
}

// Encode returns the digest, the number of capabilities, their counts and the lines.
func (s Summary) Encode() []byte {
	counts := bytes.TrimRight(s.Does[:], "\x00")
	b := binary.BigEndian.AppendUint64(nil, s.Digest)
	b = append(append(b, byte(len(counts))), counts...)
	for _, line := range s.lines {
		b = binary.BigEndian.AppendUint32(b, line)
	}
	return b
}

// Decode takes what Encode has returned, or nil.
func Decode(b []byte) (s Summary) {
	if b == nil {
		return s
	}
	s.Digest = binary.BigEndian.Uint64(b)
	counts := int(b[8])
	copy(s.Does[:], b[9:9+counts])
	for line := range slices.Chunk(b[9+counts:], 4) {
		s.lines = append(s.lines, binary.BigEndian.Uint32(line))
	}
	return s
}

// Read returns a script's summary, and the masked lines that an earlier version lacks.
func (r Reader) Read(source []byte, earlier Summary) (summary Summary, text string) {
	if len(source) == 0 {
		return Summary{}, ""
	}
	summary.Digest = r.digest(source)
	var lines [][]byte
	if summary.Digest == earlier.Digest {
		summary = earlier
	} else if masked, does, parses := r.parse(source); parses {
		summary.Does, lines = does, bytes.Split(masked, []byte("\n"))
		for _, line := range lines {
			summary.lines = append(summary.lines, uint32(r.digest(bytes.TrimSpace(line))))
		}
	} else {
		summary.Does = earlier.Does // So that mending a typo makes no capability new.
		summary.Does[DoesNotParse] = uint8(min(1+len(telltaleWords.FindAllIndex(source, math.MaxUint8)), math.MaxUint8))
	}
	if summary.Does.Has(DoesNotParse) {
		return summary, NoText
	}
	return summary, changedLines(lines, summary.lines, earlier.lines)
}

// Does returns what a script does, without the cost of its text.
func (r Reader) Does(source []byte) (does Capabilities) {
	_, does, parses := r.parse(source)
	if !parses {
		does = Capabilities{DoesNotParse: 1}
	}
	return does
}

func (r Reader) digest(text []byte) uint64 {
	sum := sha256.Sum256(slices.Concat(r.Key, text))
	return binary.BigEndian.Uint64(sum[:])
}

func (r Reader) parse(source []byte) (masked []byte, does Capabilities, parses bool) {
	if isTooLarge(source) {
		return nil, does, false
	}
	if len(source) > largeBytes {
		parsingLarge.Lock()
		defer parsingLarge.Unlock()
	}
	// The parser and the lexer must share one buffer, as tokens are known by their addresses. Each puts a zero byte after its end.
	source = append(make([]byte, 0, len(source)+1), source...)
	tree, err := js.Parse(parse.NewInputBytes(source), js.Options{Inline: true})
	if err != nil {
		return nil, does, false
	}
	found := study(tree, r.Account)
	if found.isTooDeep {
		return nil, does, false
	}
	masked, parses = r.mask(source, found.places)
	return masked, found.capabilities(), parses
}

func isTooLarge(source []byte) bool {
	return len(source) > mostBytes || countLines(source) > mostLines || distinctWords(source) > mostWords || countTokens(source) > mostTokens
}

func countLines(source []byte) int {
	newlines, returns := bytes.Count(source, []byte("\n")), bytes.Count(source, []byte("\r"))
	return newlines + returns - bytes.Count(source, []byte("\r\n"))
}

// countTokens counts words and signs, in strings and comments too, as only the parser can tell where those are.
func countTokens(source []byte) (tokens int) {
	if len(source) <= mostTokens {
		return 0
	}
	isInWord := false
	for _, c := range source {
		isOfWord := isWordByte(c) || c >= utf8.RuneSelf
		if c > ' ' && (!isOfWord || !isInWord) {
			tokens++
		}
		isInWord = isOfWord
	}
	return tokens
}

var wordSeed = maphash.MakeSeed()

func distinctWords(source []byte) int {
	if len(source) < 2*mostWords {
		return 0
	}
	words := map[uint64]struct{}{}
	for word := range bytes.FieldsFuncSeq(source, func(c rune) bool { return c < 0x80 && !isWordByte(byte(c)) }) {
		if word[0] > '9' || word[0] == '$' {
			words[maphash.Bytes(wordSeed, word)] = struct{}{}
		}
	}
	return len(words)
}

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c == '\\'
}

// changedLines returns the lines that are new or have moved, and a note for each run of the others.
func changedLines(lines [][]byte, now, earlier []uint32) string {
	const mostShipped = 64 << 10
	isNew := newLines(now, earlier)
	var text []byte
	for i := 0; i < len(now); {
		from := i
		switch {
		case !isNew[i]:
			for i < len(now) && !isNew[i] {
				i++
			}
			text = fmt.Appendf(text, "[lines %d to %d as before]\n", from+1, i)
		case len(text)+len(lines[i]) > mostShipped:
			text, i = fmt.Appendf(text, "[lines %d to %d left out]\n", from+1, len(now)), len(now)
		default:
			text = append(append(text, lines[i]...), '\n')
			i++
		}
	}
	if fewer := len(earlier) - len(now); fewer > 0 {
		text = fmt.Appendf(text, "[%d fewer than before]", fewer)
	}
	return string(bytes.TrimSuffix(text, []byte("\n")))
}

// newLines marks, in linear time, the lines that cannot be matched in order with earlier ones.
func newLines(now, earlier []uint32) []bool {
	isNew := make([]bool, len(now))
	for len(now) > 0 && len(earlier) > 0 && now[len(now)-1] == earlier[len(earlier)-1] {
		now, earlier = now[:len(now)-1], earlier[:len(earlier)-1]
	}
	places, times := map[uint32][]int{}, map[uint32]int{}
	for i, line := range earlier {
		places[line] = append(places[line], i)
	}
	for _, line := range now {
		times[line]++
	}
	next := 0
	for i, line := range now {
		switch {
		case next < len(earlier) && earlier[next] == line:
			next++
		case len(places[line]) == 1 && times[line] == 1 && places[line][0] > next: // A line such as "}" is too common to skip ahead to.
			next = places[line][0] + 1
		default:
			isNew[i] = true
		}
	}
	return isNew
}
