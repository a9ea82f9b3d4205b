package transform

import (
	"bytes"
	"encoding/base64"
	"slices"
	"unicode/utf8"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file reads the credentials that need no secret name beside them. Each function is the read of a marker.

var (
	inToken       = setOf(lettersAndDigits + "_-.")
	inBearerToken = setOf(lettersAndDigits + "_-.~+/=|:!%")
	inBase64      = setOf(lettersAndDigits + "+/=")
	inURLValue    = setOf(lettersAndDigits + "_-.~+/=%!*$@,")
)

// takeWhile returns the bytes from a place on that are in a set, without the full stop of a sentence.
func (s *scan) takeWhile(from int, set *byteSet) span {
	run := s.text[from:]
	run = bytes.TrimRight(run[:set.span(run)], ".,:")
	return span{from, from + len(run)}
}

// nearEnd returns where a pass goes on after a run that is no credential.
// Only the end of the run is read twice, as that may be a secret name.
func (s span) nearEnd() int { return max(s.start, s.end-longestName) }

// startsWord reports whether no letter or digit comes just before a place,
// other than that of an escape such as %20 or \n.
func (s *scan) startsWord(at int) bool {
	if at == 0 || !inPlainName[s.text[at-1]] {
		return true
	}
	isAfterBackslash := at >= 2 && s.text[at-2] == '\\'
	isAfterPercent := at >= 3 && s.text[at-3] == '%'
	return isAfterBackslash || isAfterPercent
}

// ahead returns up to so many bytes from a place on.
func (s *scan) ahead(from, most int) []byte { return s.text[from:min(len(s.text), from+most)] }

// behind returns up to so many bytes before a place.
func (s *scan) behind(at, most int) []byte { return s.text[max(0, at-most):at] }

func (s *scan) readToken(letters span, prefix catalog.TokenPrefix) int {
	if !s.startsWord(letters.start) {
		return 0
	}
	rest := s.takeWhile(letters.end, &inToken)
	text := rest.of(s.text)
	if len(text) < prefix.MinLength {
		return 0
	}
	if isPlaceholder(text) || (prefix.IsCommon && (!looksGenerated(text) || isMadeOfWords(text))) {
		return rest.nearEnd()
	}
	return s.add(span{letters.start, rest.end}, tokenKind)
}

// readJWT reads a JSON Web Token. Its marker is {" in Base64.
func (s *scan) readJWT(letters span) int {
	const shortest = 30
	if !s.startsWord(letters.start) {
		return 0
	}
	token := s.takeWhile(letters.start, &inToken)
	if text := token.of(s.text); len(text) >= shortest && bytes.Count(text, []byte(".")) >= 2 {
		return s.add(token, tokenKind)
	}
	return token.end
}

func (s *scan) readWebhook(letters span) int {
	path := s.takeWhile(letters.end, &inURLValue)
	if looksRandom(bytes.ReplaceAll(path.of(s.text), []byte("/"), nil)) {
		s.add(path, tokenKind)
	}
	return path.end
}

func (s *scan) readBearer(letters span) int {
	const shortest = 8
	token := s.takeWhile(letters.end, &inBearerToken)
	text := token.of(s.text)
	isNameOfToken := isSecretName(text) && bytes.IndexByte(text, '-') < 0 // as in "Bearer access_token"
	isProse := isPlainWord(text) || hasPrefixInAnyCase(text, "token") || hasPrefixInAnyCase(text, "auth")
	if isNoun := s.text[letters.start] == 'b'; isNoun { // as in "the bearer bonds"
		isProse = isProse || !looksRandom(text)
	}
	if !s.startsWord(letters.start) || len(text) < shortest || isProse || isNameOfToken || isPlaceholder(text) {
		return token.nearEnd()
	}
	return s.add(token, authorizationKind)
}

// readBasic reads what follows "Basic", if that is a name, a colon and a password in Base64.
func (s *scan) readBasic(letters span) int {
	const shortest = 4
	token := s.takeWhile(letters.end, &inBase64)
	login, err := base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(token.of(s.text), "="))
	isText := utf8.Valid(login) && !bytes.ContainsFunc(login, func(c rune) bool { return c < ' ' })
	if err != nil || len(login) < shortest || !isText || !bytes.Contains(login, []byte(":")) {
		return 0
	}
	return s.add(token, authorizationKind)
}

// isParameter reports whether a name at some place is that of a URL's or a form's parameter.
func (s *scan) isParameter(at int) bool {
	before := s.behind(at, len(`\u0026`))
	for _, separator := range []string{"?", "&", "#", "&amp;", "%3F", "%3f", "%26", `\u0026`} {
		if bytes.HasSuffix(before, []byte(separator)) {
			return true
		}
	}
	return at == 0
}

// parameterValue returns the value after a marker that ends with an equals sign, which may be encoded.
func (s *scan) parameterValue(letters span) span {
	signWidth := len("%3D")
	if s.text[letters.end-1] == '=' {
		signWidth = 1
	}
	return span{letters.end, letters.end + valueLength(s.text[letters.end:], signWidth, '&', false)}
}

var oauthWords = []string{
	"oauth", "OAuth", "callback", "redirect_uri", "/redirect", "authoriz", "grant_type", "client_id", "signin", "oidc",
}

// readOAuthCode tells an authorization code from that of an error, a country or a product,
// by the rest of its URL or by its length.
func (s *scan) readOAuthCode(letters span) int {
	const (
		around           = 300
		shortestInOAuth  = 6
		shortestOfState  = 10
		shortestAnywhere = 20
	)
	if !s.isParameter(letters.start) {
		return 0
	}
	value := s.parameterValue(letters)
	code := value.of(s.text)
	url := s.text[max(0, letters.start-around):min(len(s.text), value.end+around)]
	mentions := func(word string) bool { return bytes.Contains(url, []byte(word)) }

	isCodeByShape := len(code) >= shortestAnywhere && looksGenerated(code) && !sysid.HasShape(code)
	isCode := isCodeByShape ||
		(len(code) >= shortestOfState && mentions("state=")) ||
		(len(code) >= shortestInOAuth && slices.ContainsFunc(oauthWords, mentions))
	if isCode && !isPlaceholder(code) {
		s.add(value, tokenKind)
	}
	return value.end
}

// readVagueParameter reads key= or auth=, which only a generated value shows to be a credential.
func (s *scan) readVagueParameter(letters span) int {
	if !s.isParameter(letters.start) {
		return 0
	}
	value := s.parameterValue(letters)
	text := value.of(s.text)
	if looksGenerated(text) && !sysid.HasShape(text) && !isMadeOfWords(text) && inURLValue.hasAll(text) {
		s.add(value, tokenKind)
	}
	return value.end
}

// readSignature reads sig=, X-Amz-Signature= and the like.
func (s *scan) readSignature(letters span) int {
	const shortest = 8
	name := s.nameAround(letters.start, letters.end-1)
	if !s.isParameter(name.start) && !s.isParameter(letters.start) {
		return 0
	}
	value := s.parameterValue(letters)
	if text := value.of(s.text); len(text) >= shortest && looksRandom(text) && !isPlaceholder(text) {
		s.add(value, signatureKind)
	}
	return value.end
}
