package transform

import (
	"bytes"
	"regexp"
)

// This file reads the passwords that commands, statements and calls take by their place.

// command is a marker, and a pattern for what follows it.
// The password is in the pattern's first group that matches.
type command struct {
	letters string
	// signature is a text that each match has. Looking for it spares most texts the pattern.
	signature string
	pattern   *regexp.Regexp
}

// The parts of the patterns.
const (
	options      = `^(?:[^\n|]|\\\r?\n)*?`
	quotedWord   = `\\?"([^"\\\n]+)\\?"|'([^'\n]+)'`
	argument     = `(?:` + quotedWord + `|([^\s"'-][^\s"']*))`
	loginInCurl  = `["']?[^\s:"']+["']?:["']?([^\s"']+)`
	lastArgument = `(?:` + quotedWord + `)\s*\)`
)

// userStatement follows CREATE USER or ALTER USER.
var userStatement = regexp.MustCompile(
	options + `(?i: identified (?:with \w+ )?by | password )(?:` + quotedWord + `|(\pL\w*\d\w*))`)

var commands = []command{{
	letters:   "curl",
	signature: " -",
	pattern:   regexp.MustCompile(options + ` (?:-[a-zA-Z]{0,4}u |-u|--user[ =])` + loginInCurl),
}, {
	letters:   "mysql",
	signature: "-u",
	pattern:   regexp.MustCompile(options + ` -p` + argument),
}, {
	letters:   "sshpass ",
	signature: "-p",
	pattern:   regexp.MustCompile(`^-p ?` + argument),
}, {
	letters:   "sqlcmd",
	signature: " -U",
	pattern:   regexp.MustCompile(options + ` -P ?` + argument),
}, {
	letters:   "ldapsearch",
	signature: " -D",
	pattern:   regexp.MustCompile(options + ` -w ?` + argument),
}, {
	letters:   "sqlplus ",
	signature: "/",
	pattern:   regexp.MustCompile(`^(?:-\w+ )*[^\s/@:]+/(?:([^\s@]+)@|(\S*\d\S*))`),
}, {
	letters:   "jdbc:oracle:",
	signature: "@",
	pattern:   regexp.MustCompile(`^\w+:[^\s/@:]+/([^\s@]+)@`),
}, {
	letters: "convertto-securestring ",
	pattern: regexp.MustCompile(`^(?:-\w+ )*(?:` + quotedWord + `)`),
}, {
	letters: "create user",
	pattern: userStatement,
}, {
	letters: "alter user",
	pattern: userStatement,
}, {
	letters:   "setbasicauth(",
	signature: ",",
	pattern:   regexp.MustCompile(`^[^,()\n]*,\s*` + lastArgument),
}, {
	letters: "password.setdisplayvalue(",
	pattern: regexp.MustCompile(`^\s*` + lastArgument),
}}

// read finds a command's password. It skips nothing, as a command may have other credentials before that.
func (c command) read(s *scan, letters span) int {
	rest := s.ahead(letters.end, longestLogin)
	wasRead := letters.start < s.commandEnds[c.letters]
	isInPassword := s.lastPassword.start <= letters.start && letters.start < s.lastPassword.end
	if wasRead || isInPassword || !bytes.Contains(rest, []byte(c.signature)) {
		return 0
	}
	if s.commandEnds == nil {
		s.commandEnds = map[string]int{}
	}
	const shortestStep = 60 // It bounds the work on a line that is full of markers.
	line, _, _ := bytes.Cut(s.ahead(letters.end, shortestStep), []byte("\n"))
	s.commandEnds[c.letters] = letters.end + len(line)

	password, isFound := firstGroupIn(c.pattern.FindSubmatchIndex(rest), 1)
	if !isFound {
		return 0
	}
	password = password.movedBy(letters.end)
	s.commandEnds[c.letters] = password.end
	s.lastPassword = password
	if text := password.of(s.text); !isPlaceholder(text) && !isVariable(text) {
		s.add(password, passwordKind)
	}
	return 0
}

// isVariable reports whether a text is a shell's variable, such as $PASSWORD.
func isVariable(text []byte) bool {
	return text[0] == '$' && identifier.Match(text) && !looksRandom(text[1:])
}
