package transform

import (
	"bytes"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file tells which names in a text are those of credentials.

// secretStems are the markers of pairs. Each secret name has one.
var secretStems = []string{
	"pass", "pwd", "secret", "token", "key", "authorization", "cookie", "sess", "secure", "signature",
	"sysparm_ck", "g_ck", "samlresponse", "assertion", "verifier", "kennwort", "wachtwoord", "senha", "contrase",
}

const longestName = 64

// inPairName has the two bytes of ñ too.
var inPairName = setOf(lettersAndDigits + "_.-ñ")

// nameClass says how a name's value is judged.
type nameClass int

const (
	ordinaryName nameClass = iota
	passwordName           // Its value may be any word.
	doubtfulName           // It is also a heading, so its value must look like a password.
	everydayName           // It is mostly an ordinary word, so its value must be unmistakable.
	tokenName
	authorizationName
	cookieName
	sessionName
)

func (c nameClass) kind() kinds {
	switch c {
	case passwordName, doubtfulName, everydayName:
		return passwordKind
	case authorizationName:
		return authorizationKind
	case cookieName, sessionName:
		return sessionKind
	default:
		return tokenKind
	}
}

// nameAround widens some letters to the whole name that they are in.
func (s *scan) nameAround(start, end int) span {
	earliest := max(0, start-longestName)
	for start > earliest && inPairName[s.text[start-1]] {
		start--
	}
	end += inPairName.span(s.ahead(end, longestName))
	return span{start, end}
}

// wordBefore returns the word that a space parts from a name, in lower case.
func (s *scan) wordBefore(name span) string {
	before, isApart := bytes.CutSuffix(s.behind(name.start, longestName), []byte(" "))
	if !isApart {
		return ""
	}
	start := len(before)
	for start > 0 && inPlainName[before[start-1]] {
		start--
	}
	return strings.ToLower(string(before[start:]))
}

var (
	// aboutPasswords are the words after which "password:" is more often a heading than a label,
	// as in "Reset password: jsmith".
	aboutPasswords = []string{
		"reset", "forgot", "forgotten", "lost", "change", "expired", "invalid", "wrong", "incorrect", "bad",
	}
	// aboutTokens are the words after which "token:" or "secret:" is no credential.
	aboutTokens = []string{"unexpected", "illegal", "hardware", "top", "trade"}
	// pagingTokens end the names of places in a list.
	pagingTokens = []string{"pagetoken", "continuationtoken", "nexttoken", "skiptoken", "deltatoken"}
)

// classOf tells how the value of a name is to be judged.
func (s *scan) classOf(name span) nameClass {
	var buffer [2 * longestName]byte
	written := name.of(s.text)
	plain := withoutQualifier(appendPlainName(buffer[:0], written))
	switch string(plain) {
	case "key": // as in "API key"
		plain = append(append(buffer[:0], s.wordBefore(name)...), "key"...)
	case "passe":
		plain = []byte("motdepasse")
	case "nopasswd": // of sudo
		return ordinaryName
	}

	switch {
	case string(plain) == "passwd" && bytes.HasSuffix(s.behind(name.start, 1), []byte("/")):
		return ordinaryName // It is a file.
	case hasEnding(plain, catalog.PasswordEndings) && slices.Contains(aboutPasswords, s.wordBefore(name)):
		return doubtfulName
	case hasEnding(plain, catalog.PasswordEndings):
		return passwordName
	case hasEnding(plain, []string{"pass"}):
		return s.classOfPass(name, plain)
	case hasEnding(plain, []string{"authorization"}):
		return authorizationName
	case hasEnding(plain, []string{"cookie", "cookies"}):
		return cookieName
	case hasEnding(plain, []string{"session", "sessionid", "sessid", "sessionstore"}):
		return sessionName
	case hasEnding(plain, []string{"signature"}) && !hasEnding(plain, catalog.SecretTextEndings):
		return ordinaryName // readSignature finds those of URLs.
	case hasEnding(plain, pagingTokens):
		return ordinaryName
	case isSecretName(plain), hasEnding(plain, catalog.SecretTextEndings):
		if !slices.Contains(aboutTokens, s.wordBefore(name)) {
			return tokenName
		}
	}
	return ordinaryName
}

// withoutQualifier takes a plain name such as dbpasswordprod, and returns dbpassword.
func withoutQualifier(plain []byte) []byte {
	for _, qualifier := range catalog.SecretQualifiers {
		if start := len(plain) - len(qualifier); start > 0 && string(plain[start:]) == qualifier {
			return plain[:start]
		}
	}
	return plain
}

// classOfPass is classOf for a name that ends in "pass".
func (s *scan) classOfPass(name span, plain []byte) nameClass {
	isOfEnvironment := bytes.HasSuffix(name.of(s.text), []byte("_PASS")) && hasAnyPrefix(s.text[name.end:], "=")
	switch {
	case hasEnding(plain, []string{"bypass", "compass", "surpass", "lastpass", "keepass"}):
		return ordinaryName
	case string(plain) == "pass" && s.wordBefore(name) != "": // as in "boarding pass"
		return everydayName
	case isOfEnvironment:
		return passwordName
	}
	return doubtfulName
}
