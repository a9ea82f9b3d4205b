package activity

import (
	"net/netip"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/recall"
)

// Standing is how a network stands with the account that comes from it.
type Standing string

// The standings.
const (
	// UsualNetwork is the company's, or one that the account has earned.
	UsualNetwork Standing = ""
	// UnprovenNetwork is any other, while there is too little history to call it new.
	UnprovenNetwork Standing = "unproven"
	NewNetwork      Standing = "new"
)

// StandingOf returns what the adapter has noted on a request or a login.
func StandingOf(row Row) Standing {
	switch {
	case row.Note(newNetworkPath...) == "true":
		return NewNetwork
	case row.Note(unprovenNetworkPath...) == "true":
		return UnprovenNetwork
	}
	return UsualNetwork
}

// IsAddress reports whether a text is an IP address.
func IsAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

// NetworkOf returns the /24 or the /48 of an address, or "".
func NetworkOf(text string) string {
	const bitsOfIPv4, bitsOfIPv6 = 24, 48
	const longest = len("1111:2222:3333::/48")
	address, err := netip.ParseAddr(text)
	if err != nil {
		return ""
	}
	address = address.Unmap()
	bits := bitsOfIPv6
	if address.Is4() {
		bits = bitsOfIPv4
	}
	prefix, _ := address.Prefix(bits)
	return string(prefix.AppendTo(make([]byte, 0, longest)))
}

// Client is a kind of browser on a kind of system, or a tool. It has no version, as that changes with each update.
type Client struct {
	// Name is empty for a request that has no user agent.
	Name               string
	IsBrowser, IsPhone bool
}

// IsTool reports whether it names itself, and is no browser or phone.
func (c Client) IsTool() bool { return c.Name != "" && !c.IsBrowser && !c.IsPhone }

// Each list has the words that tell its kinds, the most telling first: Edge also calls itself Chrome and Safari.
var (
	browsers = []string{"Edg", "OPR", "Firefox", "FxiOS", "CriOS", "Chrome", "Safari"}
	phones   = []string{"iPhone", "iPad", "Android"}
	systems  = []string{"Windows", "Macintosh", "CrOS", "Linux"}
)

// ClientOf reads a user agent.
func ClientOf(userAgent string) Client { return knownClients(userAgent) }

var knownClients = recall.Of(readClient)

func readClient(userAgent string) Client {
	phone := firstIn(userAgent, phones)
	product, _, _ := strings.Cut(userAgent, "/")
	if product != "Mozilla" {
		return Client{Name: product, IsPhone: phone != ""}
	}
	system := phone
	if system == "" {
		system = firstIn(userAgent, systems)
	}
	return Client{Name: firstIn(userAgent, browsers) + " on " + system, IsBrowser: true, IsPhone: phone != ""}
}

func firstIn(text string, words []string) string {
	for _, word := range words {
		if strings.Contains(text, word) {
			return word
		}
	}
	return ""
}

// SessionEnd returns the part of a request's session that ships, or "" if there is none.
// It is the same before masking and after.
func (v Visit) SessionEnd() string {
	const length = 8
	end := v.Session[max(0, len(v.Session)-length):]
	if strings.Contains(end, "]") { // All of it has been redacted.
		return ""
	}
	return end
}
