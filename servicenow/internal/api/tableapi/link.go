package tableapi

import (
	"net/url"
	"regexp"
	"strconv"
)

// nextLink finds a link by its brackets, because the instance leaves commas and
// semicolons raw inside the URLs.
var nextLink = regexp.MustCompile(`(?i)(?:<|^)([^<]*)>\s*(?:;[^<]*)?` +
	`;\s*rel\s*=\s*(?:"(?:[^"]*\s)?next[\s"]|next(?:[\s,;]|$))`)

var linkOffset = regexp.MustCompile(`[?&]sysparm_offset=([^&]*)`)

// parseNext reports whether a Link header has a next page, and that page's
// offset, or 0 if it gives none. The URL itself is never requested, so that
// credentials cannot follow it to another host.
func parseNext(header string) (offset int, ok bool) {
	link := nextLink.FindStringSubmatch(header)
	if link == nil {
		return 0, false
	}
	if m := linkOffset.FindStringSubmatch(link[1]); m != nil {
		text, _ := url.QueryUnescape(m[1])
		if n, err := strconv.Atoi(text); err == nil {
			offset = max(n, 0)
		}
	}
	return offset, true
}
