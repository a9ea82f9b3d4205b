// Package script takes server-side JavaScript, and gives what it does and a text
// of it that is safe to ship. It allows rather than denies: each string, comment
// and pattern is masked, unless its place in the tree shows it to be a name.
package script

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"regexp"
	"slices"
	"sync"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// Scripts over largeBytes are parsed one at a time, as each may take much memory.
const largeBytes = 32 << 10

var parsingLarge sync.Mutex

// NoText stands for a script that does not parse.
const NoText = "[redacted: this script does not parse]"

// signatureWords hint at what a script does where it cannot be parsed.
// Each counts as one more place in which it does not parse, so that adding one is news.
var signatureWords = regexp.MustCompile(
	`_has_role|_grmember|role_contains|locked_out|user_password|[Ee]val|Message|HTTP|GlideRecord`)

// Reader reads scripts. It is safe for concurrent use.
type Reader struct {
	// Key goes into each digest, so that nobody can test a guess at a masked string.
	Key []byte
	// Account is the collector's user name, or empty.
	Account string
}

// Read returns a script's summary, and the masked lines that an earlier version lacks.
func (r Reader) Read(source []byte, earlier Summary) (summary Summary, text string) {
	if len(source) == 0 {
		return Summary{}, ""
	}
	var lines [][]byte
	if digest := r.digest(source); digest == earlier.Digest {
		summary = earlier
	} else {
		summary, lines = r.summarize(source, earlier)
		summary.Digest = digest
	}
	if summary.Does.Has(DoesNotParse) {
		return summary, NoText
	}
	return summary, changedLines(lines, summary.lines, earlier.lines)
}

// summarize returns a script's summary, without its Digest, and its masked lines.
func (r Reader) summarize(source []byte, earlier Summary) (summary Summary, lines [][]byte) {
	masked, does, parses := r.parse(source)
	if !parses {
		summary.Does = earlier.Does // So that mending a typo makes no capability new.
		hints := len(signatureWords.FindAllIndex(source, maxPlaces))
		summary.Does[DoesNotParse] = uint8(min(1+hints, maxPlaces))
		return summary, nil
	}

	summary.Does = does
	lines = bytes.Split(masked, []byte("\n"))
	for _, line := range lines {
		digest := r.digest(bytes.TrimSpace(line))
		summary.lines = append(summary.lines, uint32(digest))
	}
	return summary, lines
}

// Does returns what a script does, without the cost of comparing its lines.
func (r Reader) Does(source []byte) Capabilities {
	_, does, parses := r.parse(source)
	if !parses {
		return Capabilities{DoesNotParse: 1}
	}
	return does
}

func (r Reader) digest(text []byte) uint64 {
	sum := sha256.Sum256(slices.Concat(r.Key, text))
	return binary.BigEndian.Uint64(sum[:])
}

// parse returns a script with its secrets masked, and what it does.
func (r Reader) parse(source []byte) (masked []byte, does Capabilities, parses bool) {
	if isTooLarge(source) {
		return nil, does, false
	}
	if len(source) > largeBytes {
		parsingLarge.Lock()
		defer parsingLarge.Unlock()
	}
	// The parser and the lexer must share one buffer, as tokens are known by their addresses.
	// Each puts a zero byte after its end, and would copy a buffer that had no room for that.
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
