// Package history reads back what LimaCharlie stores. It takes an adapter's
// installation key and hostname, and gives its sensors; it takes sensors, an
// event type and a range of time, and gives their events one at a time. The key
// in LC_API_KEY needs the permissions sensor.list and insight.evt.get.
package history

import (
	"errors"
	"net/url"
	"time"

	"github.com/uspadapters/usp-adapters/internal/limacharlie/lcapi"
)

var limits = lcapi.Limits{
	// LimaCharlie allows a key 500 requests a minute. Take 400, and 80 more in the first.
	// If others use the key too, keep trying for longer than that minute.
	Interval: time.Minute / 400,
	Burst:    80,
	Attempts: 8,

	Timeout:     2 * time.Minute,
	AnswerBytes: maxPageBytes,
	TooLarge:    errors.New("a page of LimaCharlie's answer is over the limit of 128 MiB"),
}

// A cursor that does not move would have the same page read for ever.
var errStuck = errors.New("LimaCharlie gave the same cursor twice")

// Client reads one organization's history. It is not safe for concurrent use.
type Client struct {
	session lcapi.Session
}

// New returns a client that has not signed in yet. A nil proxy means what the
// proxy variables say.
func New(oid string, proxy *url.URL) *Client {
	return &Client{lcapi.Session{OID: oid, Proxy: proxy, Limits: limits}}
}
