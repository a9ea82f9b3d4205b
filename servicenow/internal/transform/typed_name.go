package transform

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
)

// People type their passwords into the field for their names, and a failed login records what they typed.

var (
	// nameParts are a Windows domain, the name itself, and the domain of a mail address.
	nameParts = regexp.MustCompile(`^(?:[\pL\pN][\pL\pN._-]*\\)?` +
		`([\pL\pN_][\pL\pM\pN._'’+ -]*\$?)` +
		`(@[\pL\pN-]+(?:\.[\pL\pN-]+)*\.\pL{2,})?$`)
	// numberedName is one such as John.Smith2, which tells namesakes apart.
	numberedName = regexp.MustCompile(`^[\pL\pM'’-]+(?:[._][\pL\pM'’-]+)+[._]?\d{1,3}$`)
)

const (
	// longestTypedName is in characters.
	longestTypedName = 100
	// maxWordsInName allows for a person's full name. More are a passphrase.
	maxWordsInName = 3
	// shortestByPolicy is the fewest characters that most policies allow a password.
	shortestByPolicy = 8
)

// IsShapedLikeName reports whether a text could well be the name of an account. An empty text counts as one.
func IsShapedLikeName(text string) bool {
	text = strings.TrimSpace(text)
	if text == "" {
		return true
	}
	if utf8.RuneCountInString(text) > longestTypedName {
		return false
	}
	parts := nameParts.FindStringSubmatch(text)
	if parts == nil {
		return false
	}
	name, mailDomain := parts[1], parts[2]
	hasDigit := strings.ContainsFunc(name, unicode.IsDigit)
	hasBothCases := strings.ContainsFunc(name, unicode.IsUpper) && strings.ContainsFunc(name, unicode.IsLower)

	if words := len(strings.Fields(name)); words > 1 {
		return words <= maxWordsInName && !hasDigit
	}
	if mailDomain != "" {
		return true
	}
	if strings.Contains(name, "+") { // Only a mail address has one.
		return false
	}
	if hasWindowsDomain := name != text; hasWindowsDomain { // A password may have a backslash too.
		return !hasBothCases || !hasScatteredDigits(name)
	}

	// Most policies demand capitals, small letters and digits of a password, and few names have all three.
	meetsPolicy := hasBothCases && hasDigit && utf8.RuneCountInString(name) >= shortestByPolicy
	return !meetsPolicy || numberedName.MatchString(name)
}

// hasScatteredDigits reports whether a name has more than one number in it.
func hasScatteredDigits(name string) bool {
	numbers := strings.FieldsFunc(name, func(c rune) bool { return !unicode.IsDigit(c) })
	return len(numbers) > 1
}

// MayBeTakenForPassword reports whether an account's name would be masked, as it is or with a capital first letter.
func MayBeTakenForPassword(name string) bool {
	first, width := utf8.DecodeRuneInString(name)
	capitalised := string(unicode.ToUpper(first)) + strings.ToLower(name[width:])
	return !IsShapedLikeName(name) || !IsShapedLikeName(capitalised)
}

// DigestOfName returns what ships in place of a name that may be a password.
// It ignores case, as the instance does.
func DigestOfName(key []byte, typed string) string {
	const digestBytes = 6
	digest := hmac.New(sha256.New, key)
	digest.Write([]byte(strings.ToLower(typed)))
	return fmt.Sprintf("%s:%x]", RedactedStart, digest.Sum(nil)[:digestBytes])
}

// maskTypedName masks a row of sysevent, if it is a failed login with a name that may be a password.
// Each column that has that name gets its digest.
func maskTypedName(row, key []byte) []byte {
	isFailedLogin := string(record.Text(msgp.Locate("name", row))) == "login.failed"
	if !isFailedLogin || hasKey(row, activity.AccountKey) { // With that key, it is known to be an account's name.
		return row
	}
	typed := bytes.TrimSpace(record.Text(msgp.Locate("parm1", row)))
	if IsShapedLikeName(string(typed)) || bytes.HasPrefix(typed, []byte(RedactedStart)) {
		return row
	}

	digest := []byte(DigestOfName(key, string(typed)))
	masked := record.Build(nil)
	for name, value := range record.Columns(row) {
		masked.Add(name, mapText(value, func(text []byte) []byte {
			text = bytes.TrimSpace(text)
			isItsStart := len(text) >= username.Kept && bytes.HasPrefix(typed, text) // A narrow column keeps only that.
			if bytes.EqualFold(text, typed) || isItsStart {
				return digest
			}
			return nil
		}))
	}
	return masked.Finish()
}
