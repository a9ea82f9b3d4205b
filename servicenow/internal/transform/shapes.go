package transform

import (
	"bytes"
	"slices"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file finds credentials in any text by their shape. One pass looks for markers, which are
// the first letters of a secret name or of a well-known token. Each marker then reads what is around it.

// kinds is a set of the kinds of credential that _secrets lists.
type kinds uint8

const (
	authorizationKind kinds = 1 << iota
	passwordKind
	privateKeyKind
	sessionKind
	signatureKind
	tokenKind // also API keys, client secrets and OAuth codes
)

var kindNames = []string{"authorization", "password", "private_key", "session", "signature", "token"}

func (k kinds) names() (names []string) {
	for i, name := range kindNames {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// scan is one pass over a text.
type scan struct {
	text []byte
	// isURL means that its named parameters are found by secretParameters.
	isURL bool

	spans []span
	kinds kinds
	// hasSecretMember means that a secret name stands in quotes, as in JSON.
	hasSecretMember bool
	// commandEnds has how far the text has been read for each command, by its letters.
	commandEnds map[string]int
	// lastPassword is the last password that a command was given.
	lastPassword span
}

// add notes a credential, and returns where it ends.
func (s *scan) add(value span, kind kinds) (end int) {
	if !isBlankOrSwitch(value.of(s.text)) {
		s.spans = append(s.spans, value)
		s.kinds |= kind
	}
	return value.end
}

// marker is some letters near which a credential may be.
type marker struct {
	letters string
	isExact bool // their case counts; otherwise they are written in lower case
	// read looks around the letters. It returns how far it has read, or 0 if the pass should skip nothing.
	read func(s *scan, letters span) (next int)
}

func (m marker) isAt(text []byte) bool {
	if len(text) < len(m.letters) {
		return false
	}
	if m.isExact {
		return string(text[:len(m.letters)]) == m.letters
	}
	return hasPrefixInAnyCase(text, m.letters)
}

func hasPrefixInAnyCase(text []byte, lower string) bool {
	if len(text) < len(lower) {
		return false
	}
	for i := range len(lower) {
		if text[i]|lowerCaseBit != lower[i]|lowerCaseBit {
			return false
		}
	}
	return true
}

func allMarkers() []marker {
	markers := []marker{
		{letters: "bearer ", read: (*scan).readBearer},
		{letters: "bearer%20", read: (*scan).readBearer},
		{letters: "basic ", read: (*scan).readBasic},
		{letters: `"auth": "`, isExact: true, read: (*scan).readBasic}, // of Docker
		{letters: `"auth":"`, isExact: true, read: (*scan).readBasic},
		{letters: "pw:", read: (*scan).readShortLabel},
		{letters: "pw=", read: (*scan).readShortLabel},
		{letters: "code=", isExact: true, read: (*scan).readOAuthCode},
		{letters: "code%3d", read: (*scan).readOAuthCode},
		{letters: "key=", isExact: true, read: (*scan).readVagueParameter},
		{letters: "auth=", isExact: true, read: (*scan).readVagueParameter},
		{letters: "signature=", read: (*scan).readSignature},
		{letters: "sig=", isExact: true, read: (*scan).readSignature},
		{letters: " txid=", isExact: true, read: (*scan).readSessionBeforeTxid},
		{letters: "eyJ", isExact: true, read: (*scan).readJWT},
		{letters: "PRIVATE KEY", isExact: true, read: (*scan).readPrivateKey},
		{letters: "Private-Lines:", isExact: true, read: (*scan).readPuTTYKey},
		{letters: "LS0tLS1CRUdJTi", isExact: true, read: (*scan).readEncodedKey},
	}
	for _, c := range commands {
		markers = append(markers, marker{letters: c.letters, read: c.read})
	}
	for _, label := range catalog.ForeignPasswordLabels {
		markers = append(markers, marker{letters: label, isExact: true, read: (*scan).readForeignLabel})
	}
	for _, prefix := range catalog.TokenPrefixes {
		read := func(s *scan, letters span) int { return s.readToken(letters, prefix) }
		markers = append(markers, marker{letters: prefix.Text, isExact: true, read: read})
	}
	for _, path := range catalog.WebhookPaths {
		markers = append(markers, marker{letters: path, isExact: true, read: (*scan).readWebhook})
	}
	for _, stem := range secretStems {
		markers = append(markers, marker{letters: stem, read: (*scan).readPair})
	}
	return markers
}

// markerIndex finds the markers that may begin with three bytes.
type markerIndex struct {
	groupOf [1 << (gramLength * letterBits)]uint8 // by gramAt; 0 for none
	groups  [][]marker
}

// gramLength is the bytes by which markers are indexed.
const gramLength = 3

// gramAt packs the first three bytes of a text into a number, which is the same for letters of either case.
func gramAt(text []byte) int {
	return int(text[0]&letterMask)<<(2*letterBits) | int(text[1]&letterMask)<<letterBits | int(text[2]&letterMask)
}

var markers = indexOf(allMarkers())

func indexOf(all []marker) *markerIndex {
	index := &markerIndex{groups: [][]marker{nil}}
	for _, m := range all {
		group := &index.groupOf[gramAt([]byte(m.letters))]
		if *group == 0 {
			*group = uint8(len(index.groups))
			index.groups = append(index.groups, nil)
		}
		index.groups[*group] = append(index.groups[*group], m)
	}
	return index
}

// next returns where the first marker is from some place on, and the group that it is in. That is nil if there is none.
func (index *markerIndex) next(text []byte, from int) (at int, group []marker) {
	if len(text)-from < gramLength {
		return 0, nil
	}
	gram := int(text[from]&letterMask)<<letterBits | int(text[from+1]&letterMask)
	for i, c := range text[from+2:] {
		gram = (gram<<letterBits | int(c&letterMask)) & (len(index.groupOf) - 1)
		if index.groupOf[gram] == 0 {
			continue
		}
		at, group = from+i, index.groups[index.groupOf[gram]]
		for _, m := range group {
			if m.isAt(text[at:]) {
				return at, group
			}
		}
	}
	return 0, nil
}

// hasMarker is much quicker than secretShapes, and true wherever that finds something.
func hasMarker(text []byte) bool {
	_, group := markers.next(text, 0)
	return group != nil
}

// secretShapes returns the credentials that their shapes give away, and their kinds.
func secretShapes(text []byte, isURL bool) ([]span, kinds) {
	at, group := markers.next(text, 0)
	if group == nil {
		return nil, 0
	}
	s := &scan{text: text, isURL: isURL}
	for group != nil && len(s.spans) < maxSpans {
		next := at + 1
		for _, m := range group {
			if m.isAt(text[at:]) {
				next = max(next, m.read(s, span{at, at + len(m.letters)}))
			}
		}
		at, group = markers.next(text, next)
	}
	if s.hasSecretMember {
		s.readJSON()
	}
	return s.spans, s.kinds
}

// readJSON finds what pairs do not: all that lies beneath a secret member, and a value whose name is beside it.
func (s *scan) readJSON() {
	start := bytes.Index(s.text, []byte("{"))
	if start < 0 {
		return
	}
	if start > 0 && s.text[start-1] == '[' {
		start--
	}
	slices.SortFunc(s.spans, byStart)
	known := len(s.spans)
	for _, value := range secretsInJSON(s.text[start:]) {
		value = value.movedBy(start)
		isMasked := bytes.Contains(value.of(s.text), []byte(RedactedStart))
		if !isMasked && !isPlaceholder(value.of(s.text)) && !s.holdsKnown(value, known) {
			s.add(value, kindBefore(s.text, value.start))
		}
	}
}

// holdsKnown reports whether a value ends with a credential that is known, as "Bearer …" does with its token.
// Those are the first spans, which are in order.
func (s *scan) holdsKnown(value span, known int) bool {
	i, _ := slices.BinarySearchFunc(s.spans[:known], value, byStart)
	return i < known && s.spans[i].start < value.end && s.spans[i].end == value.end
}

// kindBefore tells a credential's kind by the name that stands before it.
func kindBefore(text []byte, at int) kinds {
	const lookBack = 40
	before := text[max(0, at-lookBack):at]
	name := appendPlainName(nil, before)
	isAfterUserInURL := bytes.HasSuffix(before, []byte(":")) && !bytes.HasSuffix(before, []byte(`":`))
	switch {
	case hasEnding(name, []string{"sig", "signature"}):
		return signatureKind
	case hasEnding(name, []string{"sessionid", "cookie"}):
		return sessionKind
	case hasEnding(name, []string{"authorization"}):
		return authorizationKind
	case hasEnding(name, catalog.SecretEndings) && !hasEnding(name, catalog.PasswordEndings):
		return tokenKind
	case bytes.Contains(name, []byte("passw")), hasEnding(name, catalog.PasswordEndings):
		return passwordKind
	case isAfterUserInURL:
		return passwordKind
	}
	return tokenKind
}
