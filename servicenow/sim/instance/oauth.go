package instance

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"time"
)

const (
	accessTokenLife  = 30 * time.Minute
	refreshTokenLife = 100 * 24 * time.Hour
)

type tokens struct {
	access, refresh token
	lastForm        url.Values
	lastHeader      http.Header
	usedAssertions  map[string]bool // by jti
}

type token struct {
	text    string
	expires time.Time
}

func (t token) valid() bool         { return time.Now().Before(t.expires) }
func (t token) is(text string) bool { return t.valid() && t.text == text }

type grant struct {
	AccessToken  string `json:"access_token"`
	RefreshToken string `json:"refresh_token,omitempty"`
	Scope        string `json:"scope"`
	TokenType    string `json:"token_type"`
	ExpiresIn    int    `json:"expires_in"`
}

// RevokeTokens ends the access token early. The refresh token still works.
func (in *Instance) RevokeTokens() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.tokens.access = token{}
}

// RevokeRefreshTokens ends the refresh token early. The access token still works.
func (in *Instance) RevokeRefreshTokens() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.tokens.refresh = token{}
}

// LastTokenRequest returns the form and headers last sent to /oauth_token.do.
func (in *Instance) LastTokenRequest() (url.Values, http.Header) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return maps.Clone(in.tokens.lastForm), in.tokens.lastHeader.Clone()
}

func (in *Instance) serveToken(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm() // What is not a form has no client_id, and is refused for that.
	answer := newReply(http.StatusUnauthorized, jsonType, `{"error_description":"access_denied","error":"server_error"}`)
	granted, ok := in.grant(r.PostForm, r.Header)
	if ok {
		answer.status = http.StatusOK
		answer.body, _ = json.Marshal(granted)
	}
	in.write(w, r, answer)
}

func (in *Instance) grant(form url.Values, header http.Header) (grant, bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.stats.TokenRequests++
	in.tokens.lastForm, in.tokens.lastHeader = form, header.Clone()
	isPublicClient := form.Get("grant_type") == jwtGrant && !form.Has("client_id") && !form.Has("client_secret")
	knowsSecret := form.Get("client_id") == ClientID && form.Get("client_secret") == ClientSecret
	if !isPublicClient && !knowsSecret {
		return grant{}, false
	}

	g := grant{Scope: cmp.Or(form.Get("scope"), "useraccount"), TokenType: "Bearer"}
	switch form.Get("grant_type") {
	case "password":
		if !in.loginLocked(form.Get("username"), form.Get("password")) {
			return grant{}, false
		}
		g.RefreshToken = in.issueLocked(&in.tokens.refresh, refreshTokenLife)
	case "refresh_token":
		if !in.tokens.refresh.is(form.Get("refresh_token")) || in.account.locked() {
			return grant{}, false
		}
	case jwtGrant:
		if !in.acceptsAssertionLocked(form.Get("assertion")) {
			return grant{}, false
		}
	case "client_credentials":
	default:
		return grant{}, false
	}

	life := cmp.Or(in.options.TokenLife, accessTokenLife)
	g.AccessToken = in.issueLocked(&in.tokens.access, life)
	if !in.options.ExpiresInIsLifespan {
		life = time.Until(in.tokens.access.expires)
	}
	// A fresh token of 1800 s is announced as 1799.
	g.ExpiresIn = max(1, int((life-1)/time.Second))
	return g, true
}

// issueLocked renews t only if it has expired: asking early gains nothing.
func (in *Instance) issueLocked(t *token, life time.Duration) string {
	if !t.valid() {
		*t = token{hexID(in.random.Uint64(), in.random.Uint64()), time.Now().Add(life)}
	}
	return t.text
}
