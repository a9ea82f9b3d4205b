package instance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// links builds a Link header. The request's parameters come back exactly as
// they were encoded, raw commas included.
func links(r *http.Request, offset, limit, total int) string {
	params := slices.DeleteFunc(strings.Split(r.URL.RawQuery, "&"), func(param string) bool {
		name, _, _ := strings.Cut(param, "=")
		return name == "" || name == "sysparm_limit" || name == "sysparm_offset"
	})
	params = append(params, fmt.Sprintf("sysparm_limit=%d", limit))
	base := origin(r) + r.URL.EscapedPath() + "?" + strings.Join(params, "&")

	var all []string
	add := func(rel string, offset int) {
		all = append(all, fmt.Sprintf("<%s&sysparm_offset=%d>;rel=%q", base, offset, rel))
	}
	add("first", 0)
	if offset > 0 {
		add("prev", max(0, offset-limit))
	} else if limit == 1 {
		add("prev", -1) // Real instances do this.
	}
	if offset+limit < total {
		add("next", offset+limit)
	}
	add("last", max(0, total-1)/limit*limit)
	return strings.Join(all, ",")
}

// origin is the instance's address, as r has it.
func origin(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
