package systemd

import (
	"regexp"
	"strings"
)

// An EnvironmentFile is read here by systemd's own rules. The libraries for .env files expand $ or
// cut a value at #, which would spoil a password, and a few wrong passwords lock the account.

const (
	blanks = `[ \t]*`
	// A quote that is never closed takes the rest of the file.
	singleQuoted = `'[^']*(?:'|\z)`
	doubleQuoted = `"(?:[^"\\]|\\.)*(?:"|\z)`
	quotedParts  = `(?:` + blanks + `(?:` + singleQuoted + `|` + doubleQuoted + `))*`
	// Once a value has had a bare character, a quote is a character like any other. Blanks at its end do not count.
	barePart = `(?:` + blanks + `(?:[^\\\r\n \t]|\\.))*`
)

var (
	assignment = regexp.MustCompile(`(?ms)(?:^|\r)` + blanks + `([A-Za-z_]\w*)` + blanks + `=` +
		`(` + quotedParts + `)` + blanks + `(` + barePart + `)`)
	quotedPart = regexp.MustCompile(`(?s)` + singleQuoted + `|` + doubleQuoted)

	// A backslash before a line break joins two lines. Before another character, it leaves that character.
	bareEscape = regexp.MustCompile(`\\(?:[\r\n]|(.))`)
	// Within double quotes, only a few characters can be escaped.
	unescapeQuoted = strings.NewReplacer("\\\n", "", `\"`, `"`, `\\`, `\`, "\\`", "`", `\$`, `$`)
)

// parseEnvironment returns the variables of an EnvironmentFile. Like systemd, it passes over any other line.
func parseEnvironment(text string) map[string]string {
	variables := map[string]string{}
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		name, quoted, bare := match[1], match[2], match[3]
		var value strings.Builder
		for _, part := range quotedPart.FindAllString(quoted, -1) {
			quote := part[:1]
			inner := strings.TrimSuffix(part[1:], quote)
			if quote == `"` {
				inner = unescapeQuoted.Replace(inner)
			}
			value.WriteString(inner)
		}
		value.WriteString(bareEscape.ReplaceAllString(bare, "$1"))
		variables[name] = value.String()
	}
	return variables
}
