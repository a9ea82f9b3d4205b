package tableapi

import (
	"encoding/base64"
	"html"
	"net/url"
	"strconv"
	"strings"
)

const (
	// Masking a secret shorter than this would garble the message, and so give it away.
	shortestSecret = 4
	// A gateway may itself cut what it echoes, so a start of this length counts as the secret.
	tellingStart = 12
)

// masker is the secrets that went with a request, to be hidden in an answer that echoes them.
type masker []string

func (m masker) mask(text string) string {
	hidden := make([]bool, len(text))
	for _, secret := range m {
		if len(secret) >= shortestSecret {
			for _, spelling := range spellings(secret) {
				markEchoes(hidden, text, spelling)
			}
		}
	}
	var masked strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			masked.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			masked.WriteString("********")
		}
	}
	return masked.String()
}

// spellings returns the forms in which a secret is sent, or in which a server quotes it.
func spellings(secret string) []string {
	quoted := strconv.Quote(secret)
	quoted = quoted[1 : len(quoted)-1]
	encoded := base64.StdEncoding.EncodeToString([]byte(secret))
	return []string{
		secret, url.QueryEscape(secret), url.PathEscape(secret), html.EscapeString(secret),
		quoted, strings.ReplaceAll(quoted, "/", `\/`),
		encoded, url.QueryEscape(encoded), strings.ReplaceAll(encoded, "/", `\/`),
	}
}

// markEchoes marks each part of text that is the secret, or a telling start of it.
func markEchoes(hidden []bool, text, secret string) {
	start := secret[:min(len(secret), tellingStart)]
	for at := 0; ; at++ {
		skipped := strings.Index(text[at:], start)
		if skipped < 0 {
			return
		}
		at += skipped
		for i := 0; i < len(secret) && at+i < len(text) && text[at+i] == secret[i]; i++ {
			hidden[at+i] = true
		}
	}
}
