package activity

import (
	"regexp"
	"strings"
)

// SecretWord is a kind of secret that someone may search for. Its name ships, and what was typed does not.
type SecretWord struct {
	Name string
	// IsTelling means that hardly any honest work looks for it.
	IsTelling bool

	pattern *regexp.Regexp
}

func secretWord(name, pattern string) SecretWord {
	return SecretWord{Name: name, pattern: regexp.MustCompile(pattern)}
}

func tellingWord(name, pattern string) SecretWord {
	word := secretWord(name, pattern)
	word.IsTelling = true
	return word
}

// secretWords match text in lower case.
var secretWords = []SecretWord{
	secretWord("passwords", `passw|pwd|passphrase`),
	secretWord("secrets", `secret([^a]|$)`),
	secretWord("tokens", `token|bearer|jwt`),
	secretWord("credentials", `credential|creds`),
	secretWord("API keys", `(api|access|secret|license)[ _-]?key`),
	secretWord("service accounts", `service[ _-]account|svc[._-]`),
	secretWord("administrators' logins", `(domain|local|root|admin)[ _-](admin|login|account)|break[ ._-]?glass`),
	secretWord("remote access", `vpn[ _-](config|profile|key)|\.ovpn|\bssh\b`),
	secretWord("recovery codes", `(recovery|backup)[ _-](code|key)`),
	secretWord("vaults", `vault|keepass|\.kdbx|cyberark`),
	tellingWord("keys of cloud services", `\b(akia|asia[a-z0-9]|aiza|ghp_|glpat-|xox[abp]|sk_live)|aws_|snowflakecomputing`),
	tellingWord("private keys", `private[ _-]key|begin (rsa|openssh)|id_rsa|\.(pem|pfx|p12|ppk)\b`),
	tellingWord("connection strings", `connection[ _-]?string|jdbc:|(mongodb|postgres|mysql)://|\.env\b`),
	tellingWord("browsers' recordings", `\.har\b`),
}

var (
	// searchMarks are in every text that searchTerm matches. They are much quicker to test.
	searchMarks = []string{"QUERY", "LIKE", "CONTAINS", "ENDSWITH", "search"}
	// searchTerm finds what a list, the Table API or a global search looks for.
	searchTerm = regexp.MustCompile(
		`(?:TEXTQUERY321=|IR_(?:AND_)?(?:OR_)?QUERY=|LIKE|CONTAINS|ENDSWITH|sysparm_search=|search-term/)([^^&]+)`)
)

// knowledgeTable holds the articles in which people look up how to reset a password.
const knowledgeTable = "kb_knowledge"

// SecretWords returns the kinds of secret that a request searches a table for. The URL must still have its values.
func (u URL) SecretWords(table string) (found []SecretWord) {
	const layers = 2 // The framed pages escape a list's URL once more.
	text := Unescaped(string(u), layers)
	if firstIn(text, searchMarks) == "" {
		return nil
	}
	var terms []string
	for _, match := range searchTerm.FindAllStringSubmatch(text, -1) {
		terms = append(terms, strings.ToLower(match[1]))
	}
	if len(terms) == 0 {
		return nil
	}

	searched := strings.Join(terms, "\n")
	for _, word := range secretWords {
		if (word.IsTelling || table != knowledgeTable) && word.pattern.MatchString(searched) {
			found = append(found, word)
		}
	}
	return found
}
