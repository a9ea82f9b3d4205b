package servicenow

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/secret"
)

// maxFailedLogins in a row stop the adapter. Five lock the account.
const maxFailedLogins = 3

// credentials returns the part of the config that signs in.
func (c Config) credentials() Config {
	return Config{
		Username: c.Username, Password: c.Password, APIKey: c.APIKey,
		ClientID: c.ClientID, ClientSecret: c.ClientSecret, OAuthParams: c.OAuthParams, OAuthHeaders: c.OAuthHeaders,
	}
}

// login is what the feeds of an adapter share in order to sign in.
type login struct {
	method  string
	allowed int    // failed logins in a row
	written Config // with its references unresolved
	// turn is held while credentials or a token are fetched, so that one request
	// does it for all. It guards current and refreshToken.
	turn         chan struct{}
	current      Config
	refreshToken string

	mu       sync.Mutex
	token    token
	worked   bool // some login has succeeded
	failures int
	refusal  error // the last failed login
}

// sign adds credentials to a request, and returns the access token, if any.
func (c *client) sign(ctx context.Context, slot *http.Client, request *http.Request) (access string, err error) {
	l := c.login
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	if err := c.mayTry(ctx); err != nil {
		return "", err
	}
	switch l.method {
	case authBasic:
		request.SetBasicAuth(l.current.Username, string(l.current.Password))
	case authAPIKey:
		request.Header.Set("x-sn-apikey", string(l.current.APIKey))
	case authPassword, authClientCredentials:
		access, err = c.accessToken(ctx, slot)
		request.Header.Set("Authorization", "Bearer "+access)
	}
	return access, err
}

// mayTry looks for a rotated secret after a failed login, and returns the error
// that stops the adapter once it would be unsafe to try again.
func (c *client) mayTry(ctx context.Context) error {
	l := c.login
	if failures, _ := l.record(); failures == 0 {
		return nil
	}
	fresh, err := secret.Resolve(ctx, l.written.credentials(), organization(l.written.ClientOptions))
	if err != nil && !errors.Is(err, ErrConfig) && !errors.Is(err, ErrCredentials) {
		// The hive is away. It may hold the right secret, so spend no login on the old one.
		return failuref(failed, "cannot read the credentials again after a failed login: %v", err)
	} else if err != nil {
		c.log.Warn("cannot read the credentials again after a failed login", "error", err)
	} else if !reflect.DeepEqual(fresh, l.current) {
		c.log.Info("the credentials have changed; signing in with the new ones")
		l.current = fresh
		l.mu.Lock()
		l.failures = min(l.failures, l.allowed-1) // They get a try of their own.
		l.mu.Unlock()
	}
	if failures, refusal := l.record(); failures >= l.allowed {
		return l.giveUp(refusal)
	}
	return nil
}

func (l *login) record() (failures int, refusal error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failures, l.refusal
}

func (l *login) exhausted() bool {
	failures, _ := l.record()
	return failures >= l.allowed
}

// spendTry counts a login that failed elsewhere, but leaves one try.
func (l *login) spendTry() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failures < l.allowed-1 {
		l.failures++
	}
}

// judge notes how a request that carried the given access token has ended.
func (c *client) judge(access string, err error) {
	l := c.login
	l.mu.Lock()
	defer l.mu.Unlock()
	f, _ := errors.AsType[*failure](err)
	switch {
	case err == nil || is(err, forbidden, noTable, unpaged, cancelled, oversized):
		l.failures, l.worked = 0, true
		if access == l.token.access {
			l.token.worked = true
		}
		c.gate.trust(true)
	case is(err, unauthorized):
		c.gate.trust(false)
		current := access == l.token.access
		if access != "" && (!current || l.token.worked) {
			f.kind = expired
		} else {
			l.failures, l.refusal = l.failures+1, err
			// A 401 can be a passing fault; but at the start it is most likely a typo, and someone is waiting.
			if wait := c.retry.delay(l.failures); l.failures < l.allowed && l.worked {
				c.gate.hold(wait)
			} else if l.failures < l.allowed {
				c.gate.hold(min(wait, 2*time.Second))
			}
		}
		if current {
			l.token = token{}
		}
	}
}

func (l *login) giveUp(refusal error) error {
	causes := map[string]string{
		authBasic: "the username or password is wrong; the account is locked, inactive or must reset its password; " +
			`or Basic auth is restricted, and the account needs "Web service access only" or the role snc_basic_auth_api_access`,
		authPassword: "the client_id, client_secret, username or password is wrong; or the account or the OAuth client is locked or inactive",
		authClientCredentials: "the client_id or client_secret is wrong; the client has no OAuth Application User; " +
			"or glide.oauth.inbound.client.credential.grant_type.enabled is not true",
		authAPIKey: "the api_key is wrong or has expired; or no authentication profile and access policy admit it to the Table API",
		authNone:   "the instance needs credentials, or does not map the client certificate to a user",
	}
	return adapter.Mark(adapter.ErrCredentials, fmt.Errorf("ServiceNow refused the login, and more tries could lock the account: %v; likely causes: %s", refusal, causes[l.method])) //nolint:errorlint // It is no longer a failure to retry.
}
