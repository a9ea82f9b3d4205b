// Package hive reads secrets and adapter configs from LimaCharlie's hives.
package hive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/when"
)

const maxAnswer = 2 << 20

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
	OID         string
	Proxy       *url.URL // nil for what the proxy variables say
	token       string
	proxyLogins network.ProxyLogins
}

// Get returns the named secret.
func (s *Secrets) Get(ctx context.Context, name string) (string, error) {
	var secret record[struct {
		Secret *string `json:"secret"`
	}]
	var err error
	for range 2 { // A 401 means either an expired token or a missing permission.
		if s.token == "" {
			if err := s.signIn(ctx); err != nil {
				return "", err
			}
		}
		address := network.LimaCharlieAPI() + "/hive/secret/" + url.PathEscape(s.OID) + "/" + url.PathEscape(name) + "/data"
		err = call(ctx, s.Proxy, &s.proxyLogins, address, s.token, nil, &secret)
		if errors.Is(err, network.ErrProxyLogin) {
			return "", err
		}
		if !errors.Is(err, adapter.ErrCredentials) {
			break
		}
		s.token = ""
	}
	switch {
	case errors.Is(err, adapter.ErrCredentials):
		return "", fmt.Errorf("%w; the key in LC_API_KEY needs the permission secret.get", err)
	case err != nil:
		return "", err
	case secret.disabled():
		return "", adapter.Mark(adapter.ErrConfig, errors.New("the secret is disabled: set usr_mtd.enabled to true on its record"))
	case secret.Data.Secret == nil:
		return "", adapter.Mark(adapter.ErrConfig, errors.New("the record has no data.secret"))
	}
	return *secret.Data.Secret, nil
}

func (s *Secrets) signIn(ctx context.Context) error {
	key := os.Getenv("LC_API_KEY")
	switch {
	case key == "":
		return adapter.Mark(adapter.ErrConfig, errors.New("set LC_API_KEY to an API key that has the permission secret.get"))
	case s.OID == "":
		return adapter.Mark(adapter.ErrConfig, errors.New("set client_options.identity.oid or LC_OID to the organization that holds it"))
	}
	form := url.Values{"oid": {s.OID}, "secret": {key}}
	if uid := os.Getenv("LC_UID"); uid != "" {
		form.Set("uid", uid)
	}
	var answer struct {
		JWT string `json:"jwt"`
	}
	if err := call(ctx, s.Proxy, &s.proxyLogins, cmp.Or(os.Getenv("LC_JWT_URL"), "https://jwt.limacharlie.io"), "", form, &answer); err != nil {
		return fmt.Errorf("sign in to LimaCharlie with LC_API_KEY (LC_UID goes only with a user's key): %w", err)
	}
	s.token = answer.JWT
	return nil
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
	err := call(ctx, nil, &network.ProxyLogins{}, network.LimaCharlieAPI()+"/hive-public/external_adapter/"+url.PathEscape(oid), "", form, &answer)
	if err != nil || len(answer.Data) == 0 {
		return nil, err
	}
	document, err := json.Marshal(answer.Data, json.Deterministic(true))
	return &AdapterConfig{document, answer.System.ETag, answer.disabled()}, err
}

// call makes a GET, or a POST if there is a form, with up to four attempts.
func call(ctx context.Context, proxy *url.URL, logins *network.ProxyLogins, address, token string, form url.Values, answer any) error {
	const attempts = 4
	for attempt := 1; ; attempt++ {
		if err := logins.Err(); err != nil {
			return adapter.Mark(adapter.ErrCredentials, err)
		}
		status, body, err := exchange(ctx, proxy, address, token, form)
		logins.Record(err)
		wait := time.Duration(attempt) * time.Second
		if err == nil {
			if status == http.StatusOK {
				return decode(body, answer)
			}
			if err = failure(status, body, form); status == http.StatusTooManyRequests {
				wait = 10 * time.Second
			} else if status < http.StatusInternalServerError || errors.Is(err, adapter.ErrConfig) {
				return err
			}
		}
		if attempt == attempts || when.Sleep(ctx, wait) != nil {
			return err
		}
	}
}

func exchange(ctx context.Context, proxy *url.URL, address, token string, form url.Values) (status int, body []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, strings.NewReader(form.Encode())) //nolint:gosec // The operator chooses the address.
	if err != nil {
		return 0, nil, err
	}
	if form != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	request.Close = true
	response, err := network.Client(network.Transport(proxy)).Do(request) //nolint:gosec // The operator chooses the address.
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	return response.StatusCode, body, err
}

func decode(body []byte, answer any) error {
	switch {
	case len(body) > maxAnswer:
		return adapter.Mark(adapter.ErrConfig, errors.New("the record is over the limit of 1 MiB"))
	case len(bytes.TrimSpace(body)) > 0 && json.Unmarshal(body, answer) != nil: // The error could quote a secret.
		return errors.New("the answer is not LimaCharlie's; is a proxy in the way?")
	}
	return nil
}

func failure(status int, body []byte, form url.Values) error {
	text := strings.TrimSpace(string(body))
	for _, field := range []string{"secret", "guid"} {
		if value := form.Get(field); value != "" {
			text = strings.ReplaceAll(text, value, "********")
		}
	}
	err := fmt.Errorf("HTTP %d: %.200q", status, text)
	switch {
	case strings.Contains(text, "RECORD_NOT_FOUND"): // Its status is not documented.
		return adapter.Mark(adapter.ErrConfig, errors.New("the organization has no such record (RECORD_NOT_FOUND)"))
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return adapter.Mark(adapter.ErrCredentials, err)
	}
	return err
}
