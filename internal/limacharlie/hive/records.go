package hive

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/limacharlie/lcapi"
)

// Hive is a kind of record, with the permissions that a key needs for it.
type Hive struct{ Name, ToRead, ToSet string }

// The hives.
var (
	Rules      = Hive{Name: "dr-general", ToRead: "dr.list", ToSet: "dr.set"}
	Procedures = Hive{Name: "sop", ToRead: "sop.get", ToSet: "sop.set"}
	Playbooks  = Hive{Name: "playbook", ToRead: "playbook.get", ToSet: "playbook.set"}
)

// Record is one of a Hive.
type Record struct {
	Data     jsontext.Value `json:"data"`
	Metadata Metadata       `json:"usr_mtd"`
	System   struct {
		ETag string `json:"etag"`
	} `json:"sys_mtd"`
}

// Metadata is what its author says of a record. A write replaces all of it.
type Metadata struct {
	Enabled bool     `json:"enabled"`
	Tags    []string `json:"tags"`
	Comment string   `json:"comment"`
	Expiry  int64    `json:"expiry"`
	// Others are the members that are not known here, so that they can be written back.
	Others jsontext.Value `json:",embed"`
}

// HasData reports whether the record has come whole. A list may give only the metadata.
func (r Record) HasData() bool {
	var members map[string]jsontext.Value
	return json.Unmarshal(r.Data, &members) == nil && len(members) > 0
}

var recordLimits = lcapi.Limits{
	// LimaCharlie allows a key 500 requests a minute. Take 240, and 240 more in the first.
	Interval: time.Minute / 240,
	Burst:    240,
	Attempts: 4,

	Timeout:     time.Minute,
	AnswerBytes: 256 << 20,
	TooLarge:    errors.New("LimaCharlie's answer is over the limit of 256 MiB"),
}

// Client reads and sets one organization's records, with the key in LC_API_KEY. It is not safe for concurrent use.
type Client struct{ session lcapi.Session }

// NewClient returns one that has not signed in yet. A nil proxy means what the proxy variables say.
func NewClient(oid string, proxy *url.URL) *Client {
	return &Client{session: lcapi.Session{OID: oid, Proxy: proxy, Limits: recordLimits}}
}

func (c *Client) pathOf(hive Hive) string {
	return "/hive/" + hive.Name + "/" + url.PathEscape(c.session.OID)
}

func (c *Client) pathOfRecord(hive Hive, name string) string {
	return c.pathOf(hive) + "/" + url.PathEscape(name) + "/data"
}

// List returns a hive's records by name.
func (c *Client) List(ctx context.Context, hive Hive) (records map[string]Record, _ error) {
	if err := c.session.Get(ctx, lcapi.Route{Path: c.pathOf(hive), Permission: hive.ToRead}, &records); err != nil {
		return nil, fmt.Errorf("list the hive %s: %w", hive.Name, err)
	}
	return records, nil
}

// Get returns a whole record.
func (c *Client) Get(ctx context.Context, hive Hive, name string) (record Record, _ error) {
	route := lcapi.Route{Path: c.pathOfRecord(hive, name), Permission: hive.ToRead}
	if err := c.session.Get(ctx, route, &record); err != nil {
		return record, fmt.Errorf("read %s of the hive %s: %w", name, hive.Name, err)
	}
	return record, nil
}

// Set creates or replaces a record. If that has an ETag, LimaCharlie refuses to replace any other version.
func (c *Client) Set(ctx context.Context, hive Hive, name string, record Record) error {
	metadata, err := json.Marshal(record.Metadata)
	if err != nil {
		return err
	}
	form := url.Values{"data": {string(record.Data)}, "usr_mtd": {string(metadata)}}
	if record.System.ETag != "" {
		form.Set("etag", record.System.ETag)
	}
	route := lcapi.Route{Path: c.pathOfRecord(hive, name), Permission: hive.ToSet}
	if err := c.session.Post(ctx, route, form, &struct{}{}); err != nil {
		return fmt.Errorf("set %s of the hive %s: %w", name, hive.Name, err)
	}
	return nil
}
