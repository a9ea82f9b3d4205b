package tableapi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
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

// tokenAnswer is what the token endpoint returns.
type tokenAnswer struct {
	Access  string         `json:"access_token"`
	Refresh string         `json:"refresh_token"`
	Life    jsontext.Value `json:"expires_in"`
}

// accessToken returns a token that should be good. The caller holds the login's turn.
func (c *Client) accessToken(ctx context.Context, session *http.Client) (string, error) {
	l := c.login
	l.mu.Lock()
	old := l.token
	l.mu.Unlock()
	if old.access != "" && time.Now().Before(old.renewAt) {
		return old.access, nil
	}

	if l.refreshToken != "" {
		access, err := c.grant(ctx, session, "refresh_token", url.Values{"refresh_token": {l.refreshToken}})
		if !Is(err, Unauthorized, Failed) {
			return access, err
		}
		l.refreshToken = ""
	}
	switch l.method {
	case AuthPassword:
		return c.grant(ctx, session, "password", url.Values{
			"username": {l.current.Username},
			"password": {l.current.Password},
		})
	case AuthJWT:
		return c.grantByAssertion(ctx, session)
	}
	return c.grant(ctx, session, "client_credentials", url.Values{})
}

// grant gets a token and remembers it.
func (c *Client) grant(ctx context.Context, session *http.Client, grantType string, form url.Values) (string, error) {
	l := c.login
	form.Set("grant_type", grantType)
	if isPublicClient := l.current.ClientSecret == ""; !isPublicClient {
		form.Set("client_id", l.current.ClientID)
		form.Set("client_secret", l.current.ClientSecret)
	}
	for name, value := range l.current.OAuthParams {
		if !form.Has(name) {
			form.Set(name, value)
		}
	}
	if err := c.options.Budget.spend(ctx); err != nil {
		return "", err
	}
	answer, err := c.requestToken(ctx, session, form)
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

func (c *Client) requestToken(
	ctx context.Context, session *http.Client, form url.Values,
) (answer tokenAnswer, err error) {
	credentials := c.login.current
	address := cmp.Or(c.options.Login.TokenURL, c.options.Root+"/oauth_token.do")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(form.Encode()))
	if err != nil {
		return answer, err
	}
	if strings.HasPrefix(address, c.options.Root+"/") { // They are secrets of the instance's gateway.
		setHeaders(request, credentials.Headers)
	}
	setHeaders(request, credentials.OAuthHeaders)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")

	secrets := append(credentials.secrets(), form.Get("refresh_token"), form.Get("assertion"))
	err = c.send(session, request, "", secrets, func(_ http.Header, body io.Reader) error {
		text := bytes.TrimSpace(readSome(body))
		switch {
		case json.Unmarshal(text, &answer) == nil && answer.Access != "":
			return nil
		case bytes.HasPrefix(text, []byte("<")):
			return failuref(Transient, "HTTP 200 with %s", describeBody(text, secrets))
		}
		return failuref(Failed, "HTTP 200 without an access token") // The body could hold another token.
	})
	if f, ok := errors.AsType[*Failure](err); ok {
		f.text = "get an OAuth token: " + f.text
		if f.Status == http.StatusForbidden {
			f.text += "; " + AccessRules
		}
		if f.Status == http.StatusBadRequest {
			// ServiceNow refuses with 401, and a gateway that follows the RFC with 400.
			f.Kind = Unauthorized
		} else if f.Kind != Unauthorized && f.Kind != Transient {
			f.Kind = Failed
		}
	}
	return answer, err
}
