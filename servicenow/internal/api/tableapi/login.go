package tableapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
)

// MaxFailedLogins in a row stop the adapter. Five lock the account.
const MaxFailedLogins = 3

// The ways of signing in, as the key auth names them.
const (
	AuthBasic             = "basic"
	AuthPassword          = "oauth_password"
	AuthClientCredentials = "oauth_client_credentials"
	AuthJWT               = "oauth_jwt"
	AuthAPIKey            = "api_key"
	AuthNone              = "none"
)

// Credentials are all the secrets that go with requests.
type Credentials struct {
	Username, Password, APIKey    string
	ClientID, ClientSecret        string
	JWTKey, JWTKeyID, JWTAudience string
	OAuthParams, OAuthHeaders     map[string]string // for token requests
	Headers                       map[string]string // for every request
}

func (c Credentials) secrets() masker {
	secrets := masker{c.Password, c.APIKey, c.ClientSecret}
	if c.Password != "" {
		secrets = append(secrets, c.Username+":"+c.Password) // Basic auth sends this in base64.
	}
	for _, named := range []map[string]string{c.OAuthParams, c.OAuthHeaders, c.Headers} {
		for _, value := range named {
			_, afterScheme, _ := strings.Cut(value, " ") // As in "Bearer TOKEN", which a gateway may echo alone.
			secrets = append(secrets, value, afterScheme)
		}
	}
	return secrets
}

// LoginOptions say how a client signs in.
type LoginOptions struct {
	Method      string
	Credentials Credentials
	TokenURL    string // of another provider; empty for the instance's own
	// Reread fetches the credentials again after a failed login, in case they were rotated. It may be nil.
	Reread func(context.Context) (Credentials, error)
	// OneTry gives up at the first failed login. It is for a trial beside a
	// running adapter, whose failed logins count towards the same lockout.
	OneTry bool
	// StateDir is where refused logins are remembered across runs. If it is empty, they are not.
	StateDir string
	// RetryLogin is any text. Credentials that were refused get a try at once under a new one.
	RetryLogin string
}

// login is what the feeds of an adapter share in order to sign in.
type login struct {
	method  string
	allowed int // failed logins in a row
	reread  func(context.Context) (Credentials, error)

	// turn is held while credentials or a token are fetched, so that one request
	// does it for all. It guards current and refreshToken.
	turn         chan struct{}
	current      Credentials
	refreshToken string

	mu       sync.Mutex
	token    token
	worked   bool // some login has succeeded
	failures int
	refusal  error // the last failed login of this client's own, unless one has worked since
}

func newLogin(o LoginOptions) *login {
	l := &login{
		method:  o.Method,
		allowed: MaxFailedLogins,
		reread:  o.Reread,
		current: o.Credentials,
		turn:    make(chan struct{}, 1),
	}
	if o.OneTry {
		l.allowed = 1
	}
	return l
}

// sign adds credentials to a request. It returns the access token, if any, and
// the secrets that an answer must not give away.
func (c *Client) sign(
	ctx context.Context, session *http.Client, request *http.Request,
) (accessToken string, secrets masker, err error) {
	l := c.login
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return "", nil, context.Cause(ctx)
	}
	if err := c.mayTryLogin(ctx); err != nil {
		return "", nil, err
	}
	setHeaders(request, l.current.Headers)
	switch l.method {
	case AuthBasic:
		request.SetBasicAuth(l.current.Username, l.current.Password)
	case AuthAPIKey:
		request.Header.Set("x-sn-apikey", l.current.APIKey)
	case AuthPassword, AuthClientCredentials, AuthJWT:
		accessToken, err = c.accessToken(ctx, session)
		request.Header.Set("Authorization", "Bearer "+accessToken)
	}
	return accessToken, append(l.current.secrets(), accessToken), err
}

func setHeaders(request *http.Request, headers map[string]string) {
	for name, value := range headers {
		request.Header.Set(name, value)
	}
}

// mayTryLogin looks for a rotated secret after a failed login, and returns the
// error that stops the adapter once it would be unsafe to try again.
func (c *Client) mayTryLogin(ctx context.Context) error {
	l := c.login
	if _, refusal := l.failed(); refusal != nil && l.reread != nil {
		if err := c.rereadCredentials(ctx); err != nil {
			return err
		}
	}
	failures, refusal := l.failed()
	if failures >= l.allowed {
		return c.giveUp(refusal)
	}
	return c.consultRefusals(ctx)
}

func (c *Client) rereadCredentials(ctx context.Context) error {
	l := c.login
	fresh, err := l.reread(ctx)
	switch {
	case errors.Is(err, adapter.ErrConfig), errors.Is(err, adapter.ErrCredentials):
		c.options.Log.Warn("cannot read the credentials again after a failed login", "error", err)
	case err != nil:
		// The hive is away. It may hold the right secret, so spend no login on the old one.
		return failuref(Failed, "cannot read the credentials again after a failed login: %v", err)
	case !reflect.DeepEqual(fresh, l.current):
		c.options.Log.Info("the credentials have changed; signing in with the new ones")
		l.current = fresh
		l.mu.Lock()
		defer l.mu.Unlock()
		l.failures = min(l.failures, l.allowed-1) // They get a try of their own.
	}
	return nil
}

// failed returns the failed logins in a row, and the last of them.
func (l *login) failed() (failures int, refusal error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failures, l.refusal
}

// LoginRefused reports whether the client has used up its logins.
func (c *Client) LoginRefused() bool {
	failures, _ := c.login.failed()
	return failures >= c.login.allowed
}

// CountFailedLogin counts a login that failed in another client, but leaves one try.
// It is no reason to read the credentials again: those may be the very ones that failed.
func (c *Client) CountFailedLogin() {
	l := c.login
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failures < l.allowed-1 {
		l.failures++
	}
}

// countEarlierFailures takes the failed logins in a row that are saved, but leaves one try.
func (l *login) countEarlierFailures(saved int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failures = max(l.failures, min(saved, l.allowed-1))
}

// loginOutcome is what a request has shown of the credentials.
type loginOutcome int

const (
	loginUnknown loginOutcome = iota
	loginWorked
	loginRefused
)

// judgeLogin notes how a request that carried the given access token has ended.
// Only an answer shows that the login works: a timeout says nothing of it.
func (c *Client) judgeLogin(accessToken string, err error) loginOutcome {
	l := c.login
	l.mu.Lock()
	defer l.mu.Unlock()
	isCurrentToken := accessToken == l.token.access
	f, _ := errors.AsType[*Failure](err)
	wasLetIn := Is(err, Forbidden, NoTable, Unpaged, Cancelled, Oversized, Crowded) && f.Status != 0
	if err == nil || wasLetIn {
		l.failures, l.refusal, l.worked = 0, nil, true
		l.token.worked = l.token.worked || isCurrentToken
		c.gate.trust(true)
		return loginWorked
	}
	if !Is(err, Unauthorized) {
		return loginUnknown
	}

	c.gate.trust(false)
	hasExpired := accessToken != "" && (!isCurrentToken || l.token.worked)
	if isCurrentToken {
		l.token = token{}
	}
	if hasExpired {
		f.Kind = Expired
		return loginUnknown
	}
	l.failures++
	l.refusal = err
	wait := c.options.Retry.Delay(l.failures)
	if !l.worked { // A 401 can be a passing fault; but at the start it is most likely a typo, and someone is waiting.
		wait = min(wait, 2*time.Second)
	}
	if l.failures < l.allowed {
		c.gate.hold(wait)
	}
	return loginRefused
}

// AccessRules is the likely cause that any 401 or 403 may have, whatever the credentials.
const AccessRules = "an IP rule or an API access policy may keep out this host's address, or this way of signing in"

const providerCauses = "the provider at oauth_token_url refuses the credentials, or wants a scope in oauth_params; " +
	"or the instance does not trust that provider's tokens, or maps them to no active user"

var likelyCauses = map[string]string{
	AuthBasic: "the username or password is wrong; the account is locked, inactive or must reset its password; " +
		`or Basic auth is restricted, and the account needs "Web service access only" ` +
		`or the role snc_basic_auth_api_access`,
	AuthPassword: "the client_id, client_secret, username or password is wrong; " +
		"the account or the OAuth client is locked or inactive; " +
		"or the hardening property glide.oauth.inbound.ropc.grant_type.disabled has ended the password grant, " +
		"so use client credentials",
	AuthClientCredentials: "the client_id or client_secret is wrong; the client has no OAuth Application User; " +
		"or glide.oauth.inbound.client.credential.grant_type.enabled is not true",
	AuthJWT: "jwt_key does not fit the certificate in the client's verifier map, or jwt_key_id is not that map's Kid; " +
		"the client_id or client_secret is wrong; username is not what the client's User field holds, " +
		"which may be the mail address; the account is locked or inactive; " +
		"or the instance wants its token endpoint as jwt_audience",
	AuthAPIKey: "the api_key is wrong or has expired; or no authentication profile admits it to the Table API",
	AuthNone:   "the instance needs credentials, or does not map the client certificate to a user",
}

func (c *Client) likelyCauses() string {
	causes := likelyCauses[c.login.method]
	if c.options.Login.TokenURL != "" {
		causes = providerCauses
	}
	return causes + "; or " + AccessRules
}

// giveUp quotes the refusal without wrapping it, as it is no longer a failure to retry.
func (c *Client) giveUp(refusal error) error {
	err := fmt.Errorf("ServiceNow refused the login, and more tries could lock the account: %s; likely causes: %s",
		refusal.Error(), c.likelyCauses())
	return adapter.Mark(adapter.ErrCredentials, err)
}
