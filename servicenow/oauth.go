package servicenow

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// token is an OAuth access token.
type token struct {
	access  string
	renewAt time.Time
	worked  bool // so a 401 means that it has expired, and is no failed login
}

// accessToken returns a token that should be good. The caller holds the login's turn.
func (c *client) accessToken(ctx context.Context, slot *http.Client) (string, error) {
	l := c.login
	l.mu.Lock()
	old := l.token
	l.mu.Unlock()
	if old.access != "" && time.Now().Before(old.renewAt) {
		return old.access, nil
	}

	if l.refreshToken != "" {
		access, err := c.grant(ctx, slot, "refresh_token", url.Values{"refresh_token": {l.refreshToken}})
		if !is(err, unauthorized, failed) {
			return access, err
		}
		l.refreshToken = ""
	}
	if l.method == authPassword {
		return c.grant(ctx, slot, "password", url.Values{"username": {l.current.Username}, "password": {string(l.current.Password)}})
	}
	return c.grant(ctx, slot, "client_credentials", url.Values{})
}

func (c *client) grant(ctx context.Context, slot *http.Client, grantType string, form url.Values) (string, error) {
	l := c.login
	form.Set("grant_type", grantType)
	form.Set("client_id", l.current.ClientID)
	form.Set("client_secret", string(l.current.ClientSecret))
	for name, value := range l.current.OAuthParams {
		if !form.Has(name) {
			form.Set(name, string(value))
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.root+"/oauth_token.do", strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	for name, value := range l.current.OAuthHeaders {
		request.Header.Set(name, string(value))
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")

	var answer struct {
		Access  string         `json:"access_token"`
		Refresh string         `json:"refresh_token"`
		Life    jsontext.Value `json:"expires_in"`
	}
	err = c.send(slot, request, "", func(_ http.Header, body io.Reader) error {
		text := bytes.TrimSpace(readSome(body))
		switch {
		case json.Unmarshal(text, &answer) == nil && answer.Access != "":
			return nil
		case bytes.HasPrefix(text, []byte("<")):
			return failuref(transient, "HTTP 200 with %s", describeBody(text))
		}
		return failuref(failed, "HTTP 200 without an access token") // The body could hold another token.
	})
	if f, ok := err.(*failure); ok { //nolint:errorlint // send does not wrap.
		var sent []string
		for _, value := range slices.Concat(slices.Collect(maps.Values(l.current.OAuthParams)), slices.Collect(maps.Values(l.current.OAuthHeaders))) {
			sent = append(sent, string(value))
		}
		f.text = "get an OAuth token: " + mask(f.text, append(sent, form.Get("password"), form.Get("client_secret"), form.Get("refresh_token"))...)
		if f.status == http.StatusBadRequest { // ServiceNow refuses with 401, and a gateway that follows the RFC with 400.
			f.kind = unauthorized
		} else if f.kind != unauthorized && f.kind != transient {
			f.kind = failed
		}
	}
	if err != nil {
		return "", err
	}

	if answer.Refresh != "" {
		l.refreshToken = answer.Refresh
	}
	life := 30 * time.Minute
	if n, err := strconv.Atoi(strings.Trim(string(answer.Life), `"`)); err == nil && n > 0 {
		life = time.Duration(n) * time.Second
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	// Asking early can return the same token, whatever life is claimed for it.
	l.token = token{answer.Access, time.Now().Add(life), l.token.worked && l.token.access == answer.Access}
	return answer.Access, nil
}
