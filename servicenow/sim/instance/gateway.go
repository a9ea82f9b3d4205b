package instance

import (
	"cmp"
	"net/http"
)

const defaultMaxURL = 8192

// gatewayRefusal returns the answer to a request that does not get as far as
// the instance, or nil.
func (in *Instance) gatewayRefusal(r *http.Request) *reply {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(r.URL.RequestURI()) > cmp.Or(in.options.MaxURL, defaultMaxURL) {
		in.stats.TurnedAway++
		return statusReply(http.StatusRequestURITooLong)
	}
	for name, value := range in.options.RequiredHeaders {
		if r.Header.Get(name) != value {
			in.stats.TurnedAway++
			return htmlPage(http.StatusForbidden, "403 Forbidden by the gateway")
		}
	}
	return nil
}
