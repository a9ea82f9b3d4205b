package enrich

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
)

var (
	jellyTag = regexp.MustCompile(`(?i)<\s*(j2?|g2?):[a-z]`)
	// plainName matches a parameter of the page itself. A posted field's name has a dot, and it may honestly hold code.
	plainName = regexp.MustCompile(`^[\w-]{1,60}$`)
	// takesScripts matches the parameters in which lists, reports and lookups send scripts.
	takesScripts = regexp.MustCompile(`query|qual|filter|default|value|condition|collection|^script$` +
		`|^sysparm_(ck|goto_url|referring_url|record_list|stack)$`)
)

// inspectParameters says which published exploits a URL's parameters look like.
func inspectParameters(address string, isGuest bool) (note requestNote) {
	_, parameters, _ := strings.Cut(address, "?")
	if !strings.ContainsAny(parameters, "%:_") { // Each exploit has one of these.
		return note
	}

	namesSessions := false
	for parameter := range strings.SplitSeq(parameters, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		if strings.ContainsAny(parameter, "%+") {
			name, value = unescape(name), unescape(value)
		}
		if strings.Contains(value, "sys_user_session") || strings.Contains(value, "sys_user_token") {
			namesSessions = true
		}
		if !strings.Contains(value, ":") || !plainName.MatchString(name) {
			continue
		}
		// Someone who has signed in may honestly send code in some parameters. A guest may in none.
		if jellyTag.MatchString(value) && (isGuest || name != "script") {
			note.JellyIn = name
		}
		if isScript(value) && (isGuest || !takesScripts.MatchString(name)) {
			note.ScriptIn = name
		}
	}
	note.ReadsSessions = namesSessions && strings.Contains(unescape(address), "Processor")
	return note
}

// unescape also undoes escapes that were escaped again.
func unescape(text string) string {
	const maxLayers = 3
	return activity.Unescaped(text, maxLayers)
}

// isScript reports whether a value begins with "javascript:", in any case, and whatever blanks or slashes are mixed in.
func isScript(value string) bool {
	const longestPrefix = 64
	dropFiller := func(c rune) rune {
		if c <= ' ' || c == '/' || c == '\\' {
			return -1
		}
		return unicode.ToLower(c)
	}
	prefix := value[:min(len(value), longestPrefix)]
	return strings.HasPrefix(strings.Map(dropFiller, prefix), "javascript:")
}
