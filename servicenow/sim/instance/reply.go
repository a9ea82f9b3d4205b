package instance

import (
	"compress/gzip"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	jsonType = "application/json;charset=UTF-8"
	htmlType = "text/html;charset=UTF-8"
)

// reply is an answer that has not been written yet, so a Fault can change it.
type reply struct {
	status int
	header http.Header
	body   []byte
	middle int  // where in body the middle row ends; 0 if there are no rows
	abort  bool // cut the connection instead of ending the body

	dateOffset time.Duration // added to the Date header
	resetIn    time.Duration // if positive, how far ahead X-RateLimit-Reset is
}

func newReply(status int, contentType, body string) *reply {
	return &reply{status: status, header: http.Header{"Content-Type": {contentType}}, body: []byte(body)}
}

func failure(status int, message, detail string) *reply {
	return newReply(status, jsonType, "{"+errorMembers(message, detail)+"}")
}

// errorMembers is the inside of the error envelope. An empty detail is null.
func errorMembers(message, detail string) string {
	quoted := []byte("null")
	if detail != "" {
		quoted = appendString(nil, detail)
	}
	return fmt.Sprintf(`"error":{"message":%s,"detail":%s},"status":"failure"`, appendString(nil, message), quoted)
}

func htmlPage(status int, title string) *reply {
	return newReply(status, htmlType,
		fmt.Sprintf("<html><head><title>%s</title></head><body><h1>%[1]s</h1></body></html>", title))
}

// statusReply is what an instance, or its load balancer, usually sends with a status.
func statusReply(status int) *reply {
	switch status {
	case http.StatusAccepted:
		return newReply(status, jsonType, "")
	case http.StatusUnauthorized:
		r := failure(status, "User Not Authenticated", "Required to provide Auth information")
		r.header.Set("WWW-Authenticate", `Basic realm="Service-now"`)
		return r
	case http.StatusForbidden:
		return failure(status, "User Not Authorized", "Failed API level ACL Validation")
	case http.StatusNotFound:
		return failure(status, "No Record found", "Records matching query not found")
	case http.StatusRequestURITooLong, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return htmlPage(status, fmt.Sprintf("%d %s", status, http.StatusText(status)))
	}
	if status/100 == 3 {
		r := newReply(status, htmlType, "")
		r.header.Set("Location", "/login.do")
		return r
	}
	return failure(status, http.StatusText(status), "")
}

// write sends the reply chunked, as an instance does. A client that has gone
// away is no concern of the instance's, so errors are ignored.
func (in *Instance) write(w http.ResponseWriter, r *http.Request, answer *reply) {
	o, h := in.currentOptions(), w.Header()
	maps.Copy(h, answer.header)
	h.Set("Date", in.dateHeader(answer))
	if answer.resetIn > 0 {
		reset := o.now().Add(answer.resetIn + time.Second - 1) // Rounded up.
		h.Set("X-RateLimit-Reset", strconv.FormatInt(reset.Unix(), 10))
	}
	h.Set("Server", "ServiceNow")
	h.Set("Cache-Control", "no-cache,no-store,must-revalidate,max-age=-1")
	if answer.status == http.StatusUnauthorized {
		h.Del("X-Is-Logged-In")
	}
	compress := o.Gzip && len(answer.body) > 0 && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip")
	if compress {
		h.Set("Content-Encoding", "gzip")
	}
	w.WriteHeader(answer.status)
	if compress {
		z, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		_, _ = z.Write(answer.body)
		_ = z.Close()
	} else {
		_, _ = w.Write(answer.body)
	}
	_ = http.NewResponseController(w).Flush()
	if answer.abort {
		panic(http.ErrAbortHandler)
	}
}
