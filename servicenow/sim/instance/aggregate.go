package instance

import (
	"fmt"
	"net/http"
)

// aggregate answers the Aggregate API, which counts the rows that row ACLs hide too.
func (o *Options) aggregate(s *search, request *Request) *reply {
	if o.NoAggregate {
		return statusReply(http.StatusUnauthorized)
	}
	answer := newReply(http.StatusOK, jsonType, fmt.Sprintf(`{"result":{"stats":{"count":"%d"}}}`, s.count()))
	if o.Quota.exceededBy(s, request) {
		Cancelled500(answer)
	}
	return answer
}
