package tableapi

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// envelope is the "error" member of the instance's answers.
type envelope struct {
	Message string `json:"message" xml:"error>message"`
	Detail  string `json:"detail" xml:"error>detail"`
}

// describe masks before it cuts, because a secret that has lost its end may not be recognised.
func (e envelope) describe(secrets masker) string {
	message, detail := secrets.mask(e.Message), secrets.mask(e.Detail)
	if strings.HasPrefix(detail, message) || detail == "" {
		return fmt.Sprintf("%.300s", cmp.Or(message, detail))
	}
	return fmt.Sprintf("%.300s (%.300s)", message, detail)
}

var (
	htmlTitle = regexp.MustCompile(`(?is)<title[^>]*>([^<]+)`)
	// xmlDeclaration may name a character set, which the decoder would refuse.
	xmlDeclaration = regexp.MustCompile(`^<\?xml[^>]*>`)
	// xmlFault matches the text of a gateway's or a SOAP stack's error.
	xmlFault = regexp.MustCompile(`(?i)<(?:\w+:)?(?:faultstring|message|description)>([^<]+)`)
)

// describeBody says what an answer that holds no page has to say for itself.
func describeBody(body []byte, secrets masker) string {
	var inJSON struct {
		Error envelope `json:"error"`
	}
	var inXML envelope
	var oauth struct {
		Error       string `json:"error"`
		Description string `json:"error_description"`
	}
	lenient := jsontext.AllowInvalidUTF8(true)
	body = bytes.TrimSpace(body)
	switch {
	case len(body) == 0:
		return "an empty body"
	case json.Unmarshal(body, &inJSON, lenient) == nil && inJSON.Error != envelope{}:
		return inJSON.Error.describe(secrets)
	case json.Unmarshal(body, &oauth, lenient) == nil && oauth.Error != "":
		return envelope{oauth.Error, oauth.Description}.describe(secrets)
	case body[0] != '<':
		// If it is JSON, that undoes escapes which would hide a secret from the masker.
		_ = (*jsontext.Value)(&body).Format(lenient)
		return fmt.Sprintf("%.100q", secrets.mask(string(body)))
	case xml.Unmarshal(xmlDeclaration.ReplaceAll(body, nil), &inXML) == nil && inXML != envelope{}:
		return inXML.describe(secrets)
	}
	if fault := xmlFault.FindSubmatch(body); fault != nil {
		return envelope{Message: html.UnescapeString(string(bytes.TrimSpace(fault[1])))}.describe(secrets)
	}
	if title := htmlTitle.FindSubmatch(body); title != nil {
		return fmt.Sprintf("an HTML page titled %.200q", secrets.mask(string(bytes.TrimSpace(title[1]))))
	}
	return "an HTML page"
}

// maxQuoted is how much is read of an answer that holds no rows. A provider's tokens take several KiB each.
const maxQuoted = 64 << 10

func readSome(r io.Reader) []byte {
	some, _ := io.ReadAll(io.LimitReader(r, maxQuoted)) // What came before an error still describes the answer.
	return some
}
