// Package hive reads secrets and adapter configs from LimaCharlie's hives. It
// takes a secret's name or a config's GUID, and gives the record's data.
// It also lists and sets the records of other hives, such as rules.
package hive

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/limacharlie/lcapi"
)

// maxAnswer leaves room for the envelope around a record of 1 MiB.
const maxAnswer = 2 << 20

var limits = lcapi.Limits{
	Attempts:    4,
	Timeout:     30 * time.Second,
	AnswerBytes: maxAnswer,
	TooLarge:    adapter.Mark(adapter.ErrConfig, errors.New("the record is over the limit of 1 MiB")),
}

// record is the envelope of every hive.
type record[Data any] struct {
	Data Data `json:"data"`
	User struct {
		Enabled *bool `json:"enabled"`
	} `json:"usr_mtd"`
	System struct {
		ETag string `json:"etag"`
	} `json:"sys_mtd"`
}

func (r record[Data]) disabled() bool { return r.User.Enabled != nil && !*r.User.Enabled }

// Secrets reads the secrets of one organization with the key in LC_API_KEY.
type Secrets struct {
	OID   string
	Proxy *url.URL // nil for what the proxy variables say

	session lcapi.Session
}

// Get returns the named secret.
func (s *Secrets) Get(ctx context.Context, name string) (string, error) {
	s.session.OID, s.session.Proxy, s.session.Limits = s.OID, s.Proxy, limits
	route := lcapi.Route{
		Path:       "/hive/secret/" + url.PathEscape(s.OID) + "/" + url.PathEscape(name) + "/data",
		Permission: "secret.get",
	}
	var secret record[struct {
		Secret *string `json:"secret"`
	}]
	err := s.session.Get(ctx, route, &secret)
	switch {
	case err != nil:
		return "", err
	case secret.disabled():
		return "", adapter.Mark(adapter.ErrConfig, errors.New("the secret is disabled: set usr_mtd.enabled to true on its record"))
	case secret.Data.Secret == nil:
		return "", adapter.Mark(adapter.ErrConfig, errors.New("the record has no data.secret"))
	}
	return *secret.Data.Secret, nil
}

// AdapterConfig is a record of the hive external_adapter.
type AdapterConfig struct {
	Document []byte // JSON
	ETag     string
	Disabled bool
}

// FetchAdapterConfig returns the record with the given GUID, which is its only
// credential, or nil if the record still has the given etag.
func FetchAdapterConfig(ctx context.Context, oid, guid, etag string) (*AdapterConfig, error) {
	form := url.Values{"guid": {guid}}
	if etag != "" {
		form.Set("etag", etag)
	}
	var answer record[map[string]jsontext.Value]
	session := lcapi.Session{Limits: limits}
	route := lcapi.Route{Path: "/hive-public/external_adapter/" + url.PathEscape(oid), Secret: guid}
	err := session.PostPublic(ctx, route, form, &answer)
	if err != nil || len(answer.Data) == 0 {
		return nil, err
	}
	document, err := json.Marshal(answer.Data, json.Deterministic(true))
	return &AdapterConfig{document, answer.System.ETag, answer.disabled()}, err
}
